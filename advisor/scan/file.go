package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/syntax"
	"jvet/flagdb/units"
	"jvet/launcher/atomicfile"
)

// maxFileSize is the size limit of a file, well above that of any hand-written script or manifest.
const maxFileSize = 16 * units.MB

// sniffSize is the number of bytes read to detect the syntax when the file name does not identify it.
const sniffSize = 64 * units.KB

// file is a file's bytes, and its text without any byte order mark.
type file struct {
	entry
	raw      string
	bom      string
	encoding encoding.Encoding
	text     string
}

// loadFile reads and decodes e. It returns nil, nil for a file that is not checked, unless that was
// passed explicitly and mentions a JVM.
func loadFile(e entry) (*file, error) {
	f, err := readFile(e, func(start string, content io.ReaderAt) bool {
		return syntax.HasKnownSyntax(e.path, start) || !e.isExample && !strings.ContainsRune(start, 0) && (e.isExplicit || searchForOption(content))
	})
	switch {
	case f == nil:
		return nil, err
	case syntax.IsReport(e.path, f.text):
	case syntax.HasKnownSyntax(e.path, f.text) || !e.isExample && syntax.IsSupported(e.path, f.text):
		return f, err
	case e.isExplicit && jvmargs.MentionsJVM(f.text):
		return nil, errors.New("unsupported syntax: expected a script, a build file, a manifest or a configuration file")
	}
	return nil, nil
}

// loadAnyFile is loadFile for a file that another file names, and so determines the syntax of.
func loadAnyFile(e entry) (*file, error) {
	if info, err := os.Stat(e.resolved); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return readFile(e, func(string, io.ReaderAt) bool { return true })
}

// searchForOption reports whether content mentions an option within maxFileSize. It keeps a large data file out of memory.
func searchForOption(content io.ReaderAt) bool {
	const overlap = 64 // exceeds the length of an option's name
	chunk := make([]byte, sniffSize)
	for offset := int64(0); offset < int64(maxFileSize); offset += int64(len(chunk) - overlap) {
		count, err := content.ReadAt(chunk, offset)
		if found := jvmargs.MentionsOption(strings.ReplaceAll(string(chunk[:count]), "\x00", "")); found || err != nil { // UTF-16 has zero bytes
			return found
		}
	}
	return false
}

var readBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readFile reads e, and beyond sniffSize only if needsRest accepts it. If e exceeds maxFileSize, it returns
// the start and an error.
func readFile(e entry, needsRest func(start string, content io.ReaderAt) bool) (*file, error) {
	flags := os.O_RDONLY
	if !e.isExplicit { // it is a regular file, for which the flag saves four system calls
		flags |= syscall.O_NONBLOCK
	}
	handle, err := os.OpenFile(e.path, flags, 0)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	buffer := readBuffers.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Len() <= int(sniffSize) {
			readBuffers.Put(buffer)
		}
	}()
	buffer.Reset()
	f := &file{entry: e}
	for _, limit := range []units.Bytes{sniffSize, maxFileSize} {
		if _, err := buffer.ReadFrom(io.LimitReader(handle, int64(limit))); err != nil {
			return nil, err
		}
		if buffer.Len() > int(maxFileSize) {
			return f, fmt.Errorf("size limit exceeded: the file is larger than %s", maxFileSize)
		}
		if err := f.decode(buffer.String()); err != nil {
			return nil, err
		}
		if buffer.Len() != int(sniffSize) || !needsRest(f.text, handle) {
			break
		}
	}
	return f, nil
}

func (f *file) decode(raw string) (err error) {
	// In every encoding except UTF-16, options are ASCII, and other bytes are preserved.
	f.raw, f.bom, f.encoding = raw, "", encoding.Nop
	switch {
	case strings.HasPrefix(raw, "\uFEFF"):
		f.bom = "\uFEFF"
	case strings.HasPrefix(raw, "\xFF\xFE"):
		f.bom, f.encoding = "\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(raw, "\xFE\xFF"):
		f.bom, f.encoding = "\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if f.text = raw[len(f.bom):]; f.encoding != encoding.Nop {
		f.text, err = f.encoding.NewDecoder().String(f.text)
	}
	return err
}

// encodeText returns text in the file's encoding, with its byte order mark.
func (f *file) encodeText(text string) []byte {
	encoded, _ := f.encoding.NewEncoder().String(text) // decoded text is always encodable
	return []byte(f.bom + encoded)
}

// checkWritable returns the reason why the file must not be rewritten, or "".
func (f *file) checkWritable() string {
	switch relative, err := filepath.Rel(f.root, f.resolved); {
	case err != nil || !filepath.IsLocal(relative):
		return "the file is a symbolic link that points outside the directory"
	case string(f.encodeText(f.text)) != f.raw:
		return "the file is not valid UTF-16"
	}
	return ""
}

func (f *file) replaceContent(content []byte) error {
	if info, err := os.Stat(f.resolved); err != nil || !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	if current, err := os.ReadFile(f.resolved); err != nil || string(current) != f.raw {
		return errors.New("modified during the check")
	}
	return atomicfile.Replace(f.resolved, content)
}
