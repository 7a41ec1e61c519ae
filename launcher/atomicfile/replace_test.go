//go:build linux

package atomicfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReplaceKeepsOwnerAndMode(t *testing.T) {
	const mode = fs.ModeSetgid | 0o550
	path, owner := filepath.Join(t.TempDir(), "start.sh"), os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Chown(path, owner, -1), os.Chmod(path, mode), Replace(path, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if uid := info.Sys().(*syscall.Stat_t).Uid; string(content) != "new" || info.Mode() != mode || int(uid) != owner {
		t.Errorf("%q, %v, owner %d", content, info.Mode(), uid)
	}
}

// encodeACL returns the attribute value of an ACL that grants read access to the user uid.
func encodeACL(uid uint32) []byte {
	const version, noID = 2, 0xffffffff
	const owner, namedUser, group, mask, other = 1, 2, 4, 16, 32
	acl := binary.LittleEndian.AppendUint32(nil, version)
	for _, entry := range [][3]uint32{{owner, 6, noID}, {namedUser, 4, uid}, {group, 4, noID}, {mask, 4, noID}, {other, 0, noID}} {
		acl = binary.LittleEndian.AppendUint32(acl, entry[0]|entry[1]<<16)
		acl = binary.LittleEndian.AppendUint32(acl, entry[2])
	}
	return acl
}

func TestReplaceUnderDefaultACL(t *testing.T) {
	for name, expected := range map[string][]byte{"no ACL": nil, "own ACL": encodeACL(1234)} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			path := filepath.Join(directory, "start.sh")
			if err := os.WriteFile(path, []byte("old"), 0o640); err != nil {
				t.Fatal(err)
			}
			err := unix.Setxattr(directory, "system.posix_acl_default", encodeACL(4321), 0)
			if errors.Is(err, unix.ENOTSUP) {
				t.Skip("the file system has no POSIX ACLs")
			}
			if expected != nil {
				err = errors.Join(err, unix.Setxattr(path, aclAttribute, expected, 0))
			}
			if err := errors.Join(err, Replace(path, []byte("new"))); err != nil {
				t.Fatal(err)
			}
			actual := make([]byte, 256)
			size, _ := unix.Getxattr(path, aclAttribute, actual)
			if actual = actual[:max(size, 0)]; !bytes.Equal(actual, expected) {
				t.Errorf("ACL = %x, expected %x", actual, expected)
			}
		})
	}
}
