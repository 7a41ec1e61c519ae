package logfiles

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// spool is a temporary file for streams that must be read more than once, or out of order.
type spool struct {
	file      *os.File
	size      int64
	isRemoved bool
}

// appendStream appends stream and returns the section that contains it. After a read error the section contains what was read.
func (s *spool) appendStream(stream io.Reader) (*io.SectionReader, error) {
	start := s.size
	err := s.ensureFile()
	if err == nil {
		_, err = io.Copy(s, stream)
		err = errors.Join(err, s.file.Truncate(s.size)) // a hole at the end has not extended the file
	}
	return io.NewSectionReader(s.file, start, s.size-start), err
}

func (s *spool) ensureFile() (err error) {
	if s.file != nil {
		return nil
	}
	if s.file, err = os.CreateTemp("", "jvet-archive-"); err != nil {
		return describeSpoolError(err)
	}
	s.isRemoved = os.Remove(s.file.Name()) == nil // Windows cannot remove an open file
	return nil
}

// Write stores a chunk of NUL bytes as a hole.
func (s *spool) Write(chunk []byte) (int, error) {
	if !isAllNUL(chunk) {
		if _, err := s.file.WriteAt(chunk, s.size); err != nil {
			return 0, describeSpoolError(err)
		}
	}
	s.size += int64(len(chunk))
	return len(chunk), nil
}

func (s *spool) close() {
	if s.file == nil {
		return
	}
	if _ = s.file.Close(); !s.isRemoved {
		_ = os.Remove(s.file.Name())
	}
}

func describeSpoolError(err error) error {
	return fmt.Errorf("cannot write to the temporary directory %s: %w", os.TempDir(), unwrapPathError(err))
}
