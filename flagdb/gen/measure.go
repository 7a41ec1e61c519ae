package main

import (
	"errors"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/probe"
)

// measureJDK adds an installed JDK to the tables.
func (db database) measureJDK(path string, knownNames []string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "bin", "java")
	}
	runJava := func(args ...string) ([]byte, error) {
		java := exec.Command(path, args...)
		java.Env = []string{} // no variable may add options
		return java.CombinedOutput()
	}
	properties, err := runJava("-XshowSettings:properties", "-version")
	if err != nil {
		return err
	}
	property := func(name string) string {
		_, rest, _ := strings.Cut(string(properties), " "+name+" = ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	release, err := flagdb.ParseVersion(property("java.version"))
	if err != nil || !strings.Contains(property("java.vm.name"), "Server VM") {
		return errors.New("it is not a HotSpot JDK of a known version")
	}
	names, err := findFlagNamesInLibrary(property("java.home"))
	if err != nil {
		return err
	}
	candidates := slices.Concat(knownNames, db.flags.listKeys(), names)
	slices.Sort(candidates)
	list, err := probe.Flags(runJava, slices.Compact(candidates))
	if err != nil {
		return err
	}
	flags, logging, modules := map[string]string{}, map[string]string{}, map[string]string{}
	for _, flag := range list {
		flags[flag.Name] = flag.Encode()
	}
	for _, word := range probe.Logging(runJava) {
		logging[word] = "yes"
	}
	resolved := probe.Packages(runJava)
	for module, packages := range probe.Packages(runJava, "--add-modules=ALL-SYSTEM") {
		if modules[module] = "resolved"; resolved[module] == nil {
			modules[module] = "on-request"
		}
		for _, name := range packages {
			modules[module+"/"+name] = "yes"
		}
	}
	db.flags[release], db.logging[release], db.modules[release] = flags, logging, modules
	log.Printf("%s: %d flags, %d -Xlog names, %d modules and packages", release, len(flags), len(logging), len(modules))
	return nil
}

// findFlagNamesInLibrary returns the strings in libjvm.so that have the form of a flag name. They include obsolete
// flags that no listing shows.
func findFlagNamesInLibrary(home string) ([]string, error) {
	name := regexp.MustCompile(`^[A-Z][A-Za-z0-9_]*[a-z][A-Za-z0-9_]*$`)
	var names []string
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "libjvm.so" {
			return err
		}
		library, err := os.ReadFile(path)
		for word := range strings.SplitSeq(string(library), "\x00") {
			if len(word) > 5 && len(word) < 70 && name.MatchString(word) {
				names = append(names, word)
			}
		}
		return err
	})
	return names, err
}
