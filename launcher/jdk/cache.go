package jdk

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"

	"jvet/launcher/atomicfile"
)

// LoadOrCompute returns the result of compute, cached in the user's cache directory under key and the identity of the
// JVM library. If the cache is unavailable, it calls compute each time.
func (j JDK) LoadOrCompute(key string, compute func() ([]byte, error)) ([]byte, error) {
	library := j.findLibrary()
	info, statErr := os.Stat(library)
	root, rootErr := os.UserCacheDir()
	if statErr != nil || rootErr != nil {
		return compute()
	}
	identity := fnv.New64a()
	fmt.Fprintln(identity, library, info.Size(), info.ModTime().UnixNano())
	path := filepath.Join(root, "jvet", fmt.Sprintf("%s-%016x", key, identity.Sum64()))
	cached, _ := os.ReadFile(path)
	if _, value, _ := bytes.Cut(cached, []byte("\n")); bytes.Equal(cached, prependChecksum(value)) {
		return value, nil
	}
	value, err := compute()
	if err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = atomicfile.Write(path, prependChecksum(value)) // on failure, the next call computes it again
	}
	return value, err
}

// prependChecksum returns value after a line with its checksum, so that a cache file corrupted by a crash is detected.
func prependChecksum(value []byte) []byte {
	sum := fnv.New64a()
	_, _ = sum.Write(value)
	return fmt.Appendf(nil, "%x\n%s", sum.Sum64(), value)
}
