package jarscan

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"jvet/flagdb"
	"jvet/launcher/cmdline"
	"jvet/testdata/jdks"
)

// members maps the names in an archive to their content.
type members map[string][]byte

var compiled struct {
	sync.Once
	classes members
}

// compilePrograms returns the class files of testdata/Programs.java, compiled by JDK 8.
func compilePrograms(tb testing.TB) members {
	javac := jdks.RequireJava(tb, 8) + "c"
	compiled.Do(func() {
		directory := tb.TempDir()
		if output, err := exec.Command(javac, "-XDignore.symbol.file", "-d", directory, "testdata/Programs.java").CombinedOutput(); err != nil {
			tb.Fatalf("%v: %s", err, output)
		}
		compiled.classes = members{}
		entries, _ := os.ReadDir(directory)
		for _, entry := range entries {
			compiled.classes[entry.Name()] = []byte(jdks.ReadText(tb, directory, entry.Name()))
		}
	})
	return compiled.classes
}

// selectClasses returns the named programs with their nested classes, below prefix.
func selectClasses(tb testing.TB, prefix string, names ...string) members {
	selected := members{}
	for file, content := range compilePrograms(tb) {
		if outer, _, _ := strings.Cut(strings.TrimSuffix(file, ".class"), "$"); slices.Contains(names, outer) {
			selected[prefix+file] = slices.Clone(content)
		}
	}
	return selected
}

func (m members) with(name string, content []byte) members { m[name] = content; return m }

func (m members) withManifest(lines ...string) members {
	return m.with("META-INF/MANIFEST.MF", []byte(strings.Join(lines, "\r\n")+"\r\n"))
}

// withVersion sets the version of every class file.
func (m members) withVersion(release int, minor uint16) members {
	for _, content := range m {
		binary.BigEndian.PutUint32(content[4:], uint32(minor)<<16|uint32(release+44))
	}
	return m
}

// withRenamedClass moves a class and rewrites the references to it, as shading does.
func (m members) withRenamedClass(from, to string) members {
	encode := func(name string) []byte { return append([]byte{1, 0, byte(len(name))}, name...) }
	renamed := members{}
	for name, content := range m {
		if name == from+".class" {
			name = to + ".class"
		}
		renamed[name] = bytes.ReplaceAll(content, encode(from), encode(to))
	}
	return renamed
}

func (m members) encode(method uint16) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(m)) {
		file, _ := writer.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		_, _ = file.Write(m[name])
	}
	_ = writer.Close()
	return buffer.Bytes()
}

func writeFile(tb testing.TB, path string, content []byte) {
	tb.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		tb.Fatal(err)
	}
}

func writeJar(tb testing.TB, path string, content members) {
	writeFile(tb, path, content.encode(zip.Deflate))
}

// enterTempDir compiles the programs, and changes to a new temporary directory.
func enterTempDir(t *testing.T) {
	compilePrograms(t)
	t.Chdir(t.TempDir())
}

func newRequest(major int, args ...string) Request {
	release := flagdb.NewestUpdate(major)
	request := NewLaunchRequest(cmdline.Parse(release, args, nil))
	request.Release = release
	return request
}

var kindNames = map[Kind]string{
	ClassTooNew: "too-new", PreviewClass: "preview", RemovedClass: "removed", RemovedMember: "removed", NewerAPI: "newer",
	NotExported: "not-exported", NotOpen: "not-open", AlwaysThrows: "throws", LoaderCast: "cast", ScriptLookup: "script",
	OldASM: "asm", OldByteBuddy: "byte-buddy", MissingModule: "module", UnresolvedModule: "unresolved", UnsafeAccess: "unsafe",
	NativeAccess: "native", MissingClass: "missing", MissingMember: "missing",
}

// assertScan compares the problems and the read errors of request with expected. A problem is "ARCHIVE KIND SUBJECT [fatal]".
func assertScan(t *testing.T, request Request, expected ...string) *Result {
	t.Helper()
	result := Scan(t.Context(), request)
	if result == nil {
		t.Fatal("found no code")
	}
	var actual []string
	for _, p := range result.Problems {
		text := strings.TrimSpace(fmt.Sprint(filepath.ToSlash(p.Archive.Path), " ", kindNames[p.Kind], " ", p.Subject))
		if p.IsFatal {
			text += " fatal"
		}
		actual = append(actual, text)
	}
	for _, readError := range result.ReadErrors {
		actual = append(actual, readError.Path+": "+readError.Reason)
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("got\n%q\nexpected\n%q", actual, expected)
	}
	return result
}
