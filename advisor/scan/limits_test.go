package scan

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jvet/flagdb"
)

func TestLoadFileSizeBoundary(t *testing.T) {
	for size, isRejected := range map[int]bool{16 << 20: false, 16<<20 + 1: true} {
		if _, err := loadFile(entry{path: writeTempFile(t, "large.yaml", make([]byte, size))}); (err != nil) != isRejected {
			t.Errorf("%d bytes: error %v; expected rejection = %t", size, err, isRejected)
		}
	}
}

func TestSyntaxDetectionInLargeFile(t *testing.T) {
	for start, expected := range map[string]bool{"<configuration>": true, "\x00": false} {
		content := start + strings.Repeat("\n", 2*int(sniffSize)) + "<value>-Xmx1g</value>\n"
		if f, err := loadFile(entry{path: writeTempFile(t, "site.xml", []byte(content))}); err != nil || (f != nil) != expected {
			t.Errorf("file that starts with %q: detected = %t, error %v; expected %t", start, f != nil, err, expected)
		}
	}
}

func TestImageReleaseBoundaries(t *testing.T) {
	newest := flagdb.Newest().Major
	for major, expected := range map[int]bool{6: false, 7: true, newest + 2: true, newest + 3: false} {
		if jdk, _ := parseImage(fmt.Sprint("openjdk:", major)); jdk.Release.Known() != expected {
			t.Errorf("openjdk:%d: release known = %t; expected %t", major, jdk.Release.Known(), expected)
		}
	}
}

// Each unrepairable instruction fails only when the file is reparsed, and so costs one attempt.
func TestRewriteAttemptBoundary(t *testing.T) {
	for count, expected := range map[int]int{49: 1, 50: 0} {
		source := "FROM x\nENV B_OPTS=-XX:+UseSplitVerifier\n"
		for i := range count {
			source += fmt.Sprintf("ENV A%d_OPTS -Xmx1g \\\n# comment\n  -XX:+AggressiveOpts\nUSER app\n", i)
		}
		result, err := Paths(t.Context(), []string{writeTempFile(t, "Dockerfile", []byte(source))}, newFixSettings())
		if err != nil || len(result.Repairs) != expected {
			t.Errorf("%d failed attempts: %d repairs, error %v; expected %d", count, len(result.Repairs), err, expected)
		}
	}
}

// newTestTree returns a tree with files named 0.sh, 1.sh and so on.
func newTestTree(contents ...string) *tree {
	files := &tree{byPath: map[string]*treeFile{}, byDisplayPath: map[string]*treeFile{}}
	for i, content := range contents {
		path := filepath.Join("repository", fmt.Sprint(i, ".sh"))
		files.addFile(entry{path: path, resolved: path}, content)
	}
	files.linkMentions()
	return files
}

func TestMentionDepthBoundary(t *testing.T) {
	files := newTestTree("", ". ./0.sh", ". ./1.sh", ". ./2.sh").files
	if actual := len(files[0].findCallers()); actual != 2 {
		t.Errorf("%d callers in a chain of 3; expected 2", actual)
	}
}

func TestLaunchCountBoundary(t *testing.T) {
	for count, expected := range map[int]int{16: 16, 17: 1} {
		files := newTestTree("", strings.Repeat("java $OPTS Main\n", count))
		if actual := len(files.newEnvironment(files.files[0], nil).UsageOf("OPTS").Launches); actual != expected {
			t.Errorf("%d java commands are tracked as %d; expected %d", count, actual, expected)
		}
	}
}
