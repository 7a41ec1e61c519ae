package scan

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/scan/syntax"
)

// entry is a file to scan.
type entry struct {
	path       string // as displayed in findings
	resolved   string // absolute, with symbolic links resolved
	root       string // the resolved directory argument, or the directory of a file argument
	isExplicit bool   // passed as an argument, as opposed to found in a directory
	// These classify the path below root. An example is checked only in a known syntax, and a fixture gets only notes.
	isExample, isFixture bool
}

type finder struct {
	entries    []entry
	findings   []advisor.Finding
	seen       map[string]int // maps a resolved path to its index in entries
	root       string
	roots      []string               // the resolved directory arguments
	isExcluded func(path string) bool // may be nil
	// directory is that of the last entry, relative to root, with its classification.
	directory            string
	isExample, isFixture bool
}

func findFiles(paths []string, isExcluded func(path string) bool) (*finder, error) {
	f := &finder{seen: map[string]int{}, isExcluded: isExcluded}
	for _, path := range paths {
		path = filepath.Clean(path)
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %s", path, formatCause(err))
		}
		resolved := ResolvePath(path)
		if isExcluded != nil && isExcluded(resolved) {
			continue
		}
		if !info.IsDir() {
			f.addFile(entry{path: path, resolved: resolved, root: filepath.Dir(resolved), isExplicit: true})
			continue
		}
		f.root, f.roots = resolved, append(f.roots, resolved)
		f.addDirectory(path, resolved, findCheckoutRoot(resolved) != "")
	}
	return f, nil
}

// listContextFiles returns the entries, the other files of their git checkouts, and outside a checkout
// the other files in the directory of a file argument. It includes excluded files, whose uses still restrict a repair.
func (f *finder) listContextFiles() []entry {
	all := &finder{entries: f.entries}
	visited := map[string]bool{}
	for _, root := range f.roots {
		visited[root] = f.isExcluded == nil
	}
	checkouts := map[string]string{}
	for _, e := range f.entries {
		if _, known := checkouts[e.root]; known {
			continue
		}
		checkouts[e.root] = findCheckoutRoot(e.root)
		directory := cmp.Or(checkouts[e.root], e.root)
		if visited[directory] {
			continue
		}
		if visited[directory], all.root = true, directory; all.seen == nil {
			all.entries, all.seen = slices.Clone(f.entries), maps.Clone(f.seen)
		}
		displayed := directory
		if relative, err := filepath.Rel(ResolvePath("."), directory); err == nil && !filepath.IsAbs(e.path) {
			displayed = relative
		}
		if checkouts[e.root] != "" || slices.Contains(f.roots, directory) {
			all.addDirectory(displayed, directory, checkouts[e.root] != "")
			continue
		}
		children, _ := os.ReadDir(directory) // an unreadable directory contributes no files
		for _, child := range children {
			if !child.IsDir() {
				all.addEntry(filepath.Join(displayed, child.Name()), filepath.Join(directory, child.Name()), child.Type())
			}
		}
	}
	if all.seen != nil {
		copy(all.entries, f.entries) // the scanned files keep their display paths
	}
	return all.entries
}

// ResolvePath returns the absolute path without symbolic links, as Settings.IsExcluded receives it.
func ResolvePath(path string) string {
	absolute, _ := filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// addFile adds e once, even if several links or arguments refer to the file.
func (f *finder) addFile(e entry) {
	switch i, seen := f.seen[e.resolved]; {
	case !seen:
		f.seen[e.resolved] = len(f.entries)
		f.entries = append(f.entries, e)
	case e.isExplicit || !f.entries[i].isExplicit && filepath.Base(e.path) == filepath.Base(e.resolved) && syntax.IsKnownName(e.path):
		f.entries[i] = e
	}
}

func (f *finder) addDirectory(path, resolved string, inCheckout bool) {
	children, readErr := os.ReadDir(resolved)
	if inCheckout || slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == ".git" }) {
		names, err := listGitFiles(resolved)
		if err != nil {
			f.findings = append(f.findings, newGitFailureFinding(path, err))
		}
		for _, name := range names {
			// Git lists a submodule or a nested checkout as a single entry, which addEntry descends into.
			if syntax.IsSourceCode(name) { // saves a system call for most files
				continue
			}
			if info, err := os.Lstat(filepath.Join(resolved, name)); err == nil {
				f.addEntry(filepath.Join(path, name), filepath.Join(resolved, name), info.Mode())
			}
		}
		// An ignored directory is still scanned if it was passed as an argument.
		if len(names) > 0 || err == nil && (resolved != f.root || !isIgnored(resolved)) {
			return
		}
	}
	if readErr != nil {
		f.findings = append(f.findings, newUnreadableFinding(path, readErr))
	}
	for _, child := range children {
		if name := child.Name(); !slices.Contains([]string{".git", ".hg", ".svn", "node_modules"}, name) && (child.IsDir() || !syntax.IsSourceCode(name)) {
			f.addEntry(filepath.Join(path, name), filepath.Join(resolved, name), child.Type())
		}
	}
}

func (f *finder) addEntry(path, resolved string, mode fs.FileMode) {
	switch {
	case f.isExcluded != nil && f.isExcluded(resolved):
	case mode.IsDir():
		f.addDirectory(path, resolved, false)
	case !syntax.MayContainOptions(path):
	case mode.IsRegular():
		if e := f.newEntry(path, resolved); !e.isExample || syntax.MayHaveKnownSyntax(path) {
			f.addFile(e)
		}
	case mode&fs.ModeSymlink != 0:
		// A link to a directory is not followed, because it may form a cycle or leave the repository.
		if info, err := os.Stat(resolved); err == nil && info.Mode().IsRegular() {
			e := f.newEntry(path, resolved)
			e.resolved = ResolvePath(resolved)
			f.addFile(e)
		}
	}
}

func (f *finder) newEntry(path, resolved string) entry {
	relative := strings.TrimPrefix(resolved, f.root)
	// Consecutive files are mostly in one directory.
	if directory := relative[:max(strings.LastIndexByte(relative, filepath.Separator), 0)]; directory != f.directory {
		f.directory, f.isExample, f.isFixture = directory, syntax.IsExampleDirectory(directory), syntax.IsFixtureDirectory(directory)
	}
	return entry{path: path, resolved: resolved, root: f.root, isExample: f.isExample || syntax.IsTestData(relative), isFixture: f.isFixture}
}
