package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jvet/flagdb"
)

// database holds the measured tables.
type database struct{ flags, logging, modules history }

// history is the expanded form of a measured table: the value of each key in each build.
type history map[flagdb.Release]map[string]string

func loadDatabase(dir string) (database, error) {
	db := database{history{}, history{}, history{}}
	for name, h := range map[string]history{"flags.tsv": db.flags, "logging.tsv": db.logging, "modules.tsv": db.modules} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return db, err
		}
		h.parseTable(string(text))
	}
	return db, nil
}

func (h history) parseTable(text string) {
	for line := range strings.Lines(text) {
		key, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if key == flagdb.BuildsKey {
			for name := range strings.FieldsSeq(rest) {
				build, _ := flagdb.Span(name).Bounds()
				h[build] = map[string]string{}
			}
			continue
		}
		span, value, _ := strings.Cut(rest, "\t")
		for build, values := range h {
			if flagdb.Span(span).Contains(build) {
				values[key] = value
			}
		}
	}
}

func (h history) listBuilds() []flagdb.Release {
	return slices.SortedFunc(maps.Keys(h), flagdb.Release.Compare)
}

func (h history) listKeys() []string {
	all := map[string]string{}
	for _, values := range h {
		maps.Copy(all, values)
	}
	return slices.Sorted(maps.Keys(all))
}

// String serializes the table, with one line for each range of builds in which a key has the same value.
func (h history) String() string {
	builds := h.listBuilds()
	header := []string{flagdb.BuildsKey}
	for _, build := range builds {
		header = append(header, build.String())
	}
	lines := []string{strings.Join(header, "\t")}
	for _, key := range h.listKeys() {
		for first, last := 0, 0; first < len(builds); first = last + 1 {
			value := h[builds[first]][key]
			for last = first; last+1 < len(builds) && h[builds[last+1]][key] == value; {
				last++
			}
			if value != "" {
				lines = append(lines, fmt.Sprintf("%s\t%s-%s\t%s", key, formatSpanBound(builds, first, -1), formatSpanBound(builds, last, 1), value))
			}
		}
	}
	return joinSorted(lines)
}

// formatSpanBound formats builds[i], as its major version alone if the adjacent build in direction has a different
// one.
func formatSpanBound(builds []flagdb.Release, i, direction int) string {
	build := builds[i]
	switch next := i + direction; {
	case next < 0 || next == len(builds) || builds[next].Major != build.Major:
		build.Update = 0
	case build.Update == 0:
		return build.String() + ".0.0"
	}
	return build.String()
}

func joinSorted(lines []string) string {
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n") + "\n"
}
