package startcache

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"slices"

	"jvet/launcher/manifest"
)

// computeFingerprint returns a digest of the JDK and of the content of the plan's jars and manifestJars.
// The JVM compares only sizes and modification times, which a reproducible build keeps constant.
func (p Plan) computeFingerprint(manifestJars []string) string {
	digest := fnv.New64a()
	release, _ := os.ReadFile(filepath.Join(p.JDK.Home, "release"))
	_, _ = digest.Write(release)
	for _, name := range []string{"lib/modules", "lib/server/libjvm.so", "lib/server/libjvm.dylib"} {
		if info, err := os.Stat(filepath.Join(p.JDK.Home, name)); err == nil {
			fmt.Fprintln(digest, info.Size(), info.ModTime().Unix())
		}
	}
	buffer := make([]byte, 64<<10)
	for _, path := range slices.Concat(p.Jars, manifestJars) {
		fmt.Fprintln(digest, path)
		if file, err := os.Open(path); err == nil {
			writeJarDigest(digest, file, buffer)
			_ = file.Close()
		}
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}

// writeJarDigest digests the central directory, which contains the name and the CRC-32 of every entry.
// It digests the whole file if it finds none. Image layers and the JVM both keep times in whole seconds.
func writeJarDigest(digest io.Writer, jar *os.File, buffer []byte) {
	info, err := jar.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	checksum := crc32.NewIEEE()
	offset := findCentralDirectory(jar, info.Size())
	_, err = io.CopyBuffer(checksum, io.NewSectionReader(jar, offset, info.Size()-offset), buffer)
	fmt.Fprintln(digest, info.Size(), info.ModTime().Unix(), checksum.Sum32(), err)
}

// findCentralDirectory returns the offset of the central directory, or 0 for a jar with a comment or in ZIP64 format.
// archive/zip would parse every entry, which costs several times more than the checksum.
func findCentralDirectory(jar io.ReaderAt, size int64) int64 {
	const zip64LocatorSize, endRecordSize = 20, 22
	tail := make([]byte, zip64LocatorSize+endRecordSize)
	if _, err := jar.ReadAt(tail, size-int64(len(tail))); err != nil {
		return 0
	}
	record := tail[zip64LocatorSize:]
	if !bytes.HasPrefix(record, []byte("PK\x05\x06")) || bytes.HasPrefix(tail, []byte("PK\x06\x07")) {
		return 0
	}
	return max(0, size-int64(len(record))-int64(binary.LittleEndian.Uint32(record[12:])))
}

// listManifestJars returns the paths that the Class-Path attributes of jars refer to, recursively, whether or not they exist.
func listManifestJars(jars []string) []string {
	all, isListed := slices.Clone(jars), map[string]bool{}
	for index := 0; index < len(all); index++ {
		// The class loader resolves references against the real path of a class path entry, and the JVM against the given one.
		realPath, _ := filepath.EvalSymlinks(all[index])
		attributes := readManifest(all[index])
		for _, path := range slices.Concat(attributes.ResolveClassPath(all[index]), attributes.ResolveClassPath(realPath)) {
			if !isListed[path] {
				all, isListed[path] = append(all, path), true
			}
		}
	}
	return all[len(jars):]
}

// readManifest returns the zero value if jar is unreadable, because the JVM then ignores it too.
func readManifest(jar string) manifest.Manifest {
	reader, err := zip.OpenReader(jar)
	if err != nil {
		return manifest.Manifest{}
	}
	defer reader.Close()
	attributes, _ := manifest.Read(&reader.Reader)
	return attributes
}
