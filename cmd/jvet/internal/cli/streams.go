package cli

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"
)

// isTerminal reports whether stream, a reader or a writer, is a terminal.
func isTerminal[Stream any](stream Stream) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// statStream returns the file information of input, or nil if it is not a file.
func statStream(input io.Reader) (info fs.FileInfo) {
	if file, isFile := input.(*os.File); isFile {
		info, _ = file.Stat()
	}
	return info
}
