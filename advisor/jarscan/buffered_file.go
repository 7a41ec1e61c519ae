package jarscan

import (
	"os"
	"sync"
)

const fileBufferSize = 32 << 10

// bufferedFile is an io.ReaderAt that reads ahead. Without it, each class would cost two system calls.
// A sync.Pool returns to each CPU the buffer that it used last, so concurrent readers need no lock.
type bufferedFile struct {
	file    *os.File
	buffers *sync.Pool
}

// fileBuffer contains size bytes of file from offset on.
type fileBuffer struct {
	file         *os.File
	offset, size int64
	data         [fileBufferSize]byte
}

// ReadAt implements io.ReaderAt.
func (f *bufferedFile) ReadAt(destination []byte, offset int64) (int, error) {
	if len(destination) > fileBufferSize/2 {
		return f.file.ReadAt(destination, offset)
	}
	buffer, _ := f.buffers.Get().(*fileBuffer)
	if buffer == nil {
		buffer = new(fileBuffer)
	}
	defer f.buffers.Put(buffer)
	if buffer.file != f.file || offset < buffer.offset || offset+int64(len(destination)) > buffer.offset+buffer.size {
		size, err := f.file.ReadAt(buffer.data[:], offset)
		buffer.file, buffer.offset, buffer.size = f.file, offset, int64(size)
		if size < len(destination) {
			return copy(destination, buffer.data[:size]), err
		}
	}
	return copy(destination, buffer.data[offset-buffer.offset:buffer.size]), nil
}
