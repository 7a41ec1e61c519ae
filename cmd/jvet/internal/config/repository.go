package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jvet/cmd/jvet/internal/monitor"
)

// RepositoryFileName is the settings file that only "jvet check PATH" reads.
const RepositoryFileName = ".jvet-check.toml"

// repositoryFileVersion is the version of that file's format, and the default of its key "version".
const repositoryFileVersion = "1"

// repositoryFlags are the flags that a repository may set. None names a program, adds a JVM option or writes a file.
var repositoryFlags = []string{"jdk", "from", "ignore", "exclude", "baseline", "fail-on"}

// RepositorySettings is the content of a .jvet-check.toml.
type RepositorySettings struct {
	File  string            // empty if there is none
	Flags map[string]string // by the flag's name; the elements of a list are separated by commas
}

// LoadRepositorySettings reads the settings file in the directory of path or, in a git checkout, in the closest parent that has one.
func LoadRepositorySettings(path string) (RepositorySettings, error) {
	for _, directory := range listSettingsDirectories(path) {
		settings := RepositorySettings{File: filepath.Join(directory, RepositoryFileName)}
		raw, err := readSettingsFile(settings.File)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // decodeKeys rejects text that is still not UTF-8
			settings.Flags, err = decodeRepositoryFlags(string(text))
		}
		if err != nil {
			return settings, fmt.Errorf("%s: %w", settings.File, monitor.RootCause(err))
		}
		return settings, nil
	}
	return RepositorySettings{}, nil
}

func listSettingsDirectories(path string) (directories []string) {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	directory, _ := filepath.Abs(path)
	if !info.IsDir() {
		directory = filepath.Dir(directory)
	}
	for ; ; directory = filepath.Dir(directory) {
		directories = append(directories, directory)
		if _, err := os.Lstat(filepath.Join(directory, ".git")); err == nil {
			return directories
		} else if directory == filepath.Dir(directory) {
			return directories[:1]
		}
	}
}

func decodeRepositoryFlags(text string) (map[string]string, error) {
	file, keys, err := decodeKeys(text)
	if err != nil {
		return nil, err
	}
	flags := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		var value tomlValue
		switch name, err := strings.ReplaceAll(strings.ToLower(key), "_", "-"), file.PrimitiveDecode(keys[key], &value); {
		case name != "version" && !slices.Contains(repositoryFlags, name):
			return nil, fmt.Errorf("%q is not one of version, jdk, from, ignore, exclude, baseline, fail_on", key)
		case err != nil:
			return nil, fmt.Errorf("%s requires a value, not a table", key)
		case name == "version" && value != repositoryFileVersion:
			return nil, fmt.Errorf("version %s is not supported; expected %s", value, repositoryFileVersion)
		case name == "baseline" && !filepath.IsLocal(string(value)):
			return nil, fmt.Errorf("baseline %q is outside the directory of this file", value)
		case name != "version":
			flags[name] = string(value)
		}
	}
	return flags, nil
}
