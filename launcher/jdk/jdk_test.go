//go:build unix

package jdk_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

func TestIdentityMatchesJavaVersion(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	jdks.ForEachMajor(t, func(t *testing.T, _ int, java string) {
		// A wrapper script has no release file, so Find runs java -version.
		script := writeExecutable(t, t.TempDir(), "java", "#!/bin/sh\nexec '"+java+`' "$@"`)
		probed := requireJDK(t, script)
		for _, setting := range []string{java, filepath.Dir(filepath.Dir(java))} {
			if read := requireJDK(t, setting); read.Release != probed.Release || read.VM != flagdb.HotSpot || read.Home == "" {
				t.Errorf("%s: read %+v, but the JVM reports %+v", setting, read, probed)
			}
		}
	})
}

func TestIdentityOfOtherBuilds(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	const library = "lib/server/libjvm.so"
	banner := "\x00Java HotSpot(TM) 64-Bit Server VM (25.202-b08) for linux-amd64 JRE (1.8.0_202-b08), built on Dec 15 2018\x00"
	oracle8 := flagdb.Build{Release: flagdb.Release{Major: 8, Update: 202}, Vendor: "Oracle Corporation", VM: flagdb.HotSpot}
	for name, test := range map[string]struct {
		files map[string]string
		want  flagdb.Build
	}{
		"release with CRLF": {
			map[string]string{library: "", "release": "IMPLEMENTOR=\"Eclipse Adoptium\"\r\nJAVA_VERSION=\"21\"\r\n"},
			flagdb.Build{Release: flagdb.Release{Major: 21}, Vendor: "Eclipse Adoptium", VM: flagdb.HotSpot},
		},
		"OpenJ9": {
			map[string]string{library: "", "lib/j9vm/libjvm.so": "", "release": `JAVA_VERSION="17.0.9"`},
			flagdb.Build{Release: flagdb.Release{Major: 17, Update: 9}, VM: flagdb.OpenJ9VM},
		},
		"release without the update": {map[string]string{library: banner, "release": `JAVA_VERSION="1.8.0"`}, oracle8},
		"banner across two reads":    {map[string]string{library: strings.Repeat("\x00", 128<<10-80) + banner}, oracle8},
		"no version information":     {map[string]string{library: ""}, flagdb.Build{}},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			writeExecutable(t, home, "bin/java", "#!/bin/sh\n")
			for name, text := range test.files {
				writeExecutable(t, home, strings.Replace(name, "libjvm.so", libraryName, 1), text)
			}
			if got := requireJDK(t, home).Build; got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestSearchSkipsJvet(t *testing.T) {
	jvet, java := jdks.BuildJvet(t), jdks.RequireAnyJava(t)
	self, _ := os.Executable()
	link, script := t.TempDir(), t.TempDir()
	if err := os.Symlink(self, filepath.Join(link, "java")); err != nil {
		t.Fatal(err)
	}
	writeExecutable(t, script, "java", "#!/bin/sh\nexec '"+jvet+`' "$@"`)

	t.Setenv("PATH", link+":"+script)
	t.Setenv("JAVA_HOME", "")
	if _, err := jdk.Find(""); err == nil || !strings.Contains(err.Error(), "would call itself") {
		t.Errorf("with only jvet on PATH: %v", err)
	}
	t.Setenv("JAVA_HOME", filepath.Dir(filepath.Dir(java)))
	if got := requireJDK(t, "").Java; got != java {
		t.Errorf("found %s, want %s", got, java)
	}
}

func TestFindPermissionAndNotExistErrors(t *testing.T) {
	java := writeExecutable(t, t.TempDir(), "java", "")
	if err := os.Chmod(java, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := jdk.Find(java); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("not executable: %v", err)
	}
	if _, err := jdk.Find(java + "-missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: %v", err)
	}
}

func TestCacheInvalidation(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	home := jdk.JDK{Home: t.TempDir()}
	loadValue := func(value string) string {
		got, err := home.LoadOrCompute("key", func() ([]byte, error) { return []byte(value), nil })
		if err != nil {
			t.Fatal(err)
		}
		return string(got)
	}
	writeExecutable(t, home.Home, "lib/server/"+libraryName, "one build")
	if first, second := loadValue("a"), loadValue("b"); first != "a" || second != "a" {
		t.Errorf("got %s then %s, want the first value twice", first, second)
	}
	writeExecutable(t, home.Home, "lib/server/"+libraryName, "another build")
	if got := loadValue("c"); got != "c" {
		t.Errorf("after an upgrade in place: got %s", got)
	}
	cache, _ := os.UserCacheDir()
	files, _ := filepath.Glob(filepath.Join(cache, "jvet", "key-*"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		writeExecutable(t, file, "", string(text[:len(text)-1]))
	}
	if got := loadValue("d"); got != "d" {
		t.Errorf("from a truncated cache file: got %q", got)
	}
}

func TestFindInDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	bundled := writeExecutable(t, "x.jdk", "Contents/Home/bin/java", "#!/bin/sh\n")
	if got := requireJDK(t, "x.jdk").Java; got != bundled {
		t.Errorf("in a macOS bundle: found %s", got)
	}
	writeExecutable(t, "java", "Main.java", "")
	t.Setenv("PATH", filepath.Dir(bundled))
	if got := requireJDK(t, "java").Java; got != bundled {
		t.Errorf("next to a directory named java: found %s", got)
	}
	if _, err := jdk.Find("./java"); err == nil || !strings.Contains(err.Error(), "contains no bin/java") {
		t.Errorf("in a source directory: %v", err)
	}
}

func TestFindShimViaSymlinkedDirectory(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	java := writeExecutable(t, root, "jdk/bin/java", "#!/bin/sh\n")
	self, _ := os.Executable()
	for link, target := range map[string]string{
		"usr/shim/java": self, "usr/shim/" + jdk.ShimLink: java, "usr/bin/java": "../shim/java", "bin": "usr/bin",
	} {
		link = filepath.Join(root, link)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(target, link)); err != nil {
			t.Fatal(err)
		}
	}
	if got := requireJDK(t, filepath.Join(root, "bin/java")).Java; got != java {
		t.Errorf("found %s, want %s", got, java)
	}
}

var libraryName = map[bool]string{true: "libjvm.dylib", false: "libjvm.so"}[runtime.GOOS == "darwin"]

func requireJDK(t *testing.T, setting string) jdk.JDK {
	t.Helper()
	found, err := jdk.Find(setting)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func writeExecutable(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}
