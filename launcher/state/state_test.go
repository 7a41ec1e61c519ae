//go:build unix

package state

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jvet/flagdb"
	"jvet/launcher/cmdline"
)

func identifyArguments(args string) Application {
	return IdentifyApplication("", cmdline.Parse(flagdb.Newest(), strings.Fields(args), nil))
}

func TestApplicationIdentity(t *testing.T) {
	for _, test := range []struct {
		first, second, name string
		isSame              bool
	}{
		{"-jar /opt/shop/17/shop-1.4.2-SNAPSHOT.jar", "-Xmx1g -jar /opt/shop/18/shop-1.5.jar --port=1", "shop", true},
		{"-jar /opt/log4j-tool_v2.jar", "-jar /opt/log4j-tool.jar", "log4j-tool", true},
		{"-jar /opt/shop/app.jar", "-jar /opt/billing/app.jar", "app", false},
		{"-cp a.jar com.example.Main", "-Dpod=x -cp b.jar com.example.Main", "com.example.Main", true},
		{"-Dcatalina.base=/srv/1 Bootstrap", "-Dcatalina.base=/srv/2 Bootstrap", "Bootstrap", false},
		{"-m shop/com.example.Main", "-m shop/com.example.Tool", "shop/com.example.Main", false},
	} {
		first, second := identifyArguments(test.first), identifyArguments(test.second)
		if first.Name != test.name || (first == second) != test.isSame || strings.ContainsAny(first.ID, "./") {
			t.Errorf("%q is %+v and %q is %+v", test.first, first, test.second, second)
		}
	}
}

func TestEvictionOrder(t *testing.T) {
	store := Store(t.TempDir())
	for age, name := range []string{"newest", "newer", "older", "locked"} {
		path, err := store.CreateEntry(name)
		if err = errors.Join(err, os.WriteFile(filepath.Join(path, "data"), make([]byte, 100), 0o600)); err != nil {
			t.Fatal(err)
		}
		if name == "locked" {
			lock, _ := LockEntry(path, 0)
			defer lock.Close()
		}
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour))
	}
	store.Evict(250, 10)
	var names []string
	for _, entry := range store.ListEntries() {
		names = append(names, filepath.Base(entry.Path))
	}
	if actual := strings.Join(names, " "); actual != "newest newer locked" {
		t.Errorf("remaining entries: %s", actual)
	}
}

func TestTrustedPermissions(t *testing.T) {
	for _, test := range []struct {
		directoryMode, fileMode os.FileMode
		isTrusted               bool
	}{{0o755, 0o644, true}, {0o777 | os.ModeSticky, 0o644, true}, {0o775, 0o644, false}, {0o757, 0o600, false}, {0o700, 0o664, false}} {
		directory := t.TempDir()
		path := filepath.Join(directory, "archive")
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, test.fileMode), os.Chmod(directory, test.directoryMode)); err != nil {
			t.Fatal(err)
		}
		if _, err := ResolveTrusted(path); (err == nil) != test.isTrusted {
			t.Errorf("directory %v, file %v: %v", test.directoryMode, test.fileMode, err)
		}
	}
}
