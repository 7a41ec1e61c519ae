package monitor

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jvet/advisor"
	"jvet/flagdb/units"
)

func TestLogLinesInAnyChunks(t *testing.T) {
	log := "[0.5s][info][gc] " + strings.Repeat("x", 2*maxLineLength) + "\n" +
		"[5,504s][warning][codecache] CodeCache is full. Compiler has been disabled.\n" +
		"[6.000s][warning][os,thread] Failed to start thread - pthread_create failed (EAGAIN)\n" +
		"[7.000s] Exception <a 'java/lang/OutOfMemoryError'{0xfe77}> (0xfe77)\n" +
		"[7.000s] Exception <a 'java/lang/OutOfMemoryError'{0xfe77}: Java heap space>\n" +
		"[8.000s] Exception <a 'java/io/IOException'{0xfe77}: [1s] Exception <a 'java/lang/OutOfMemoryError'{0x1}: Metaspace>>\n" +
		"[9.000s] Exception <a 'java/lang/OutOfMemoryError'{0xfe77}: Java heap space>\n"
	want := advisor.Run{
		CodeCache: advisor.CodeCache{FullAt: 5.504}, Threads: advisor.Threads{StartFailureCount: 1},
		OOMErrors: []advisor.OOMError{{Kind: advisor.HeapOOM, First: 7, Last: 9}},
	}
	for _, chunkSize := range []int{1, 7, 100, len(log)} {
		m := Monitor{diagnoser: &diagnoser{}}
		for _, filter := range []*lineFilter{{marker: warningMarker, handleLine: m.recordWarning}, {marker: oomMarker, handleLine: m.recordException}} {
			for chunk := range slices.Chunk([]byte(log), chunkSize) {
				_, _ = filter.Write(chunk)
			}
		}
		if diff := cmp.Diff(want, m.run); diff != "" || !m.hasIncident {
			t.Errorf("in chunks of %d: %s", chunkSize, diff)
		}
	}
}

func TestFindCommonName(t *testing.T) {
	for names, want := range map[string]string{
		"java,Timer-1,Timer-22": "Timer-*", "java,java,pool-1-thread-1,pool-12-thread-,pool-123-thread": "pool-*-thread-*",
		"worker,worker,C2 CompilerThre": "worker", "Thread-1,Thread-2,Thread-3,Thread-pool": "Thread-*", "1,worker,worker": "worker",
	} {
		if got, _ := findCommonName(strings.Split(names, ",")); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

func TestHistogramComparison(t *testing.T) {
	const maxHeap = 100 * units.MB
	first := parseHistogram(strings.NewReader(` num #instances #bytes class name (module)
   1:  10  20971520  [B (java.base@21)
   2:   3   9437184  [Ljdk.internal.vm.FillerElement; (java.base@21)
   3: 100  10485760  a.Session
Total 113 40894464`))
	second := parseHistogram(strings.NewReader("1: 300 31457280 a.Session\n2: 9 19922944 [B\n3: 1 1048576 [[La.Session;\n"))
	first.uptime, second.uptime = time.Second, 3*time.Second
	var tracker histogramTracker
	var diagnosis advisor.Diagnosis
	if tracker.isDue(0, 24*units.MB, maxHeap) || !tracker.isDue(0, 25*units.MB, maxHeap) {
		t.Error("the first histogram is not due at 25%")
	}
	tracker.add(first, maxHeap, &diagnosis)
	if tracker.isDue(2*time.Second, 44*units.MB, maxHeap) || !tracker.isDue(2*time.Second, 45*units.MB, maxHeap) || diagnosis.Classes[0].Name != "byte[]" {
		t.Errorf("the second histogram is not due at 45%%, or the largest class is not byte[]: %+v", diagnosis)
	}
	tracker.add(second, maxHeap, &diagnosis)
	second.uptime = 4 * time.Second
	tracker.add(second, maxHeap, &diagnosis) // no growth
	want := advisor.Diagnosis{HistogramCount: 3, Interval: 2, Classes: []advisor.ClassUsage{
		{Name: "a.Session", InstanceCount: 300, Size: 30 * units.MB, Growth: 20 * units.MB}, {Name: "a.Session[][]", InstanceCount: 1, Size: units.MB, Growth: units.MB},
	}}
	if diff := cmp.Diff(want, diagnosis); diff != "" {
		t.Error(diff)
	}
	if tracker.isDue(63*time.Second, maxHeap, maxHeap) || !tracker.isDue(64*time.Second, maxHeap, maxHeap) {
		t.Error("a histogram without growth does not delay the next by a minute")
	}
}
