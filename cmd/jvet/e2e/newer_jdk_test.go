//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

// newNewerJDKFixture returns a fixture whose java is a JDK of that major release, with a release file that names JDK 99.
func newNewerJDKFixture(t *testing.T, major int, env ...string) *fixture {
	f := newFixture(t, jdks.RequireJava(t, major), env...)
	installed, err := jdk.Find(f.java)
	f.requireNoError(err)
	f.writeFile("jdk/release", `JAVA_VERSION="99"`)
	f.writeFile("jdk/bin/java", "#!/bin/sh\nexec '"+f.java+`' "$@"`)
	f.requireNoError(os.Chmod(f.joinPath("jdk/bin/java"), 0o755))
	for _, name := range []string{"lib", "jre"} {
		f.requireNoError(os.Symlink(filepath.Join(installed.Home, name), f.joinPath("jdk", name)))
	}
	f.env = append(f.env, "JVET_JAVA="+f.joinPath("jdk"))
	return f
}

// Each line starts on JDK 17, and JDK 27 rejects it, as if a newer release had relaxed its validation.
func TestNewerJDKKeepsAcceptedOptions(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"-XX:-UseRTMLocking", "-Djava.security.manager=allow", "-XX:StartFlightRecording:exceptions=errors", "-Xlog:biasedlocking=off"} {
		t.Run(line, func(t *testing.T) {
			f := newNewerJDKFixture(t, 17, "JVET_APPLY=auto", "JVET_STRICT=1", "JVET_DIAGNOSE=1")
			if exec.Command(f.java, line, "--dry-run", "-version").Run() != nil {
				t.Log("the JDK of this trial rejects the option")
				return
			}
			f.runProcess(0, f.newJvetCommand(line, "ScriptedApp", "gc"))
			r := f.waitForFinalReport()
			if r.JDK.Release.Major != 99 || !slices.Contains(r.Options, line) || r.GC.FullGCCount != 1 {
				t.Errorf("reported JDK %s, options %q and %+v", r.JDK.Release, r.Options, r.GC)
			}
		})
	}
}

func TestNewerJDKRepairsAbsentFlag(t *testing.T) {
	f := newNewerJDKFixture(t, 25, "JVET_APPLY=fix")
	p := f.runProcess(0, f.newJvetCommand("-XX:MaxPermSize=64m", "Noop"))
	f.assertCount(&p.stderr, "removed -XX:MaxPermSize=64m", 1)
}

// JDK 8 has no -Xlog, and so behaves like a release that has removed one of the log tags.
func TestNewerJDKWithoutLoggingOptions(t *testing.T) {
	f := newNewerJDKFixture(t, 8, "JVET_DIAGNOSE=1")
	f.runProcess(7, f.newJvetCommand("ScriptedApp", "exit=7"))
	if r := f.waitForFinalReport(); r.GC == nil && !strings.Contains(r.Run.NoLogReason, "newer than jvet") || r.JDK.Release.Major != 99 {
		t.Errorf("reported JDK %s and %+v", r.JDK.Release, r.Run)
	}
}
