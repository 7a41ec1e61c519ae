//go:build amd64 || arm64

package launcher

import (
	"os"
	"testing"

	"jvet/flagdb/units"
	"jvet/launcher/procfs"
)

func readMappedFileRSS() units.Bytes {
	usage := procfs.ReadUsage(os.Getpid())
	return usage.RSS - usage.AnonymousRSS
}

func TestReleaseMappedPages(t *testing.T) {
	before := readMappedFileRSS()
	ReleaseMappedPages()
	if after := readMappedFileRSS(); after > before*3/4 {
		t.Errorf("file-backed RSS went from %s to %s, expected a reduction of at least 25%%", before, after)
	}
}
