package procfs

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"jvet/flagdb/units"
)

func getPath(pid int, name string) string { return filepath.Join("/proc", strconv.Itoa(pid), name) }

// AddressSpace reads the mappings and the page table of a process.
//
// It does not use /proc/PID/smaps, which holds the process's mmap lock while it walks a whole heap. pagemap releases the
// lock every 2 MB.
type AddressSpace struct {
	Maps    *os.File // /proc/PID/maps
	pageMap *os.File
	entries []byte
}

// OpenAddressSpace fails outside Linux, in gVisor, and for a process with file capabilities.
func OpenAddressSpace(pid int) (*AddressSpace, error) {
	maps, mapsErr := os.Open(getPath(pid, "maps"))
	pageMap, pageMapErr := os.Open(getPath(pid, "pagemap"))
	space := &AddressSpace{maps, pageMap, make([]byte, 16<<10)}
	if err := errors.Join(mapsErr, pageMapErr); err != nil {
		space.Close()
		return nil, err
	}
	return space, nil
}

// Close closes the files.
func (a *AddressSpace) Close() { _, _ = a.Maps.Close(), a.pageMap.Close() }

// MeasureAnonymous returns the size of the resident anonymous pages between the addresses start and end.
func (a *AddressSpace) MeasureAnonymous(start, end uint64) units.Bytes {
	const entrySize, presentBit, fileOrSharedBit = 8, 1 << 63, 1 << 61 // see proc_pid_pagemap(5)
	pageSize, pageCount := uint64(os.Getpagesize()), uint64(0)
	for offset, limit := start/pageSize*entrySize, end/pageSize*entrySize; offset < limit; offset += uint64(len(a.entries)) {
		entries := a.entries[:min(uint64(len(a.entries)), limit-offset)]
		if _, err := a.pageMap.ReadAt(entries, int64(offset)); err != nil {
			break
		}
		for ; len(entries) > 0; entries = entries[entrySize:] {
			if binary.NativeEndian.Uint64(entries)&(presentBit|fileOrSharedBit) == presentBit {
				pageCount++
			}
		}
	}
	return units.Bytes(pageCount * pageSize)
}
