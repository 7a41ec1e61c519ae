package jarscan

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/klauspost/compress/flate"

	"jvet/flagdb/lazyinit"
	"jvet/flagdb/units"
)

// The limits for untrusted input. docs/jars.md lists them.
const (
	maxNestingDepth = 3             // a jar in a war in an ear
	maxMemberSize   = 32 * units.MB // of a class file; the largest in a JDK has under 1 MB
	maxNestedSize   = 1 * units.GB  // of all compressed nested archives, which are expanded in memory
	maxExpandedSize = 4 * units.GB  // of all class files
	maxMemberCount  = 2_000_000     // in all archives and directories
)

// member is a file in an archive, or else in a directory. It replaces zip.File, which would triple the size of the index.
type member struct {
	zipContent           *io.SectionReader // nil for a file in a directory
	path                 string            // in the archive, or else on disk
	headerOffset         int64
	compressedSize, size uint32 // as the archive declares them, up to math.MaxUint32
	method               uint16
}

// getSize returns the size that the archive declares, or 0 for a file on disk.
func (m member) getSize() units.Bytes { return units.Bytes(m.size) }

// memberLocator is the source of a zip.Reader, from which it creates members.
type memberLocator struct {
	content    *io.SectionReader
	isLocating bool
	lastOffset int64
}

// ReadAt implements io.ReaderAt. During newMember, it only records offset.
func (l *memberLocator) ReadAt(destination []byte, offset int64) (int, error) {
	if l.isLocating {
		l.lastOffset = offset
		return 0, io.EOF
	}
	return l.content.ReadAt(destination, offset)
}

// newMember returns the member for file. archive/zip reveals the offset of a local header only by reading it,
// which for every member would read the whole archive.
func (l *memberLocator) newMember(file *zip.File) member {
	l.isLocating = true
	_, _ = file.DataOffset()
	l.isLocating = false
	clamp := func(size uint64) uint32 { return uint32(min(size, math.MaxUint32)) }
	return member{l.content, file.Name, l.lastOffset, clamp(file.CompressedSize64), clamp(file.UncompressedSize64), file.Method}
}

// memberReader reads members into buffers that it reuses. Like the JVM, it ignores their checksums.
type memberReader struct {
	header              [30]byte // the fixed part of a local header
	compressed, content []byte
	source              bytes.Reader
	inflater            io.ReadCloser
}

var errMemberTooLarge = errors.New("it exceeds the limit of 32 MB")

// findData returns the offset of the data of m, which is in an archive.
func (r *memberReader) findData(m member) (int64, error) {
	if m.method != zip.Store && m.method != zip.Deflate {
		return 0, fmt.Errorf("compression method %d is not valid in a jar", m.method)
	}
	if count, _ := m.zipContent.ReadAt(r.header[:], m.headerOffset); count < len(r.header) || string(r.header[:4]) != "PK\x03\x04" {
		return 0, errors.New("its zip header is corrupt")
	}
	nameSize, extraSize := binary.LittleEndian.Uint16(r.header[26:]), binary.LittleEndian.Uint16(r.header[28:])
	return m.headerOffset + int64(len(r.header)) + int64(nameSize) + int64(extraSize), nil
}

// read returns the content of m, which is valid until the next call.
func (r *memberReader) read(m member) ([]byte, error) {
	if m.zipContent == nil {
		if info, err := statRegularFile(m.path); err != nil {
			return nil, err
		} else if info.Size() > int64(maxMemberSize) {
			return nil, errMemberTooLarge
		}
		return os.ReadFile(m.path)
	}
	if max(m.size, m.compressedSize) > uint32(maxMemberSize) {
		return nil, errMemberTooLarge
	}
	offset, err := r.findData(m)
	if err != nil {
		return nil, err
	}
	r.compressed = resizeBuffer(r.compressed, m.compressedSize)
	if _, err := m.zipContent.ReadAt(r.compressed, offset); err != nil || m.method == zip.Store {
		return r.compressed, err
	}
	r.source.Reset(r.compressed)
	if r.inflater == nil {
		lazyinit.Compress.Init()
		r.inflater = flate.NewReader(&r.source) // compress/flate doubles the time of a scan
	} else if err := r.inflater.(flate.Resetter).Reset(&r.source, nil); err != nil {
		return nil, err
	}
	r.content = resizeBuffer(r.content, m.size)
	_, err = io.ReadFull(r.inflater, r.content)
	return r.content, err
}

func resizeBuffer(buffer []byte, size uint32) []byte {
	return slices.Grow(buffer[:0], int(size))[:size]
}

// statRegularFile rejects a pipe or a device, which could block a read forever.
func statRegularFile(path string) (os.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	return info, err
}
