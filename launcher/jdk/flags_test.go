package jdk_test

import (
	"os"
	"path/filepath"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

func TestFlagsMatchJVM(t *testing.T) {
	jdks.ForEachMajor(t, func(t *testing.T, major int, java string) {
		dir := t.TempDir()
		t.Setenv("XDG_CACHE_HOME", dir)
		log := filepath.Join(dir, "gc.log")
		t.Setenv("JAVA_TOOL_OPTIONS", "-Xloggc:"+log)
		found, err := jdk.Find(java)
		if err != nil {
			t.Fatal(err)
		}
		byDatabase := hotspot.Target{Build: found.Build}
		if refined := found.RefineTarget(byDatabase, jvm.NewOptions("-Xmx1g")); refined != byDatabase {
			t.Error("the JVM was probed for options that the database accepts")
		}
		installed := found.RefineTarget(byDatabase, jvm.NewOptions("-XX:+NoSuchFlag"))
		if installed.Installed == "" {
			t.Fatal("the JVM was not probed")
		}
		for _, name := range []string{"MaxPermSize", "UseBiasedLocking", "G1NewSizePercent", "TraceClassLoading", "UseSharedSpaces", "NoSuchFlag"} {
			if got, want := installed.Flag(name), byDatabase.Flag(name); got != want {
				t.Errorf("the JVM reports %+v, the database %+v", got, want)
			}
		}
		if outcome := hotspot.Evaluate(installed, jvm.NewOptions("--add-modules=java.sql")); (outcome.Verdict == flagdb.Starts) != (major > 8) {
			t.Errorf("with its own modules: %+v", outcome.Diagnostics)
		}
		if _, err := os.Stat(log); err == nil {
			t.Error("the user's options reached the JVM")
		}
		found.Java = filepath.Join(dir, "missing")
		if found.Flags() != installed.Installed {
			t.Error("the flag list was not cached")
		}
	})
}
