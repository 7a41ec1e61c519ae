// Package complexity limits the work spent on one file, so that any input is checked or rejected quickly.
package complexity

import (
	"errors"
)

const (
	// maxUnits limits the statements and values evaluated in one file. Real scripts need a few thousand.
	maxUnits = 2_000_000
	// BytesPerUnit is the number of bytes that can be searched in the time of one statement.
	BytesPerUnit = 64
	// MaxParseSize limits the bytes of a script or of one YAML document, because a syntax tree can be 100
	// times the size of its source.
	MaxParseSize = 2 << 20
	// MaxTraceEdges limits the data-flow edges traversed for one file's repair. Real scripts need a few thousand.
	MaxTraceEdges = 2_000_000
	// MaxNesting limits the depth of XML elements. A real pom nests fewer than 20.
	MaxNesting = 2000
)

// The errors for input that exceeds a limit.
var (
	ErrTooComplex = errors.New("complexity limit exceeded: too many branches, calls, expansions or options")
	ErrTooLarge   = errors.New("size limit exceeded: a script or YAML document must not be larger than 2 MB")
	ErrTooDeep    = errors.New("nesting limit exceeded: XML elements must be nested fewer than 2000 levels deep")
)

// Budget counts the work spent on one file. The zero value is ready to use.
type Budget struct{ used int }

// Consume adds work to the units used. Above the limit it panics with ErrTooComplex, which
// extract.Parse recovers and returns.
func (b *Budget) Consume(work int) {
	if b.used += work; b.used > maxUnits {
		panic(ErrTooComplex)
	}
}

// ConsumeBytes counts the work of searching size bytes.
func (b *Budget) ConsumeBytes(size int) { b.Consume(size / BytesPerUnit) }
