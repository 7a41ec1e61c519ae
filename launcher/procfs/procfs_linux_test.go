package procfs

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"jvet/flagdb/units"
)

func TestMeasureAnonymous(t *testing.T) {
	const size = 24 << 20 // several reads
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(memory) }()
	_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE)
	for offset := 0; offset < size; offset += 3 * os.Getpagesize() {
		memory[offset] = 1
	}
	space, err := OpenAddressSpace(os.Getpid())
	if err != nil {
		t.Skip(err)
	}
	defer space.Close()
	start := uint64(uintptr(unsafe.Pointer(&memory[0])))
	if got := space.MeasureAnonymous(start, start+size); got != 8*units.MB {
		t.Errorf("got %s, want 8 MB", got)
	}
}

func TestSampleThreadNames(t *testing.T) {
	if names := SampleThreadNames(os.Getpid(), 2); len(names) != 2 || names[0] != "procfs.test" {
		t.Errorf("got %q, want the program's name twice", names)
	}
}
