//go:build unix

package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"jvet/testdata/jdks"
)

func TestRepairInterruption(t *testing.T) {
	const fileCount, original = 300, "java -XX:MaxPermSize=1m Main\n"
	files := map[string]string{}
	for i := range fileCount {
		files[fmt.Sprintf("%03d.sh", i)] = original
	}
	// The scan blocks on a FIFO that nothing writes to, so it cannot finish before the signal.
	directory, fifo := writeFiles(t, files), filepath.Join(t.TempDir(), "blocked.sh")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, jdks.BuildJvet(t), "check", "--jdk", "21", "--fix", directory, fifo)
	if command.Stderr = &stderr; command.Start() != nil {
		t.Fatal("jvet did not start")
	}
	for jdks.ReadText(t, directory, "010.sh") == original && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	_ = command.Process.Signal(syscall.SIGTERM)
	if _ = command.Wait(); command.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) {
		t.Fatalf("%v: %s", command.ProcessState, &stderr)
	}
	if entries, _ := os.ReadDir(directory); len(entries) != fileCount {
		t.Errorf("%d files remain, expected %d", len(entries), fileCount)
	}
	for name := range files {
		if isChanged, isListed := jdks.ReadText(t, directory, name) != original, strings.Contains(stderr.String(), name); isChanged != isListed {
			t.Errorf("%s: changed = %t, listed = %t", name, isChanged, isListed)
		}
	}
}
