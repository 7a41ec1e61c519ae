//go:build linux

package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"jvet/flagdb/units"
	"jvet/launcher/atomicfile"
	"jvet/launcher/startcache"
	"jvet/testdata/jdks"
)

func newCacheFixture(t *testing.T, major int) *fixture {
	f := newFixture(t, jdks.RequireJava(t, major), "JVET_APPLY=cache", "JVET_SHOW=never")
	f.env = append(f.env, "JVET_STATE_DIR="+f.joinPath("state"))
	f.Cleanup(f.waitForBuilders)
	return f
}

// writeJar writes the Versioned program in place, with a size and a modification time that do not depend on version.
func (f *fixture) writeJar(name, version, manifest string) {
	f.Helper()
	var content bytes.Buffer
	jar := zip.NewWriter(&content)
	addEntry := func(name, text string) {
		entry, err := jar.CreateHeader(&zip.FileHeader{Name: name})
		f.requireNoError(err)
		_, _ = entry.Write([]byte(text))
	}
	addEntry("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n"+manifest)
	for _, class := range []string{"Versioned.class", "Versioned$Agent.class"} {
		if version != "" {
			addEntry(class, strings.Replace(jdks.ReadText(f, jdks.CompileClasses(f), class), "version 1", "version "+version, 1))
		}
	}
	f.requireNoError(jar.Close())
	f.writeFile(name, content.String())
	f.requireNoError(os.Chtimes(f.joinPath(name), time.Time{}, time.Unix(1e9, 0)))
}

func (f *fixture) waitForBuilders() {
	f.waitUntil("the end of each build", func() bool {
		locks, _ := filepath.Glob(f.joinPath("state/archives/*/lock"))
		return !slices.ContainsFunc(locks, atomicfile.IsLocked)
	})
}

func (f *fixture) listArchives() []string {
	archives, _ := filepath.Glob(f.joinPath("state/archives/*/*.jsa"))
	return archives
}

func (f *fixture) listCache() (listings []startcache.Listing) {
	f.requireNoError(json.Unmarshal([]byte(f.runProcess(0, f.newJvetCommand("cache", "list", "--format=json")).stdout.String()), &listings))
	return listings
}

// assertLaunch runs jvet, waits for any build, and checks stdout and whether Versioned came from an archive.
func (f *fixture) assertLaunch(expectedOutput string, isArchived bool, args ...string) {
	f.Helper()
	p := f.runProcess(0, f.newJvetCommand(append([]string{"-Xlog:class+load:file=loaded.log::filecount=0"}, args...)...))
	f.waitForBuilders()
	wasArchived := strings.Contains(f.readFile("loaded.log"), " Versioned source: shared objects file")
	if p.stdout.String() != expectedOutput || p.stderr.String() != "" || wasArchived != isArchived {
		f.Fatalf("%v: stdout %q, stderr %q, archived %t; expected %q and %t\n%+v", args, &p.stdout, &p.stderr, wasArchived, expectedOutput, isArchived, f.listCache())
	}
}

func TestCacheLifecycle(t *testing.T) {
	t.Parallel()
	for _, major := range []int{11, 17, 21, 25} {
		t.Run(strconv.Itoa(major), func(t *testing.T) {
			f := newCacheFixture(t, major)
			f.writeJar("lib/app.jar", "1", "")
			args := []string{"-cp", "lib/*", "Versioned"}
			f.assertLaunch("version 1\n", false, args...)
			f.assertLaunch("version 1\n", true, args...)
			f.assertLaunch("version 1\n", true, append([]string{"-XX:+UseSerialGC", "-Xmx64m"}, args...)...)

			// Corruption that keeps the modification time is left to the JVM's checksum.
			archive := f.listArchives()[0]
			content := []byte(jdks.ReadText(f, archive))
			clear(content[1<<20 : 4<<20])
			f.requireNoError(errors.Join(os.Chmod(archive, 0o600), os.WriteFile(archive, content, 0), os.Chtimes(archive, time.Time{}, time.Unix(0, 0))))
			f.assertLaunch("version 1\n", false, args...)

			f.writeJar("lib/app.jar", "2", "")
			f.assertLaunch("version 2\n", false, args...)
			f.assertLaunch("version 2\n", true, args...)
			if archives := f.listArchives(); len(archives) != 1 {
				t.Errorf("archives: %v, expected only the latest", archives)
			}
		})
	}
}

func TestCacheManifestClassPath(t *testing.T) {
	f := newCacheFixture(t, 25)
	f.writeJar("app.jar", "", "Main-Class: Versioned\r\nClass-Path: optional.jar lib/de\r\n pendency.jar\r\n")
	f.writeJar("lib/dependency.jar", "1", "")
	f.assertLaunch("version 1\n", false, "-jar", "app.jar")
	f.assertLaunch("version 1\n", true, "-jar", "app.jar")
	f.writeJar("lib/dependency.jar", "2", "")
	f.assertLaunch("version 2\n", false, "-jar", "app.jar")
	f.writeJar("optional.jar", "3", "")
	f.assertLaunch("version 3\n", false, "-jar", "app.jar")
}

func TestCacheWithDirectoryAndCustomLoader(t *testing.T) {
	f := newCacheFixture(t, 25)
	f.writeJar("plugin.jar", "2", "")
	f.assertLaunch("version 2\n", false, "Versioned", "plugin.jar")
	f.assertLaunch("version 2\n", true, "Versioned", "plugin.jar")
	f.writeJar("plugin.jar", "3", "")
	f.assertLaunch("version 3\n", false, "Versioned", "plugin.jar")
	if reason := f.listCache()[0].Reason; !strings.Contains(reason, "does not start with a jar") {
		t.Errorf("reason %q", reason)
	}
}

