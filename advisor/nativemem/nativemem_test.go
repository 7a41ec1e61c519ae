package nativemem

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/flagdb/units"
)

// parseShortMaps parses lines of the form "start-end permissions [name]".
func parseShortMaps(lines ...string) []Mapping {
	var maps strings.Builder
	for _, line := range lines {
		fields := append(strings.SplitN(line, " ", 3), "")
		maps.WriteString(fields[0] + " " + fields[1] + " 00000000 00:00 0      " + fields[2] + "\n")
	}
	return ParseMappings(strings.NewReader(maps.String()))
}

func TestFindHeap(t *testing.T) {
	for name, test := range map[string]struct {
		maps               []string
		maxSize, committed units.Bytes
		start              uint64
	}{
		"merged with class space on JDK 8": {
			[]string{"f8000000-100080000 rw-p", "100080000-140000000 ---p"}, 128 * units.MB, 128 * units.MB, 0xf8000000,
		},
		"as large as a lower class space": {
			[]string{"45000000-45050000 rw-p", "45050000-85000000 ---p", "c0000000-c1000000 rw-p", "c1000000-100000000 ---p"},
			units.GB, 16 * units.MB, 0xc0000000,
		},
		"as large as a malloc arena": {
			[]string{"fc000000-fc800000 rw-p", "fc800000-fff00000 ---p", "fff00000-100000000 rw-p /jdk/classes.jsa", "7f0000000000-7f0000900000 rw-p", "7f0000900000-7f0004000000 ---p"},
			64 * units.MB, 9 * units.MB, 0xfc000000,
		},
		"uncompressed, with class space at a low address": {
			[]string{"84001000-84d8d000 rw-p /jdk/classes.jsa", "84d8d000-c5000000 ---p", "7f0004000000-7f0004c00000 rw-p", "7f0004c00000-7f001c000000 ---p"},
			384 * units.MB, 12 * units.MB, 0x7f0004000000,
		},
		"uncompressed, merged with the next mapping": {
			[]string{"7f0000000000-7f0000021000 rw-p", "7f0000021000-7f0004000000 ---p", "7f0004000000-7f0008100000 rw-p"},
			64 * units.MB, 64 * units.MB, 0x7f0004000000,
		},
		"uncompressed, between malloc arenas": {
			[]string{"7f0000000000-7f0000021000 rw-p", "7f0000021000-7f0004000000 ---p", "7f0004000000-7f0044000000 rw-p", "7f0044000000-7f1004000000 ---p", "7f1004000000-7f1004021000 rw-p"},
			64 * units.GB, units.GB, 0x7f0004000000,
		},
	} {
		if heap, found := FindHeap(parseShortMaps(test.maps...), test.maxSize, test.committed, test.start < 1<<35); !found || heap.Start != test.start || heap.Size() != test.maxSize {
			t.Errorf("%s: got %x, want a start of %x", name, heap, test.start)
		}
	}
	if heap, found := FindHeap(parseShortMaps("f8000000-100000000 rw-p", "7f0000000000-7f0040000000 rw-p /data/index"), units.GB, units.GB, true); found {
		t.Errorf("found %x although no anonymous range is large enough", heap)
	}
}

func TestMeasureMappings(t *testing.T) {
	mappings := parseShortMaps(
		"84001000-84401000 rw-p /opt/my jdk/classes.jsa (deleted)",
		"85000000-85010000 rw-p", "85010000-85040000 ---p", "85040000-85050000 rw-p", // class space
		"f8000000-f9000000 rw-p", "f9000000-fff00000 ---p", "fff00000-100000000 rw-p /jdk/classes.jsa",
		"7f0000000000-7f0000021000 rw-p", "7f0000021000-7f0004000000 ---p", // a malloc arena
		"7f0004000000-7f0004004000 ---p", "7f0004004000-7f0004100000 rw-p",
		"7f0004100000-7f0004104000 ---p", "7f0004104000-7f0008000000 rw-p", // a stack that is merged with a buffer
		"7f0010000000-7f0010300000 rwxp", "7f0010300000-7f0018000000 ---p", "not a mapping",
		"7f0020000000-7f0020100000 rw-p /jdk/libjvm.so",
	)
	got := MeasureMappings(mappings, Range{0xf8000000, 0x100000000}, Range.Size)
	want := Breakdown{Heap: 17 * units.MB, Metaspace: 4 * units.MB, CodeCache: 3 * units.MB, ThreadStacks: 2 * 1008 * units.KB}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if size := MeasureCommittedCode(mappings); size != 3*units.MB || HasStarted(mappings) {
		t.Errorf("committed code is %s, want 3 MB; or two stacks count as a started JVM", size)
	}
}

func TestSnapshotGrowth(t *testing.T) {
	var usage Usage
	if usage.Snapshot() != nil {
		t.Error("an empty Usage has a snapshot")
	}
	for uptime := range units.Bytes(101) {
		usage.Add(Sample{Uptime: units.Seconds(uptime), Heap: min(uptime, 40) * 10 * units.MB, Malloc: uptime * units.MB, Kernel: uptime * 10 * units.KB})
	}
	snapshot := usage.Snapshot()
	if diff := cmp.Diff([]Growth{{Malloc, 50 * units.MB, 1 << 20}}, snapshot.Growth); diff != "" {
		t.Error(diff)
	}
	if snapshot.Peak.Uptime != 100 || snapshot.PeakNonHeap != 100*units.MB+1000*units.KB {
		t.Errorf("the peak is at %s, with %s of non-heap memory", snapshot.Peak.Uptime, snapshot.PeakNonHeap)
	}
}

func TestParseDirectBuffers(t *testing.T) {
	const summary = "Total: reserved=1500724KB, committed=191032KB\n-    Internal (reserved=558KB, committed=512KB)\n-    Other (reserved=30720KB, committed=30720KB)\n"
	for major, want := range map[int]units.Bytes{8: 512 * units.KB, 11: 30 * units.MB} {
		if size, isMeasured := ParseDirectBuffers(strings.NewReader(summary), major); size != want || !isMeasured {
			t.Errorf("on JDK %d: got %s, %t; want %s", major, size, isMeasured, want)
		}
	}
	if _, isMeasured := ParseDirectBuffers(strings.NewReader("Native memory tracking is not enabled\n"), 21); isMeasured {
		t.Error("direct buffers count as measured without tracking")
	}
}
