package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

func TestDataIsUpToDate(t *testing.T) {
	files, err := generateTables("..", nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join("..", "data", name)); string(got) != want {
			t.Errorf("data/%s is stale; run: go run ./flagdb/gen", name)
		}
	}
}

func TestMeasurementMatchesDatabase(t *testing.T) {
	found, err := jdk.Find(jdks.RequireJava(t, 17))
	if err != nil {
		t.Fatal(err)
	}
	db := database{history{}, history{}, history{}}
	if err := db.measureJDK(found.Java, nil); err != nil {
		t.Fatal(err)
	}
	target := hotspot.Target{Build: found.Build}
	for _, name := range []string{"MaxTenuringThreshold", "G1NewSizePercent", "UseBiasedLocking", "DefaultMaxRAMFraction", "PrintWarnings", "UseAdaptiveGCBoundary"} {
		if got, want := flagdb.DecodeFlag(name, db.flags[found.Release][name]), target.Flag(name); got != want {
			t.Errorf("measured %+v, the database has %+v", got, want)
		}
	}
	if db.logging[found.Release]["set gc+age"] == "" || db.modules[found.Release]["java.base/java.lang"] == "" {
		t.Error("the log tags or the packages were not measured")
	}
}

func TestModelValidationErrors(t *testing.T) {
	db, err := loadDatabase("../data")
	if err != nil {
		t.Fatal(err)
	}
	for entry, want := range map[string]string{
		`when = "NewRatoi < 1"`:                  `no release has the flag "NewRatoi"`,
		`when = "NewRatio under 1"`:              "is not a term",
		"when = \"UseTLAB\"\nreleases = \">=9\"": "is not a span",
		"when = \"UseTLAB\"\nverdcit = \"warn\"": "unknown keys",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "rules.toml"), []byte("[[rule]]\ndetail = \"No.\"\n"+entry), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := compileModel(dir, db); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}
