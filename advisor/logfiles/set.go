package logfiles

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// file is a file, pipe or archive member that may contain a part of the log.
type file struct {
	name     string
	size     int64
	modified time.Time
	depth    int // the layers of compression and archives around it
	open     func() (io.ReadCloser, error)
	isNamed  bool  // named as an argument, so it must be a GC log
	err      error // why it could not be read to its end

	header       fileHeader
	skippedLines []lineRange // the events that another file supplies
}

// selectBufferSize avoids a large allocation for each of many small files. The size of a pipe is 0.
func (f *file) selectBufferSize() int {
	if f.size > 0 && f.size < parseBufferSize {
		return probeBufferSize
	}
	return parseBufferSize
}

// sectionFile is an open file that allows random access.
type sectionFile struct{ *io.SectionReader }

func (sectionFile) Close() error { return nil }

func (f *file) setContent(content *io.SectionReader) {
	f.size = content.Size()
	f.open = func() (io.ReadCloser, error) {
		return sectionFile{io.NewSectionReader(content, 0, content.Size())}, nil
	}
}

type fileSet struct {
	Reader
	isOnePath  bool
	files      []*file
	fileCount  int     // including archives and files that are not GC logs
	unreadable []*file // those whose err is set

	visited        FileIdentities
	directoryLinks []*file
	budget         expansionBudget
	spool          spool
	opened         []io.Closer // pipes and archives
}

func (s *fileSet) close() {
	for _, f := range s.opened {
		_ = f.Close()
	}
	s.spool.close()
}

// handleError returns an error if the failed read of f is fatal. Otherwise it records f as unreadable and returns nil.
func (s *fileSet) handleError(f *file, err error) error {
	switch {
	case err == nil:
	case errors.Is(err, errTooManyFiles), f.isNamed && !errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("cannot read %s: %w", f.name, unwrapPathError(err))
	case f.err == nil:
		f.err, s.unreadable = unwrapPathError(err), append(s.unreadable, f)
	}
	return nil
}

func unwrapPathError(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}

func (s *fileSet) addPaths(paths []string) error {
	for _, name := range paths {
		var err error
		if name == Stdin {
			err = s.addPipe(&file{name: displayName(name), isNamed: true}, s.Stdin)
		} else {
			err = s.addPath(&file{name: name, isNamed: true}, false)
		}
		if err != nil {
			return err
		}
	}
	for _, link := range s.directoryLinks {
		if info, err := os.Stat(link.name); err == nil && s.visited.Add(info) {
			_ = s.handleError(link, errors.New("a symbolic link to a directory is followed only as an argument"))
		}
	}
	return nil
}

func (s *fileSet) addPath(f *file, isSymlink bool) error {
	info, err := os.Stat(f.name)
	switch {
	case err != nil:
		return s.handleError(f, err)
	case info.IsDir() && isSymlink:
		s.directoryLinks = append(s.directoryLinks, f)
	case !s.visited.Add(info):
	case info.IsDir():
		return s.addDirectory(f)
	case info.Mode().IsRegular():
		f.size, f.modified = info.Size(), info.ModTime()
		f.open = func() (io.ReadCloser, error) {
			stored, err := os.Open(f.name)
			return storedFile{stored, &s.budget}, err
		}
		return s.addFile(f)
	case f.isNamed:
		pipe, err := os.Open(f.name)
		if err != nil {
			return s.handleError(f, err)
		}
		s.opened = append(s.opened, pipe)
		return s.addPipe(f, pipe)
	}
	return nil
}

func (s *fileSet) addDirectory(directory *file) error {
	entries, readErr := os.ReadDir(directory.name)
	for _, entry := range entries {
		if isHidden(entry.Name()) {
			continue
		}
		if err := s.addPath(&file{name: filepath.Join(directory.name, entry.Name())}, entry.Type() == fs.ModeSymlink); err != nil {
			return err
		}
	}
	return s.handleError(directory, readErr)
}

// isHidden also matches the "._gc.log" that macOS adds to an archive.
func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

// addFile adds f or, if it is an archive, its members.
func (s *fileSet) addFile(f *file) error {
	if s.fileCount++; s.fileCount > maxFiles {
		return s.handleError(f, errTooManyFiles)
	}
	if !f.isNamed && (f.size == 0 || isJavaArchive(f.name)) {
		return nil
	}
	stored, err := f.open()
	if err != nil {
		return s.handleError(f, err)
	}
	content, depth, err := s.decompress(stored, f.depth, probeBufferSize)
	if err == nil && (isZip(content) || isTar(content)) {
		s.opened = append(s.opened, stored)
		if seekable, ok := stored.(io.ReaderAt); ok && depth == f.depth {
			return s.addArchive(f, io.NewSectionReader(seekable, 0, f.size))
		}
		return s.addStreamedArchive(f, content, depth)
	}
	if _ = stored.Close(); err == nil {
		s.files = append(s.files, f)
	}
	return s.handleError(f, err)
}

// addPipe streams a pipe that is the only input, and spools any other: the files of a set are read more than once.
func (s *fileSet) addPipe(f *file, pipe io.Reader) error {
	content, depth, err := s.decompress(observedReader{pipe, s.budget.creditInput}, 0, parseBufferSize)
	switch {
	case err != nil:
		return s.handleError(f, err)
	case isZip(content) || isTar(content):
		return s.addStreamedArchive(f, content, depth)
	case s.isOnePath:
		f.open = func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
	default:
		f.modified, err = time.Now(), s.spoolFile(f, content)
	}
	s.files = append(s.files, f)
	return err
}

// spoolFile copies stream to the spool, up to the first error, and sets the copy as the content of f.
func (s *fileSet) spoolFile(f *file, stream io.Reader) error {
	content, err := s.spool.appendStream(stream)
	f.setContent(content)
	return s.handleError(f, err)
}

func (s *fileSet) addStreamedArchive(archive *file, stream io.Reader, depth int) error {
	content, err := s.spool.appendStream(stream)
	if err := s.handleError(archive, err); err != nil {
		return err
	}
	archive.depth = depth
	return s.addArchive(archive, content)
}

func (s *fileSet) addArchive(archive *file, content *io.SectionReader) error {
	if isZip(bufio.NewReader(io.NewSectionReader(content, 0, content.Size()))) {
		return s.addZip(archive, content)
	}
	return s.addTar(archive, content)
}
