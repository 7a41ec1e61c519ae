// Package api records which packages, classes and members each Java release has. flagdb/gen generates its table
// from real JDKs; docs/database.md describes the format. All names are in internal form: java/lang/String.
package api

import (
	_ "embed" // for the table
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/zstd"

	"jvet/flagdb/lazyinit"
)

//go:embed api.tsv.zst
var compressedTable []byte

// The range of the major releases in the table.
const (
	Oldest = 8
	Newest = 25
)

// Releases is a set of major releases, in which bit n stands for release n.
type Releases uint64

// Contains reports whether major is in the set. A release outside the table's range counts as the nearest one in it.
func (r Releases) Contains(major int) bool { return r>>min(max(major, Oldest), Newest)&1 != 0 }

// First returns the oldest release in a non-empty set.
func (r Releases) First() int { return bits.TrailingZeros64(uint64(r)) }

// Last returns the newest release in a non-empty set.
func (r Releases) Last() int { return bits.Len64(uint64(r)) - 1 }

// String returns the set in the table's notation, which is hexadecimal.
func (r Releases) String() string { return strconv.FormatUint(uint64(r), 16) }

func parseReleases(text string) Releases {
	set, _ := strconv.ParseUint(text, 16, 64)
	return Releases(set)
}

// Table is the decompressed table. It is safe for concurrent use.
type Table struct {
	lines []string // sorted; flagdb.Table would search for the start of these long lines in each step
}

// Load decompresses the table. The result is not cached, so that a long-running process can release its memory.
func Load() Table {
	lazyinit.Compress.Init()
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)) // only an invalid option fails
	defer decoder.Close()
	text, err := decoder.DecodeAll(compressedTable, nil)
	if err != nil {
		panic("api: the embedded table is corrupt: " + err.Error())
	}
	// Nothing else refers to text, and a copy would add 5 MB to the peak memory.
	return Table{strings.Split(strings.TrimSuffix(unsafe.String(&text[0], len(text)), "\n"), "\n")}
}

// row contains the fields of a line after its key.
type row [4]string

// findRows yields the rows whose key is key.
func (t Table) findRows(key string) iter.Seq[row] {
	return func(yield func(row) bool) {
		prefix := key + "\t"
		first, _ := slices.BinarySearch(t.lines, prefix)
		for _, line := range t.lines[first:] {
			rest, found := strings.CutPrefix(line, prefix)
			if !found {
				return
			}
			var fields row
			for i := range fields {
				fields[i], rest, _ = strings.Cut(rest, "\t")
			}
			if !yield(fields) {
				return
			}
		}
	}
}

// Package is the state of a package in one release. The zero value is a package that no module of that release has.
type Package struct {
	Module             string
	IsExported, IsOpen bool // to every module
}

// LookupPackage returns the state of the package name in a release from 9 on.
func (t Table) LookupPackage(name string, major int) Package {
	for row := range t.findRows(name + "/") {
		if parseReleases(row[1]).Contains(major) {
			return Package{row[0], parseReleases(row[2]).Contains(major), parseReleases(row[3]).Contains(major)}
		}
	}
	return Package{}
}

// Class is the history of a class. The zero value is a class that the table does not have.
type Class struct {
	Releases                         Releases
	supertypes, members, hiddenNames string
}

// LookupClass returns the history of the class name. The table has the public classes of every package, and the other
// named classes of the exported packages.
func (t Table) LookupClass(name string) Class {
	for row := range t.findRows(name) {
		if !strings.HasSuffix(name, "/") { // the key of a package
			return Class{parseReleases(row[0]), row[1], row[2], row[3]}
		}
	}
	return Class{}
}

// LookupMember returns the releases in which class declares or inherits a public or protected member.
// The result is empty if the table has no such member, as for every member of an internal class.
func (t Table) LookupMember(class Class, name, descriptor string) Releases {
	releases := class.findInList(class.members, name+":"+descriptor)
	if name != "<init>" {
		for supertype := range strings.FieldsSeq(class.supertypes) {
			if releases != class.Releases {
				releases |= t.LookupMember(t.LookupClass(supertype), name, descriptor) & class.Releases
			}
		}
	}
	return releases
}

// HasAllMembers reports whether release major has every member that class declares or inherits in any release.
func (t Table) HasAllMembers(class Class, major int) bool {
	for item := range strings.SplitSeq(class.members, " ") {
		if _, releases, isPartial := strings.Cut(item, "@"); isPartial && !parseReleases(releases).Contains(major) {
			return false
		}
	}
	for name := range strings.FieldsSeq(class.supertypes) {
		if supertype := t.LookupClass(name); !supertype.Releases.Contains(major) || !t.HasAllMembers(supertype, major) {
			return false
		}
	}
	return true
}

// LookupHiddenName returns the releases in which the class declares a member called name that is not public.
// isRecorded is false if the table has no such names for the class; it has them for the java.* packages.
func (c Class) LookupHiddenName(name string) (releases Releases, isRecorded bool) {
	return c.findInList(c.hiddenNames, name), c.hiddenNames != ""
}

// findInList returns the releases of key in a list of "KEY" and "KEY@RELEASES". A bare key has those of the class.
func (c Class) findInList(list, key string) Releases {
	for key != "" {
		before, after, found := strings.Cut(list, key)
		if !found {
			break
		}
		suffix, rest, _ := strings.Cut(after, " ")
		if isAtStart := before == "" || before[len(before)-1] == ' '; isAtStart && suffix == "" {
			return c.Releases
		} else if isAtStart && suffix[0] == '@' {
			return parseReleases(suffix[1:])
		}
		list = rest
	}
	return 0
}
