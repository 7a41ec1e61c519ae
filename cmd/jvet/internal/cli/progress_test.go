package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestReadProgress(t *testing.T) {
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	for _, silent := range []statusLine{{out: output}, {out: output, isTerminal: true, nextUpdate: time.Now().Add(time.Hour)}} {
		silent.showProgress(1<<20, 4<<20)
		silent.clear()
	}
	line := statusLine{out: output, isTerminal: true}
	for _, total := range []int64{4 << 20, 0} {
		line.nextUpdate = time.Time{}
		line.showProgress(1<<20, total)
	}
	line.clear()
	_ = output.Close()
	got, err := os.ReadFile(output.Name())
	if want := eraseLine + "jvet: [=====               ] read 1 MB of 4 MB (25%)" + eraseLine + "jvet: read 1 MB" + eraseLine; string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
