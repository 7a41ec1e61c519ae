package scan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/syntax"
)

// tree is a snapshot of the scanned files and their context, taken before the first write. A repair
// uses it to find how other files use a variable, a GC log or the JDK.
type tree struct {
	files         []*treeFile
	byPath        map[string]*treeFile // by resolved path
	byDisplayPath map[string]*treeFile
	readers       sync.Map // variable name to func() []variableReader
	// logParts and images cover all files, and are built on first use.
	logParts func() []logPart
	images   func() []namedJDK
}

type treeFile struct {
	entry
	text                  string
	directory, parent     string      // of the resolved path
	mentions, mentionedBy []*treeFile // by a mention of the base name, as in "source env.sh" or "COPY start.sh"
	document              func() *extract.Document
	trace                 func() *dataflow.Trace
	options               func() []extract.Option
	related               func() []*treeFile
}

// variableReader is a file that uses a variable.
type variableReader struct {
	file       *treeFile
	usage      dataflow.Usage
	overwrites bool
}

// loadTree reads entries and links them by their references to one another.
func loadTree(entries []entry) *tree {
	t := &tree{byPath: map[string]*treeFile{}, byDisplayPath: map[string]*treeFile{}}
	for _, e := range entries {
		// The Gradle and Maven wrappers split JAVA_OPTS only to forward it unchanged.
		if name := filepath.Base(e.path); strings.HasPrefix(name, "gradlew") || strings.HasPrefix(name, "mvnw") {
			continue
		}
		if info, err := os.Stat(e.resolved); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if f, err := loadFile(e); err == nil && f != nil && (strings.ContainsAny(f.text, "${%") || jvmargs.MentionsJVM(f.text) || strings.Contains(f.text, "FROM")) {
			t.addFile(e, f.text)
		}
	}
	t.linkMentions()
	t.logParts, t.images = sync.OnceValue(t.findLogParts), sync.OnceValue(t.findImages)
	return t
}

func newTreeFile(e entry, text string) *treeFile {
	f := &treeFile{entry: e, text: text, directory: filepath.Dir(e.resolved), parent: filepath.Dir(filepath.Dir(e.resolved))}
	f.document = sync.OnceValue(func() *extract.Document {
		doc, _ := syntax.Read(e.path, text) // the part before a syntax error is still used
		return doc
	})
	f.trace = sync.OnceValue(func() *dataflow.Trace {
		trace, _ := syntax.ReadTrace(e.path, text) // unparsed text counts as an unknown use
		return trace
	})
	f.options = sync.OnceValue(func() []extract.Option { return f.document().Options() })
	f.related = sync.OnceValue(f.findRelated)
	return f
}

// findOption returns the option at offset. f may be nil.
func (f *treeFile) findOption(offset int) (option extract.Option, found bool) {
	if f == nil {
		return option, false
	}
	i, found := slices.BinarySearchFunc(f.options(), offset, func(o extract.Option, offset int) int { return o.Offset - offset })
	if found {
		option = f.options()[i]
	}
	return option, found
}

func (t *tree) addFile(e entry, text string) {
	f := newTreeFile(e, text)
	t.files, t.byPath[e.resolved], t.byDisplayPath[e.path] = append(t.files, f), f, f
}

// fileFor returns the tree's node for a file that is being repaired.
func (t *tree) fileFor(f *file) *treeFile {
	known := t.byPath[f.resolved]
	if known != nil && known.text == f.text && known.path == f.path {
		return known
	}
	return newTreeFile(f.entry, f.text)
}

func isPathByte(r rune) bool {
	return r == '/' || r == '.' || r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

func (t *tree) linkMentions() {
	byName := map[string][]*treeFile{}
	for _, f := range t.files {
		byName[filepath.Base(f.path)] = append(byName[filepath.Base(f.path)], f)
	}
	for _, f := range t.files {
		seen := map[string]bool{}
		for mention := range strings.FieldsFuncSeq(sourcemap.BlankComments(f.text), func(r rune) bool { return !isPathByte(r) }) {
			name := mention[strings.LastIndexByte(mention, '/')+1:]
			// A name without an extension or a directory is probably an ordinary word.
			if byName[name] == nil || !strings.ContainsAny(mention, "./") || seen[mention] {
				continue
			}
			seen[mention] = true
			for _, named := range f.resolveMention(mention, byName[name]) {
				if named != f && f.mayShareHost(named) {
					f.mentions, named.mentionedBy = append(f.mentions, named), append(named.mentionedBy, f)
				}
			}
		}
	}
}

// resolveMention returns the candidates closest to f, preferring those in the directory of mention.
func (f *treeFile) resolveMention(mention string, candidates []*treeFile) (closest []*treeFile) {
	best, directory := -1, filepath.Base(filepath.Dir(mention))
	for _, candidate := range candidates {
		score := countCommonDirectories(f.resolved, candidate.resolved)
		if filepath.Base(candidate.directory) == directory {
			score += len(f.resolved)
		}
		if score > best {
			best, closest = score, nil
		}
		if score == best {
			closest = append(closest, candidate)
		}
	}
	return closest
}

// countCommonDirectories returns the number of leading directories that two paths share.
func countCommonDirectories(a, b string) (depth int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == filepath.Separator {
			depth++
		}
	}
	return depth
}

