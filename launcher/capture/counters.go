package capture

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"jvet/flagdb/units"
	"jvet/launcher/attach"
)

// Counters reads the performance counters in HotSpot's hsperfdata file, as jstat does.
type Counters struct {
	pid        int
	launchTime time.Time
	file       *os.File // stays open, because the JVM deletes it on exit
	data       []byte
}

// CollectorCounters contains the totals of the young or the old collector.
type CollectorCounters struct {
	Count       int
	Total, Last units.Seconds
	LastEnd     units.Seconds
}

// CounterSnapshot contains the counter values from one read.
type CounterSnapshot struct {
	HasCollectors             bool // ZGC without generations counts no collections
	Young, Old                CollectorCounters
	Cause                     string // of the last collection
	OldUsed                   units.Bytes
	OldCapacity, HeapCapacity units.Bytes
	MaxHeap                   units.Bytes
	Metaspace                 units.Bytes // committed
	LoadedClassCount          int         // since the start, including those from an archive
	ClassLoadTime             units.Seconds
}

// NewCounters returns a reader for the JVM with the given pid. It ignores a file that is older than launchTime.
func NewCounters(pid int, launchTime time.Time) *Counters {
	return &Counters{pid: pid, launchTime: launchTime}
}

// Read returns the current counters, or false if they are not available yet.
func (c *Counters) Read() (CounterSnapshot, bool) {
	if c.file == nil && !c.openPerfData() {
		return CounterSnapshot{}, false
	}
	n, _ := c.file.ReadAt(c.data, 0)
	return parseSnapshot(c.data[:n])
}

func (c *Counters) openPerfData() bool {
	directories, _ := filepath.Glob(filepath.Join(attach.TempDir(), "hsperfdata_*"))
	for _, directory := range directories {
		if !isOwnedBy(directory, os.Geteuid()) {
			continue
		}
		file, info, err := openRegularFile(filepath.Join(directory, strconv.Itoa(c.pid)))
		if err != nil {
			continue
		}
		if info.Size() > 0 && !info.ModTime().Before(c.launchTime) {
			c.file, c.data = file, make([]byte, min(info.Size(), 2<<20)) // the maximum of PerfDataMemorySize
			return true
		}
		_ = file.Close()
	}
	return false
}

// Close closes the file.
func (c *Counters) Close() { _ = c.file.Close() }

func parseSnapshot(data []byte) (CounterSnapshot, bool) {
	values := parsePerfEntries(data)
	readInteger := func(name string) int64 {
		if value := values[name]; len(value) >= 8 {
			return int64(binary.NativeEndian.Uint64(value))
		}
		return 0
	}
	frequency := units.Seconds(readInteger("sun.os.hrt.frequency"))
	if frequency <= 0 || values["sun.gc.generation.1.capacity"] == nil {
		return CounterSnapshot{}, false
	}
	readCollector := func(prefix string) CollectorCounters {
		seconds := func(name string) units.Seconds { return units.Seconds(readInteger(prefix+name)) / frequency }
		return CollectorCounters{
			Count: int(readInteger(prefix + "invocations")), Total: seconds("time"),
			Last: max(0, seconds("lastExitTime")-seconds("lastEntryTime")), LastEnd: seconds("lastExitTime"),
		}
	}
	cause, _, _ := strings.Cut(string(values["sun.gc.lastCause"]), "\x00")
	maxHeap := readInteger("sun.gc.generation.1.maxCapacity")
	if readInteger("sun.gc.generation.0.spaces") == 3 && !bytes.HasPrefix(values["sun.gc.policy.name"], []byte("GarbageFirst")) {
		// Eden and two survivor spaces are a separate range. With regions, each generation may use the whole heap.
		maxHeap += readInteger("sun.gc.generation.0.maxCapacity")
	}
	const padding = 1<<12 - 1 // G1 adds a few bytes
	return CounterSnapshot{
		HasCollectors: values["sun.gc.collector.0.invocations"] != nil, MaxHeap: units.Bytes(maxHeap &^ padding),
		Young: readCollector("sun.gc.collector.0."), Old: readCollector("sun.gc.collector.1."), Cause: cause,
		OldUsed:      units.Bytes(readInteger("sun.gc.generation.1.space.0.used")),
		OldCapacity:  units.Bytes(readInteger("sun.gc.generation.1.capacity")),
		HeapCapacity: units.Bytes(readInteger("sun.gc.generation.0.capacity") + readInteger("sun.gc.generation.1.capacity")),
		// The JVM updates the capacity only after a collection, and the sizes of classes immediately.
		Metaspace: units.Bytes(max(readInteger("sun.gc.metaspace.capacity"),
			readInteger("sun.cls.loadedBytes")-readInteger("sun.cls.unloadedBytes"))),
		LoadedClassCount: int(readInteger("java.cls.loadedClasses") + readInteger("java.cls.sharedLoadedClasses")),
		ClassLoadTime:    units.Seconds(readInteger("sun.cls.time")) / frequency,
	}, true
}

// parsePerfEntries returns the raw values of the GC, class and clock counters by name. The file is a prologue followed by
// entries; each entry starts with its length and contains the offsets of its name and value.
func parsePerfEntries(data []byte) map[string][]byte {
	const (
		magic, firstEntryField, prologueSize   = "\xca\xfe\xc0\xc0", 24, 32
		nameField, valueField, entryHeaderSize = 4, 16, 20
	)
	if len(data) < prologueSize || string(data[:len(magic)]) != magic {
		return nil
	}
	readOffset := func(data []byte, fieldOffset int) int {
		return int(min(binary.NativeEndian.Uint32(data[fieldOffset:]), uint32(len(data))))
	}
	values := map[string][]byte{}
	for rest := data[readOffset(data, firstEntryField):]; len(rest) >= entryHeaderSize && readOffset(rest, 0) >= entryHeaderSize; rest = rest[readOffset(rest, 0):] {
		entry := rest[:readOffset(rest, 0)]
		name, _, _ := bytes.Cut(entry[readOffset(entry, nameField):], []byte{0})
		if bytes.HasPrefix(name, []byte("sun.gc.")) || bytes.HasPrefix(name, []byte("sun.os.")) || bytes.Contains(name, []byte(".cls.")) {
			values[string(name)] = entry[readOffset(entry, valueField):]
		}
	}
	return values
}
