package logfiles

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"jvet/flagdb/units"
)

// The limits of one set of files, as docs/logs.md states them.
const (
	maxNesting = 8 // layers of compression and archives around a file
	maxFiles   = 100_000
	// The input may expand to baseExpansion plus expansionRatio times the stored bytes read so far.
	// GC logs compress 10 to 50 times.
	baseExpansion  = 64 * units.MB
	expansionRatio = 500
	// NUL bytes are neither parsed nor stored, so their cost is divided by nulDiscount. logrotate's copytruncate leaves
	// a hole as large as everything that the JVM has logged before.
	nulDiscount = 1024
	// maxWindow is the largest dictionary of xz and zstd: twice that of xz -9, and that of zstd --long.
	maxWindow = 128 << 20
)

var (
	errTooManyFiles = fmt.Errorf("the input has more than %d files; name the GC logs", maxFiles)
	errExpansion    = fmt.Errorf("it expands to more than %d times its size; extract it first", expansionRatio)
)

// expansionBudget is the number of bytes that decompression and sparse files may still produce.
type expansionBudget struct{ remaining int64 }

// creditInput raises the budget for a chunk of stored input.
func (b *expansionBudget) creditInput(chunk []byte) error {
	b.remaining += int64(len(chunk)) * expansionRatio
	return nil
}

// limitReader returns a reader that charges its output to the budget, and fails when that is exhausted.
func (b *expansionBudget) limitReader(expanded io.Reader) io.Reader {
	return observedReader{expanded, func(chunk []byte) error {
		size := int64(len(chunk))
		if isAllNUL(chunk) {
			size = (size + nulDiscount - 1) / nulDiscount
		}
		if size > b.remaining {
			return errExpansion
		}
		b.remaining -= size
		return nil
	}}
}

// storedFile is a regular file whose reads are credited to a budget.
type storedFile struct {
	file   *os.File
	budget *expansionBudget
}

func (f storedFile) Read(p []byte) (int, error) {
	return observedReader{f.file, f.budget.creditInput}.Read(p)
}

func (f storedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	_ = f.budget.creditInput(p[:n])
	return n, err
}

func (f storedFile) Close() error { return f.file.Close() }

func isAllNUL(chunk []byte) bool {
	return len(chunk) > 0 && chunk[0] == 0 && bytes.Equal(chunk[1:], chunk[:len(chunk)-1])
}

// observedReader passes each chunk that it reads to observe, whose error ends the read.
type observedReader struct {
	source  io.Reader
	observe func(chunk []byte) error
}

func (r observedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if cause := r.observe(p[:n]); cause != nil {
		return 0, cause
	}
	return n, err
}
