package logfiles

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"jvet/flagdb/lazyinit"
)

const (
	// parseBufferSize keeps the text in the CPU's cache between the read and the parse.
	parseBufferSize = 64 << 10
	// probeBufferSize is for a reader that usually needs only the start of a file.
	probeBufferSize = 4 << 10
)

// decompress removes every layer of compression from stored, whose nesting depth is depth. It returns the content and
// its nesting depth.
func (s *fileSet) decompress(stored io.Reader, depth, bufferSize int) (*bufio.Reader, int, error) {
	for ; depth <= maxNesting; depth++ {
		content := bufio.NewReaderSize(&stickyReader{source: stored}, bufferSize)
		decoder, err := newDecoder(content)
		if err != nil || decoder == nil {
			return content, depth, err
		}
		stored = s.budget.limitReader(decoder)
	}
	return nil, depth, fmt.Errorf("it is nested in more than %d layers of compression and archives", maxNesting)
}

// newDecoder selects a decoder by the magic number of content. It returns nil if content is not compressed.
//
// Importing zstd and xz adds about 0.25 ms to every launch, because both build CRC tables during package
// initialization. Neither has a decoder-only import path, and the standard library exports no decoder for them.
func newDecoder(content *bufio.Reader) (io.Reader, error) {
	switch {
	case hasMagic(content, 0, "\x1f\x8b"):
		return gzip.NewReader(content)
	case hasMagic(content, 0, "BZh") && (hasMagic(content, 4, "1AY&SY") || hasMagic(content, 4, "\x17rE8P\x90")):
		return bzip2.NewReader(content), nil
	case hasMagic(content, 0, "\xfd7zXZ\x00"):
		return newXZReader(content)
	case hasMagic(content, 0, "\x28\xb5\x2f\xfd"), hasMagic(content, 0, "P*M\x18"): // pzstd starts with a skippable frame
		lazyinit.Compress.Init()
		// With a concurrency of 1 the decoder starts no goroutine, so it needs no Close.
		return zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	for _, format := range [...]struct{ name, magic string }{
		{"lz4", "\x04\x22\x4d\x18"}, {"lzip", "LZIP\x01"}, {"lzma", "\x5d\x00\x00"}, {"lzop", "\x89LZO"}, {"compress", "\x1f\x9d"},
		{"Snappy", "\xff\x06\x00\x00sNaPpY"}, {"7z", "7z\xbc\xaf\x27\x1c"}, {"RAR", "Rar!\x1a\x07"},
	} {
		if hasMagic(content, 0, format.magic) {
			return nil, fmt.Errorf("the %s format is not supported; extract the file first", format.name)
		}
	}
	return nil, nil
}

// xzReader detects a stream that is truncated between two blocks, for which xz.Reader returns no error.
type xzReader struct {
	decoder io.Reader
	tail    [2]byte // the last bytes of the input, without its padding
}

func newXZReader(content *bufio.Reader) (io.Reader, error) {
	r := &xzReader{}
	var err error
	lazyinit.XZ.Init()
	r.decoder, err = xz.ReaderConfig{DictCap: maxWindow}.NewReader(bufio.NewReader(observedReader{content, r.recordTail}))
	return r, err
}

func (r *xzReader) recordTail(chunk []byte) error {
	chunk = bytes.TrimRight(chunk, "\x00")
	for _, b := range chunk[max(0, len(chunk)-len(r.tail)):] {
		r.tail = [2]byte{r.tail[1], b}
	}
	return nil
}

func (r *xzReader) Read(p []byte) (int, error) {
	const footerMagic = "YZ"
	n, err := r.decoder.Read(p)
	if errors.Is(err, io.EOF) && string(r.tail[:]) != footerMagic {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func hasMagic(content *bufio.Reader, offset int, magic string) bool {
	head, err := content.Peek(offset + len(magic))
	return err == nil && string(head[offset:]) == magic
}

// stickyReader repeats the first error of source. bufio.Reader.Peek consumes an error, and some decoders return theirs only once.
type stickyReader struct {
	source io.Reader
	err    error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.source.Read(p)
	}
	return n, r.err
}
