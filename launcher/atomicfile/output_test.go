//go:build linux

package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteOutputSymlinkOwnership(t *testing.T) {
	t.Chdir(t.TempDir())
	const link = "latest.json"
	if err := errors.Join(os.Mkdir("runs", 0o700), os.Symlink("runs/1.json", link), WriteOutput(link, []byte("first"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() == 0 {
		if err := errors.Join(os.Lchown(link, 4242, 4242), WriteOutput(link, []byte("redirected"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("runs/1.json"); string(got) != "first" {
		t.Errorf("the link's target contains %q, %v", got, err)
	}
}

func TestWriteOutputAppendsToDescriptor(t *testing.T) {
	stream, err := os.Create(filepath.Join(t.TempDir(), "stream"))
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	for _, directory := range []string{"/dev/fd/", "/proc/self/fd/"} {
		if err := WriteOutput(fmt.Sprint(directory, stream.Fd()), []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(stream.Name()); string(got) != "xx" {
		t.Errorf("the stream's file contains %q", got)
	}
}
