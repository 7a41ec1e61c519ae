package startcache

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jvet/flagdb/match"
)

const classListPrefix = "classes-"

// findClassList returns the path of the launched JVM's class list, or "". Its child JVMs have higher pids.
func findClassList(directory string) string {
	files, _ := os.ReadDir(directory)
	files = slices.DeleteFunc(files, func(file os.DirEntry) bool { return !strings.HasPrefix(file.Name(), classListPrefix) })
	if len(files) == 0 {
		return ""
	}
	first := slices.MinFunc(files, func(a, b os.DirEntry) int {
		return cmp.Or(len(a.Name())-len(b.Name()), cmp.Compare(a.Name(), b.Name()))
	})
	return filepath.Join(directory, first.Name())
}

// classList contains lines in the format of -XX:DumpLoadedClassList, each with its line break.
type classList []string

// readClassList reads a class list or a class+load log. It omits an incomplete last line, which a running or killed JVM may leave.
func readClassList(path string) (classes classList) {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		message, isLogLine := strings.CutPrefix(line, "[class,load] ")
		name, source, _ := strings.Cut(message, " source: ")
		switch {
		case !strings.HasSuffix(line, "\n"):
		case !isLogLine:
			classes = append(classes, line)
		case match.AnyPrefix(source, "jrt:", "file:", "shared objects file"):
			classes = append(classes, strings.ReplaceAll(name, ".", "/")+"\n")
		}
	}
	return classes
}

// countClasses ignores comments, and directives such as @lambda-proxy.
func (l classList) countClasses() (count int) {
	for _, line := range l {
		if line[0] != '#' && line[0] != '@' {
			count++
		}
	}
	return count
}

// hasAgent reports whether a Java agent was loaded, which a manifest or the application itself can also cause.
func (l classList) hasAgent() bool {
	return slices.ContainsFunc(l, func(line string) bool { return strings.HasPrefix(line, "sun/instrument/InstrumentationImpl") })
}

// withoutCustomLoaders removes the classes of custom class loaders. The dump fails if a supertype of one is not archived.
func (l classList) withoutCustomLoaders() classList {
	return slices.DeleteFunc(slices.Clone(l), func(line string) bool { return strings.Contains(line, " source: ") })
}