// maxMentionDepth limits the chain of references that is followed: a Dockerfile copies a script, which
// sources another.
const maxMentionDepth = 2

// expandMentions returns files and those reachable from them through next, up to maxMentionDepth steps.
func expandMentions(files []*treeFile, next func(*treeFile) []*treeFile) []*treeFile {
	seen := map[*treeFile]bool{}
	for _, f := range files {
		seen[f] = true
	}
	for range maxMentionDepth {
		for _, f := range files {
			for _, other := range next(f) {
				if !seen[other] {
					seen[other], files = true, append(files, other)
				}
			}
		}
	}
	return files
}

// findCallers returns the files that reference f, directly or indirectly.
func (f *treeFile) findCallers() []*treeFile {
	return expandMentions([]*treeFile{f}, func(f *treeFile) []*treeFile { return f.mentionedBy })[1:]
}

// findRelated returns the files that may run in one process with f: its callers, and the files that
// they or f reference.
func (f *treeFile) findRelated() []*treeFile {
	return expandMentions(append([]*treeFile{f}, f.findCallers()...), func(f *treeFile) []*treeFile { return f.mentions })[1:]
}

// isNear reports whether two files are in the same, adjacent or sibling directories, or are a chart's values and templates.
func (f *treeFile) isNear(other *treeFile) bool {
	templates := string(filepath.Separator) + "templates" + string(filepath.Separator)
	if !f.mayShareHost(other) {
		return false
	}
	return f.parent == other.parent || f.parent == other.directory || f.directory == other.parent ||
		strings.HasPrefix(other.directory, f.directory+templates) || strings.HasPrefix(f.directory, other.directory+templates)
}

// mayShareHost reports whether two files can run on one system, which a batch file and a shell script cannot.
func (f *treeFile) mayShareHost(other *treeFile) bool {
	return syntax.IsWindowsScript(f.path) == syntax.IsWindowsScript(other.path) || !f.trace().IsShellScript && !other.trace().IsShellScript
}

// readersOf returns the files that use a variable.
func (t *tree) readersOf(name string) []variableReader {
	find, _ := t.readers.LoadOrStore(name, sync.OnceValue(func() (readers []variableReader) {
		for _, f := range t.files {
			if strings.Contains(f.text, name) {
				if usage := f.trace().UsageOfVariable(name); len(usage.Restrictions) > 0 || len(usage.Variables) > 1 || len(usage.Launches) > 0 {
					readers = append(readers, variableReader{f, usage, f.trace().Overwrites(name)})
				}
			}
		}
		return readers
	}))
	return find.(func() []variableReader)()
}

// maxLaunches limits the java commands in other files that are tracked individually for one variable.
// More are treated as one command that receives only that variable, which is the stricter assumption.
const maxLaunches = 16

// newEnvironment returns the other files' uses of f. A variable is considered shared with a related
// file, with a member of one of its launchers, and with a nearby file that reads it without setting it.
func (t *tree) newEnvironment(f *treeFile, launchers []*launcher) rewrite.Environment {
	var s rewrite.Environment
	isRelated := map[*treeFile]bool{}
	related := slices.Clone(f.related())
	for _, l := range launchers {
		related = append(related, l.members...)
	}
	for _, other := range related {
		if other != f && !isRelated[other] {
			s.Related, isRelated[other] = append(s.Related, other.trace()), true
		}
	}
	usages := map[string]dataflow.Usage{}
	s.UsageOf = func(name string) dataflow.Usage {
		usage, cached := usages[name]
		if cached {
			return usage
		}
		for _, reader := range t.readersOf(name) {
			other := reader.file
			if isRelated[other] || !reader.overwrites && other.resolved != f.resolved && f.isNear(other) {
				usage.Merge(reader.usage)
			}
		}
		if len(usage.Launches) > maxLaunches {
			usage.Launches = []sourcemap.Position{{Path: "$" + name}}
		}
		usages[name] = usage
		return usage
	}
	return s
}

// listJDKs returns the JDKs that f selects.
func (f *treeFile) listJDKs() (jdks []namedJDK) {
	for _, source := range f.document().JDKSources {
		if jdk, _ := parseSource(f.path, source); jdk.Release.Known() {
			jdks = append(jdks, jdk)
		}
	}
	return jdks
}

// findImages returns one image for each JDK release that the tree's images have.
func (t *tree) findImages() (images []namedJDK) {
	for _, f := range t.files {
		if !strings.Contains(f.text, "FROM") && !strings.Contains(f.text, "image") {
			continue
		}
		for _, jdk := range f.listJDKs() {
			if jdk.isImage && !slices.ContainsFunc(images, func(known namedJDK) bool { return known.Release.Major == jdk.Release.Major }) {
				images = append(images, jdk)
			}
		}
	}
	return images
}
