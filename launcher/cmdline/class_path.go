package cmdline

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// ListClassPath returns the class path entries in the JVM's order, with wildcards expanded from the file system.
// It does not follow the Class-Path attribute of manifests, and returns nil for a module without an explicit class path.
func (l CommandLine) ListClassPath() []string {
	if len(l.Program) == 2 && l.Program[0] == "-jar" {
		return l.Program[1:]
	}
	classPath := cmp.Or(l.classPath, l.Getenv("CLASSPATH"))
	if classPath == "" && len(l.Program) == 2 {
		return nil
	}
	var entries []string
	for entry := range strings.SplitSeq(classPath, string(os.PathListSeparator)) {
		entries = append(entries, expandWildcard(cmp.Or(entry, "."))...)
	}
	return entries
}

// expandWildcard returns the jars that DIR/* matches. Like the launcher, it keeps the directory's own order.
func expandWildcard(entry string) []string {
	directory, name := filepath.Split(entry)
	if name != "*" {
		return []string{entry}
	}
	file, err := os.Open(cmp.Or(directory, "."))
	if err != nil {
		return []string{entry}
	}
	defer file.Close()
	names, _ := file.Readdirnames(0)
	var jars []string
	for _, name := range names {
		if extension := filepath.Ext(name); extension == ".jar" || extension == ".JAR" {
			jars = append(jars, directory+name)
		}
	}
	if len(jars) == 0 {
		return []string{entry}
	}
	return jars
}
