package logfiles

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"
)

func isZip(content *bufio.Reader) bool { return hasMagic(content, 0, "PK\x03\x04") }
func isTar(content *bufio.Reader) bool { return hasMagic(content, 257, "ustar") }

// isJavaArchive reports whether name is that of a zip file with classes, which is not searched for logs.
func isJavaArchive(name string) bool {
	return slices.Contains([]string{".jar", ".war", ".ear"}, strings.ToLower(path.Ext(name)))
}

// newMember returns the file for a member of archive. Its content is not set.
func newMember(archive *file, name string, size int64, modified time.Time) *file {
	return &file{name: archive.name + "/" + strings.TrimPrefix(name, "./"), size: size, modified: modified, depth: archive.depth + 1}
}

func (s *fileSet) addZip(archive *file, content *io.SectionReader) error {
	reader, err := zip.NewReader(content, content.Size())
	if err != nil {
		return s.handleError(archive, err)
	}
	for _, entry := range reader.File {
		if !entry.Mode().IsRegular() || isHidden(entry.Name) {
			continue
		}
		member := newMember(archive, entry.Name, entry.FileInfo().Size(), entry.Modified)
		member.open = func() (io.ReadCloser, error) {
			const encryptedFlag = 1
			if entry.Flags&encryptedFlag != 0 {
				return nil, errors.New("it is encrypted")
			}
			expanded, err := entry.Open()
			return io.NopCloser(s.budget.limitReader(expanded)), err
		}
		if err := s.addFile(member); err != nil {
			return err
		}
	}
	return nil
}

func (s *fileSet) addTar(archive *file, content *io.SectionReader) error {
	reader := tar.NewReader(content)
	for {
		header, err := reader.Next()
		offset, _ := content.Seek(0, io.SeekCurrent)
		switch {
		case errors.Is(err, io.EOF) && !followsTarTrailer(content, offset):
			return s.handleError(archive, io.ErrUnexpectedEOF)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return s.handleError(archive, err)
		case header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse, isHidden(header.Name):
			continue
		}
		member := newMember(archive, header.Name, header.Size, header.ModTime)
		if isSparse(header) {
			err = s.spoolFile(member, s.budget.limitReader(reader))
		} else {
			member.setContent(io.NewSectionReader(content, offset, min(header.Size, content.Size()-offset)))
		}
		if err == nil {
			err = s.addFile(member)
		}
		if err != nil {
			return err
		}
	}
}

// followsTarTrailer reports whether a zero block ends at offset. tar.Reader returns no error for an archive that is
// truncated between two members.
func followsTarTrailer(content io.ReaderAt, offset int64) bool {
	var block [512]byte
	n, _ := content.ReadAt(block[:], offset-int64(len(block)))
	return n == len(block) && isAllNUL(block[:])
}

// isSparse reports whether the member is stored without its holes, in GNU's old format or a PAX one.
func isSparse(header *tar.Header) bool {
	return header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"] != "" || header.PAXRecords["GNU.sparse.map"] != ""
}
