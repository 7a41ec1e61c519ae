//go:build !go1.28

package lazyinit_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	_ "jvet/advisor/logfiles" // these link every deferred library
	_ "jvet/advisor/scan"
)

var libraryNames = map[string]string{
	"github.com/klauspost/compress": "Compress", "github.com/Masterminds/semver": "Semver", "mvdan.cc/sh": "Shell",
	"github.com/BurntSushi/toml": "TOML", "github.com/ulikunitz/xz": "XZ", "go.yaml.in/yaml": "YAML",
}

// A package that a library update adds could otherwise be initialized before the packages that it depends on.
func TestEveryTaskIsDeferred(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	initialized := regexp.MustCompile(`(?m)^init (\S+)`).FindAllStringSubmatch(string(trace), -1)
	if err != nil || len(initialized) == 0 {
		t.Fatalf("no init trace: %v\n%s", err, trace)
	}
	for _, match := range initialized {
		for module := range libraryNames {
			if strings.HasPrefix(match[1], module) && path.Base(match[1]) != "cpuinfo" { // it imports nothing, so it is first
				t.Errorf("%s was initialized at the start; add it to tasks.go", match[1])
			}
		}
	}
}

func TestImportersCallInit(t *testing.T) {
	// These use only types and functions that need no initialization.
	exemptDirectories := map[string]bool{"flagdb": true, "flagdb/lazyinit": true, "advisor/scan/extract": true}
	root, sources := os.DirFS("../.."), map[string][]byte{}
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && !exemptDirectories[path.Dir(name)] {
			var text []byte
			text, err = fs.ReadFile(root, name)
			sources[path.Dir(name)] = append(sources[path.Dir(name)], text...)
		}
		return err
	})
	if err != nil || len(sources) == 0 {
		t.Fatalf("found %d packages: %v", len(sources), err)
	}
	for directory, text := range sources {
		for module, name := range libraryNames {
			if call := "lazyinit." + name + ".Init()"; bytes.Contains(text, []byte("\t\""+module)) && !bytes.Contains(text, []byte(call)) {
				t.Errorf("%s imports %s, and does not call %s", directory, module, call)
			}
		}
	}
}
