package jarscan

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor/classfile"
)

// HasArchiveExtension reports whether path names a jar, a war or an ear.
func HasArchiveExtension(path string) bool {
	return slices.Contains([]string{".jar", ".war", ".ear"}, strings.ToLower(filepath.Ext(path)))
}

// ListArchives returns the archives directly in directory.
func ListArchives(directory string) []string {
	entries, _ := os.ReadDir(directory)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && HasArchiveExtension(entry.Name()) {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	return paths
}

// maxProbedDirectories bounds the search for a class file. In a class directory, nearly every leaf has one.
const maxProbedDirectories = 64

// IsClassDirectory reports whether directory is an unpacked application, or the root of a tree of compiled classes:
// the first class file in it is at the path that its name implies.
func IsClassDirectory(directory string) bool {
	for _, root := range []string{"BOOT-INF", "WEB-INF/classes", "WEB-INF/lib"} {
		if _, err := os.Stat(filepath.Join(directory, root)); err == nil {
			return true
		}
	}
	isRoot, directoryCount := false, 0
	_ = fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || directoryCount > maxProbedDirectories:
			return fs.SkipAll
		case entry.IsDir() && name != "." && strings.ContainsAny(entry.Name(), ".- "): // not a package
			return fs.SkipDir
		case entry.IsDir():
			directoryCount++
		case strings.HasSuffix(name, ".class"):
			var class classfile.Class
			data, err := new(memberReader).read(member{path: filepath.Join(directory, name)})
			if err != nil || class.Parse(data) != nil {
				return nil //nolint:nilerr // the next class file decides, and the scan reports this one
			}
			isRoot = string(class.Name)+".class" == name
			return fs.SkipAll
		}
		return nil
	})
	return isRoot
}
