package nativemem

import (
	"bufio"
	"bytes"
	"io"
	"strconv"

	"jvet/flagdb/units"
)

// Range is the addresses from Start up to End.
type Range struct{ Start, End uint64 }

// Size returns the length of r.
func (r Range) Size() units.Bytes { return units.Bytes(r.End - r.Start) }

// Mapping is one line of /proc/PID/maps.
type Mapping struct {
	Range
	kind mappingKind
}

type mappingKind uint8

const (
	otherMapping      mappingKind = iota // a file, or a special area of the kernel
	reservedMapping                      // anonymous and inaccessible: reserved address space, or a guard
	writableMapping                      // anonymous
	executableMapping                    // anonymous
	archiveMapping                       // a class-data archive, which also contains heap objects
	mainStackMapping
)

// ParseMappings parses /proc/PID/maps. It skips a malformed line.
func ParseMappings(maps io.Reader) []Mapping {
	var mappings []Mapping
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		start, rest, _ := bytes.Cut(lines.Bytes(), []byte("-"))
		end, rest, _ := bytes.Cut(rest, []byte(" "))
		var addresses Range
		addresses.Start, _ = strconv.ParseUint(string(start), 16, 64)
		addresses.End, _ = strconv.ParseUint(string(end), 16, 64)
		if addresses.End > addresses.Start {
			mappings = append(mappings, Mapping{addresses, parseKind(rest)})
		}
	}
	return mappings
}

// parseKind takes the fields "permissions offset device inode name".
func parseKind(fields []byte) mappingKind {
	var name []byte
	if i := bytes.IndexAny(fields, "/["); i >= 0 {
		name = bytes.TrimSuffix(fields[i:], []byte(" (deleted)"))
	}
	switch {
	case bytes.HasSuffix(name, []byte(".jsa")), bytes.HasSuffix(name, []byte(".aot")):
		return archiveMapping
	case string(name) == "[stack]":
		return mainStackMapping
	case len(name) > 0 && !bytes.HasPrefix(name, []byte("[anon:")) && !bytes.HasPrefix(name, []byte("[stack:")):
		return otherMapping
	case bytes.HasPrefix(fields, []byte("rwx")):
		return executableMapping
	case bytes.HasPrefix(fields, []byte("rw")):
		return writableMapping
	}
	return reservedMapping
}
