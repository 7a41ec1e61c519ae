//go:build amd64 || arm64

package launcher

import (
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ReleaseMappedPages unmaps the pages of jvet's own binary, so that only those that it still uses are faulted in again.
func ReleaseMappedPages() { releaseSegments(getStripedSegments()) }

// ReleaseStartupPages keeps the code of the launch and that of the rules from both counting toward peak RSS.
// Unlike ReleaseMappedPages it does not split the mappings, which would slow down a short run.
func ReleaseStartupPages() { releaseSegments(findCleanSegments()) }

func releaseSegments(segments [][2]uintptr) {
	for _, segment := range segments {
		callMadvise(segment[0], segment[1]-segment[0], unix.MADV_DONTNEED)
	}
}

// getStripedSegments splits the binary's read-only mappings into small ones, and returns the original ranges.
// On a page fault the kernel maps up to 2 MB of adjacent pages (fault-around), which soon makes most of the binary resident,
// but it stops at the end of a mapping. MADV_DONTDUMP on alternate stripes splits a mapping and has no other effect here.
var getStripedSegments = sync.OnceValue(func() [][2]uintptr {
	segments, stripe := findCleanSegments(), uintptr(max(16<<10, os.Getpagesize()))
	for _, segment := range segments {
		for address := segment[0]; address+stripe < segment[1]; address += 2 * stripe {
			callMadvise(address, stripe, unix.MADV_DONTDUMP)
		}
	}
	return segments
})

func callMadvise(start, length, advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, length, advice)
}

// programHeader is ELF's Elf64_Phdr.
type programHeader struct {
	kind, flags               uint32
	_, address, _, size, _, _ uintptr
}

// findCleanSegments returns the page range of each read-only segment of the binary, from the program headers that the
// kernel has mapped. Reading /proc/self/smaps instead would add a millisecond to every launch.
func findCleanSegments() (segments [][2]uintptr) {
	const (
		headerAddressKey, headerCountKey = 3, 5 // AT_PHDR, AT_PHNUM
		loadKind, headerKind             = 1, 6 // PT_LOAD, PT_PHDR
		writableFlag                     = 2    // PF_W
	)
	var address, count, loadBias uintptr
	vector, _ := unix.Auxv()
	for _, entry := range vector {
		switch entry[0] {
		case headerAddressKey:
			address = entry[1]
		case headerCountKey:
			count = entry[1]
		}
	}
	for _, header := range unsafe.Slice((*programHeader)(unsafe.Add(nil, address)), count) {
		if header.kind == headerKind { // ELF requires it to precede the loadable segments
			loadBias = address - header.address
		} else if start := loadBias + header.address; header.kind == loadKind && header.flags&writableFlag == 0 {
			segments = append(segments, [2]uintptr{start &^ uintptr(os.Getpagesize()-1), start + header.size})
		}
	}
	return segments
}
