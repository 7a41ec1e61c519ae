package scan

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jvet/advisor/scan/extract"
)

// fileIndex implements extract.Files for the scanned files and their context. It is built on first use.
type fileIndex struct {
	listEntries func() []entry
	byName      func() map[string][]*entry
	configMaps  func() []extract.File
}

func newFileIndex(listEntries func() []entry) *fileIndex {
	byName := sync.OnceValue(func() map[string][]*entry {
		groups, entries := map[string][]*entry{}, listEntries()
		for i, e := range entries {
			groups[filepath.Base(e.path)] = append(groups[filepath.Base(e.path)], &entries[i])
		}
		return groups
	})
	return &fileIndex{listEntries: listEntries, byName: byName, configMaps: sync.OnceValue(func() (files []extract.File) {
		for _, e := range listEntries() {
			if ext := filepath.Ext(e.path); ext == ".yaml" || ext == ".yml" {
				if file, ok := readEntry(e); ok && strings.Contains(file.Text, "ConfigMap") && !extract.IsTemplate(file.Text) {
					files = append(files, file)
				}
			}
		}
		return files
	})}
}

func readEntry(e entry) (extract.File, bool) {
	f, err := loadAnyFile(e)
	if err != nil {
		return extract.File{}, false
	}
	return extract.File{Path: e.path, Text: f.text}, true
}

// Resolve implements extract.Files. An installed path such as /etc/app/env.sh rarely equals that in the repository,
// so a file matches by its name, and by its directory too if the name has no extension. A bare or ./ name
// that starts with a dot, such as .env, matches only next to from.
func (x *fileIndex) Resolve(from, reference string) (extract.File, bool) {
	reference = path.Clean(reference)
	name, directory := path.Base(reference), path.Base(path.Dir(reference))
	var closest []*entry
	best := -1
	for _, candidate := range x.byName()[name] {
		score := countCommonDirectories(from, candidate.path)
		switch {
		case candidate.path == from:
			continue
		case candidate.path == filepath.Join(filepath.Dir(from), reference):
			return readEntry(*candidate)
		case filepath.Base(filepath.Dir(candidate.path)) == directory:
			score = 2*score + 1
		case strings.LastIndexByte(name, '.') <= 0:
			continue
		default:
			score *= 2
		}
		if score > best {
			best, closest = score, nil
		}
		if score == best {
			closest = append(closest, candidate)
		}
	}
	if len(closest) != 1 {
		return extract.File{}, false
	}
	return readEntry(*closest[0])
}

// FindConfigMaps implements extract.Files.
func (x *fileIndex) FindConfigMaps(from, name string) []extract.File {
	files := slices.DeleteFunc(slices.Clone(x.configMaps()), func(file extract.File) bool { return !strings.Contains(file.Text, name) })
	slices.SortStableFunc(files, func(a, b extract.File) int {
		return cmp.Compare(countCommonDirectories(from, b.Path), countCommonDirectories(from, a.Path))
	})
	return files
}

// ListSiblings implements extract.Files.
func (x *fileIndex) ListSiblings(from string) (names []string) {
	directory, _ := filepath.Split(from)
	for _, e := range x.listEntries() {
		if name, found := strings.CutPrefix(e.path, directory); found && !strings.ContainsRune(name, filepath.Separator) {
			names = append(names, name)
		}
	}
	return names
}