func TestCacheWithAgent(t *testing.T) {
	f := newCacheFixture(t, 25)
	f.writeJar("app.jar", "1", "Premain-Class: Versioned$Agent\n")
	for _, isArchived := range []bool{false, true} {
		f.assertLaunch("agent saw the class\nversion 1\n", isArchived, "-javaagent:app.jar", "--add-opens=java.base/java.util=ALL-UNNAMED", "-cp", "app.jar", "Versioned")
	}
}

func TestCacheWithSignedJar(t *testing.T) {
	f := newCacheFixture(t, 25)
	f.writeJar("app.jar", "1", "")
	store := []string{"-J-XX:TieredStopAtLevel=1", "-keystore", "keys", "-storepass", "password"}
	f.runProcess(0, exec.Command(f.findTool("keytool"), append(store, "-genkeypair", "-keyalg", "EC", "-alias", "test", "-dname", "CN=test")...))
	f.runProcess(0, exec.Command(f.findTool("jarsigner"), append(store, "app.jar", "test")...))
	for range 2 {
		f.assertLaunch("version 1 signed\n", false, "-cp", "app.jar", "Versioned")
	}
}

func TestCacheWithZGC(t *testing.T) {
	f := newCacheFixture(t, 25)
	f.writeJar("app.jar", "1", "")
	for _, isArchived := range []bool{false, true} {
		f.assertLaunch("version 1\n", isArchived, "-XX:+UseZGC", "-Xmx64m", "-cp", "app.jar", "Versioned")
	}
}

func TestCacheKeepsUserOptions(t *testing.T) {
	f := newCacheFixture(t, 21)
	f.writeJar("app.jar", "1", "")
	f.assertLaunch("version 1\n", false, "-Xshare:off", "-cp", "app.jar", "Versioned")
	if listings := f.listCache(); len(f.listArchives()) > 0 || !strings.Contains(listings[0].Reason, "-Xshare:off") {
		t.Errorf("cache list: %+v", listings)
	}
}

func TestCacheOfKilledServiceWithChildJVM(t *testing.T) {
	f := newCacheFixture(t, 21)
	var services []*process
	for range 3 {
		services = append(services, f.startProcess(f.newJvetCommand("ScriptedApp", "clone=exit=0", "ready", "sleep=600000")))
	}
	for _, service := range services {
		service.waitForReady()
		f.assertCount(&service.stdout, "clone exit 0", 1)
	}
	for _, service := range services {
		service.sendSignal(syscall.SIGKILL)
		service.waitForExit()
	}
	f.waitForBuilders()
	if listings := f.listCache(); len(f.listArchives()) != 1 || !listings[0].IsUsable {
		t.Errorf("archives %v, cache list %+v", f.listArchives(), listings)
	}
}

func TestCacheUnderMemoryLimit(t *testing.T) {
	f := newCacheFixture(t, 21)
	f.runProcess(0, f.newLimitedCommand(100*units.MB, "Noop"))
	f.waitForBuilders()
	if listings := f.listCache(); listings[0].IsUsable || !strings.Contains(listings[0].Reason, "too little free memory") {
		t.Errorf("cache list: %+v", listings)
	}
}

func TestCacheBuildForAnotherUser(t *testing.T) {
	requireRoot(t)
	f := newCacheFixture(t, 25)
	f.writeJar("app.jar", "1", "")
	f.runProcess(0, f.newJvetCommand("cache", "build", "--", "-cp", "app.jar", "Versioned"))

	// The capability lets the other user reach a JDK and a checkout in a private home directory, so the modes are checked separately.
	for _, path := range []string{f.listArchives()[0], filepath.Dir(f.listArchives()[0])} {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o004 == 0 {
			t.Errorf("%s is not world-readable: %v", path, err)
		}
	}
	script := f.newShellCommand(`mount --bind -o ro state state && exec setpriv --reuid 4242 --regid 4242 --clear-groups `+
		`--inh-caps +dac_override --ambient-caps +dac_override $JVET "$@"`, "-Xlog:class+load", "-cp", "app.jar", "Versioned")
	p := f.runProcess(0, exec.Command("unshare", append([]string{"--mount"}, script.Args...)...))
	f.assertCount(&p.stdout, " Versioned source: shared objects file", 1)

	f.requireNoError(os.Chown(f.listArchives()[0], 4242, 4242))
	f.assertLaunch("version 1\n", false, "-cp", "app.jar", "Versioned")
}

func TestCacheBuildStopsService(t *testing.T) {
	f := newCacheFixture(t, 17)
	p := f.runProcess(0, f.newJvetCommand("cache", "build", "--until", "ready", "--", "ScriptedApp", "ready", "sleep=600000"))
	f.assertCount(&p.stderr, "jvet: built a", 1)
	p = f.runProcess(2, f.newJvetCommand("cache", "build", "--until", "ready", "--", "Noop"))
	f.assertCount(&p.stderr, `did not print "ready"`, 1)
	f.runProcess(0, f.newJvetCommand("cache", "clean"))
	if listings := f.listCache(); len(listings) > 0 {
		t.Errorf("after clean: %+v", listings)
	}
}
