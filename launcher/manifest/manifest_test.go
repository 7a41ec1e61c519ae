package manifest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseLineEndings(t *testing.T) {
	const text = "Main-Class: a.Old\nmain-class: a.Main\nClass-Path: lib/a%20b.j\n ar file:/opt/c.jar\n\nName: x\nMain-Class: a.Other\n"
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		parsed, err := Parse(strings.NewReader(strings.ReplaceAll(text, "\n", ending)))
		if err != nil || parsed.Get("MAIN-CLASS") != "a.Main" {
			t.Errorf("ending %q: got main class %q and error %v", ending, parsed.Get("Main-Class"), err)
		}
		expected := []string{filepath.Join("app", "lib", "a b.jar"), "/opt/c.jar"}
		if paths := parsed.ResolveClassPath("app/main.jar"); !slices.Equal(paths, expected) {
			t.Errorf("ending %q: got %q, expected %q", ending, paths, expected)
		}
	}
}

func TestParseSizeLimit(t *testing.T) {
	if _, err := Parse(strings.NewReader(strings.Repeat("x", maxSize+1))); err == nil {
		t.Error("expected an error")
	}
}
