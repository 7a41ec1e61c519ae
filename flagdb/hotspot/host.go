package hotspot

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// Host is the machine on which the options will run. The evaluator does no other I/O.
type Host interface {
	// FS accepts paths as options contain them: native, and absolute or relative to the JVM's working directory.
	fs.FS
	// CanWrite reports whether the JVM's user may create a file in directory.
	CanWrite(directory string) bool
	// IsRoot reports whether the JVM's user is root.
	IsRoot() bool
}

// IsLocal reports whether the options will run on t.Host, so that their paths can be checked.
func (t Target) IsLocal() bool { return t.Host != nil }

// mayRunOn reports whether the JVM may run on platform, a GOOS or GOARCH value. Without a Host, any platform is
// possible.
func (e *evaluator) mayRunOn(platform string) bool {
	return !e.IsLocal() || platform == "" || platform == runtime.GOOS || platform == runtime.GOARCH
}

// isMissing reports whether path is known not to exist on the host.
func (e *evaluator) isMissing(path string) bool {
	if !e.IsLocal() {
		return false
	}
	_, err := fs.Stat(e.Host, path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (e *evaluator) isDirectory(path string) bool {
	if !e.IsLocal() {
		return false
	}
	info, err := fs.Stat(e.Host, path)
	return err == nil && info.IsDir()
}

// containsNoFiles reports whether every entry of the path list is known to be missing or an empty directory.
func (e *evaluator) containsNoFiles(paths string) bool {
	if !e.IsLocal() {
		return false
	}
	for _, path := range filepath.SplitList(paths) {
		if entries, err := fs.ReadDir(e.Host, path); !e.isMissing(path) && (err != nil || len(entries) > 0) {
			return false
		}
	}
	return true
}

// extractDirectory returns the directory part of path. It keeps the trailing separator, so that Stat fails on a
// regular file.
func extractDirectory(path string) string {
	directory, _ := filepath.Split(path)
	return directory
}

// checkWritable returns why the JVM cannot create or open the log file at path, or "" if it can or that is unknown.
func (e *evaluator) checkWritable(option jvm.Option, path string) string {
	directory := extractDirectory(path)
	if !e.IsLocal() || strings.Contains(directory, "%") {
		return ""
	}
	if directory != "" && e.isMissing(directory) {
		return describeMissingDirectory(option, filepath.Clean(directory))
	}
	switch {
	case path == "":
		return "The file path is empty."
	case e.isDirectory(path):
		return fmt.Sprintf("%q is a directory, not a file.", option.MaskExcerpt(path))
	case e.isMissing(path) && !e.Host.CanWrite(filepath.Clean(directory)):
		return fmt.Sprintf("This user cannot write to the directory %q.", option.MaskExcerpt(filepath.Clean(directory)))
	}
	return ""
}

func describeMissingDirectory(option jvm.Option, directory string) string {
	return fmt.Sprintf("The directory %q does not exist, and the JVM does not create it.", option.MaskExcerpt(directory))
}

// isDevice reports whether path is known to be a device, which log rotation cannot rename. Symbolic links such as
// /dev/stdout are not followed, because their target depends on how java is started.
func (e *evaluator) isDevice(path string) bool {
	if !e.IsLocal() {
		return false
	}
	info, err := fs.Lstat(e.Host, path)
	return err == nil && info.Mode()&fs.ModeDevice != 0
}

// queryHostFeature evaluates a condition term that depends on the host, such as @huge-pages.
func (e *evaluator) queryHostFeature(feature string) (has, known bool) {
	if !e.IsLocal() {
		return false, false
	}
	switch feature {
	case "@local":
		return true, true
	case "@root":
		return e.Host.IsRoot(), runtime.GOOS == "linux"
	case "@avx-512":
		info, _ := fs.ReadFile(e.Host, "/proc/cpuinfo")
		return strings.Contains(string(info), " avx512f"), strings.Contains(string(info), " sse2")
	case "@shared-huge-pages":
		mode, err := fs.ReadFile(e.Host, "/sys/kernel/mm/transparent_hugepage/shmem_enabled")
		return !match.AnySubstring(string(mode), "[never]", "[deny]"), err == nil
	case "@huge-pages":
		pools, _ := fs.Glob(e.Host, "/sys/kernel/mm/hugepages/*/nr_*hugepages")
		for _, pool := range pools {
			if count, err := fs.ReadFile(e.Host, pool); err != nil || string(count) != "0\n" {
				return true, true
			}
		}
		return false, len(pools) > 0
	case "@transparent-huge-pages":
		mode, err := fs.ReadFile(e.Host, "/sys/kernel/mm/transparent_hugepage/enabled")
		return !strings.Contains(string(mode), "[never]"), err == nil
	}
	return false, false
}
