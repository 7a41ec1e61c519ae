package jarscan

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/flate"

	"jvet/flagdb/lazyinit"
	"jvet/flagdb/units"
	"jvet/launcher/manifest"
)

// scope is the class path of one application.
type scope struct {
	classes       map[string]*classEntry // by internal name; the first on the class path takes precedence
	parent        *scope
	scriptEngines string // the content of every registration of a ScriptEngineFactory, in lower case
}

func (s *scope) findClass(name []byte) *classEntry {
	if entry := s.classes[string(name)]; entry != nil || s.parent == nil {
		return entry
	}
	return s.parent.findClass(name)
}

// classEntry is a class file on the class path.
type classEntry struct {
	member
	name     string
	archive  *Archive
	distance atomic.Int32

	isUsedOutside atomic.Bool // for an ASM ClassReader: a class that is not part of ASM refers to it
	version       uint16      // the N of META-INF/versions/N, or 0
	isRequired    bool        // an entry point or one of its supertypes
	extendsThread bool        // directly
	superclass    *classEntry // nil unless it is on the class path
}

// index lists the classes of a request. It keeps the archives open until close.
type index struct {
	request    Request
	shared     scope
	entries    []*classEntry
	archives   []*Archive
	readErrors []ReadError

	isOpened                 map[string]bool // by real path
	files                    []*os.File
	buffers                  sync.Pool // of *fileBuffer
	reader                   memberReader
	memberCount              int
	nestedSize, expandedSize units.Bytes
}

func newIndex(request Request) *index {
	return &index{request: request, shared: scope{classes: map[string]*classEntry{}}, isOpened: map[string]bool{}}
}

func (x *index) close() {
	for _, file := range x.files {
		_ = file.Close()
	}
}

func (x *index) recordError(path string, err error) {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	} else if errors.Is(err, zip.ErrFormat) {
		err = errors.New("it is truncated or not a zip file")
	}
	x.readErrors = append(x.readErrors, ReadError{path, err.Error()})
}

// addClassPathEntry adds path, followed by the jars in the Class-Path attribute of its manifest, which it returns.
func (x *index) addClassPathEntry(ctx context.Context, path string) manifest.Manifest {
	archive := &Archive{Path: path, File: path, scope: &x.shared}
	attributes, realPath := x.addPath(ctx, archive)
	for _, reference := range attributes.ResolveClassPath(realPath) {
		x.addClassPathEntry(ctx, reference)
	}
	return attributes
}

// addPath adds the file or directory of archive, unless it was added before. It returns the manifest of a jar and the
// path against which the class loader resolves its references. Like the JVM, it ignores a path that does not exist.
func (x *index) addPath(ctx context.Context, archive *Archive) (attributes manifest.Manifest, realPath string) {
	realPath, err := filepath.EvalSymlinks(archive.File)
	key, _ := filepath.Abs(realPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && x.isOpened[key] || ctx.Err() != nil {
		return attributes, realPath
	}
	x.isOpened[key] = true
	if info, statErr := os.Stat(archive.File); statErr == nil && info.IsDir() {
		err = x.addDirectory(ctx, archive)
	} else if attributes, err = x.addFile(ctx, archive, 1); errors.Is(err, zip.ErrFormat) && !HasArchiveExtension(archive.File) {
		err = nil // build tools put poms and native libraries on class paths
	}
	if err != nil {
		x.recordError(archive.Path, err)
	}
	return attributes, realPath
}

func (x *index) addFile(ctx context.Context, archive *Archive, depth int) (manifest.Manifest, error) {
	info, err := statRegularFile(archive.File)
	if err != nil {
		return manifest.Manifest{}, err
	}
	file, err := os.Open(archive.File)
	if err != nil {
		return manifest.Manifest{}, err
	}
	x.files = append(x.files, file)
	return x.addZip(ctx, archive, io.NewSectionReader(&bufferedFile{file, &x.buffers}, 0, info.Size()), depth)
}

func (x *index) addZip(ctx context.Context, archive *Archive, content *io.SectionReader, depth int) (manifest.Manifest, error) {
	locator := &memberLocator{content: content}
	reader, err := zip.NewReader(locator, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is written to disk
		return manifest.Manifest{}, err
	}
	attributes, err := manifest.Read(reader)
	if err != nil {
		x.recordError(archive.Path+"!/"+manifest.Path, err)
	}
	contents := archiveContents{index: x, archive: archive, isMultiRelease: strings.EqualFold(attributes.Get("Multi-Release"), "true")}
	contents.classes = make([]classEntry, 0, len(reader.File))
	for _, file := range reader.File {
		if err := contents.addMember(file.Name, locator.newMember(file)); err != nil {
			return attributes, err
		}
	}
	contents.finish(ctx, depth)
	return attributes, nil
}

func (x *index) addDirectory(ctx context.Context, archive *Archive) error {
	contents := archiveContents{index: x, archive: archive}
	err := fs.WalkDir(os.DirFS(archive.File), ".", func(name string, entry fs.DirEntry, err error) error {
		switch path := filepath.Join(archive.File, name); {
		case err != nil:
			x.recordError(path, err)
		case !entry.IsDir():
			return contents.addMember(name, member{path: path})
		case name != "." && strings.Contains(entry.Name(), "."): // not a package
			return fs.SkipDir
		}
		return ctx.Err()
	})
	contents.finish(ctx, 1)
	return err
}

// addNested adds an archive that is a member of parent.
func (x *index) addNested(ctx context.Context, parent *Archive, nested member, depth int) {
	archive := &Archive{Path: nested.path, File: nested.path, isInContainer: true, scope: parent.scope}
	var err error
	if nested.zipContent == nil {
		_, err = x.addFile(ctx, archive, depth)
	} else {
		archive.Path, archive.File = parent.Path+"!/"+nested.path, parent.File
		var content *io.SectionReader
		if content, err = x.openNested(nested, depth); err == nil {
			_, err = x.addZip(ctx, archive, content, depth)
		}
	}
	if err != nil {
		x.recordError(archive.Path, err)
	}
}

func (x *index) openNested(nested member, depth int) (*io.SectionReader, error) {
	if depth > maxNestingDepth {
		return nil, fmt.Errorf("it exceeds the limit of %d nested archives", maxNestingDepth)
	}
	offset, err := x.reader.findData(nested)
	data := io.NewSectionReader(nested.zipContent, offset, int64(nested.compressedSize))
	if err != nil || nested.method == zip.Store {
		return data, err
	}
	if limit := cmp.Or(x.request.MaxNestedSize, maxNestedSize); nested.getSize() > limit-x.nestedSize {
		return nil, fmt.Errorf("the compressed nested archives exceed the limit of %s", limit)
	}
	x.nestedSize += nested.getSize()
	content := make([]byte, nested.getSize())
	lazyinit.Compress.Init()
	_, err = io.ReadFull(flate.NewReader(data), content)
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}
