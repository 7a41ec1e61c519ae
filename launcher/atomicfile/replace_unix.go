//go:build linux || darwin

package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func copyOwnership(destination *os.File, path string, info fs.FileInfo) error {
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 {
		return errors.New("it has other hard links, which would keep the old content")
	}
	if err := destination.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
		return errors.New("its owner cannot be preserved")
	}
	return copyAttributes(destination, path)
}

// aclAttribute is the extended attribute in which Linux stores a file's POSIX ACL.
const aclAttribute = "system.posix_acl_access"

// copyAttributes copies the extended attributes of path. Only a failure to reproduce the ACL
// is an error: the kernel sets some other attributes itself and rejects writes to them.
func copyAttributes(destination *os.File, path string) error {
	const maxAttributeSize = 64 << 10
	buffer, fd := make([]byte, maxAttributeSize), int(destination.Fd())
	// A new file inherits the default ACL of its directory, which the original need not have.
	if _, err := unix.Fgetxattr(fd, aclAttribute, buffer); err == nil {
		if err := unix.Fremovexattr(fd, aclAttribute); err != nil {
			return fmt.Errorf("removing the inherited ACL: %w", err)
		}
	}
	size, _ := unix.Listxattr(path, buffer)
	for name := range strings.SplitSeq(string(buffer[:max(size, 0)]), "\x00") {
		size, err := unix.Getxattr(path, name, buffer)
		if err == nil {
			err = unix.Fsetxattr(fd, name, buffer[:size], 0)
		}
		if err != nil && (name == aclAttribute || name == "system.nfs4_acl") {
			return fmt.Errorf("copying the ACL: %w", err)
		}
	}
	return nil
}

// hasTrustedOwner reports whether the current user or root owns the file.
func hasTrustedOwner(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner == 0 || owner == os.Geteuid()
}
