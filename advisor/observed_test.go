package advisor

import (
	"regexp"
	"strings"
	"testing"

	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// newRunInput returns a busy run of 10 minutes in a container of 4 GB, with a heap of 2 GB and a live set of liveMB.
func newRunInput(options string, liveMB units.Bytes) Input {
	input := newContainerFacts(8, 4*units.GB, 4, "-Xmx2g "+options).Input
	input.Run = &Run{Elapsed: 600, PeakRSS: 1400 * units.MB}
	input.GC = &stats.Summary{
		Elapsed: 600, Allocated: units.TB, LiveSet: liveMB * units.MB,
		Heap: stats.Space{Peak: 200 * units.MB, PeakCapacity: 2 * units.GB}, Metaspace: stats.Space{Peak: 80 * units.MB},
	}
	return input
}

func TestMinSafeHeap(t *testing.T) {
	fail := func(in *Input, elapsed units.Seconds) { in.Run.ExitCode, in.Run.Elapsed = new(1), elapsed }
	setTimeline := func(in *Input, sizesMB ...units.Bytes) {
		for _, size := range sizesMB {
			in.GC.Timeline = append(in.GC.Timeline, stats.Bucket{End: 600, MinHeapAfterGC: size * units.MB})
		}
	}
	for _, c := range []struct {
		name       string
		mutate     func(*Input)
		expectedMB units.Bytes
	}{
		{"small live set", func(*Input) {}, 64},
		{"small container", func(in *Input) { in.Target.Machine.MemoryLimit = 120 * units.MB }, 40},
		{"early peak", func(in *Input) { in.GC.AfterFull.PeakHeap = 400 * units.MB }, 448},
		{"fixed generations", func(in *Input) { in.GC.Collector, in.GC.LiveSet = jvm.Serial, 400*units.MB }, 672},
		{"cycle with 3 full GCs", func(in *Input) { in.GC.AfterFull.Count, in.GC.Live = 3, []stats.Sample{{Heap: 400 * units.MB}} }, 448},
		{"cycle with 4 full GCs", func(in *Input) { in.GC.AfterFull.Count, in.GC.Live = 4, []stats.Sample{{Heap: 400 * units.MB}} }, 64},
		{"early failure", func(in *Input) { fail(in, 239) }, 1024},
		{"late failure", func(in *Input) { fail(in, 240) }, 64},
		{"failure during growth", func(in *Input) { fail(in, 600); setTimeline(in, 100, 91, 400) }, 448},
		{"failure with garbage", func(in *Input) { fail(in, 600); setTimeline(in, 100, 89, 400) }, 64},
		{"low allocation rate", func(in *Input) { in.GC.Allocated = 599 * units.MB }, 1024},
		{"sufficient allocation rate", func(in *Input) { in.GC.Allocated = 600 * units.MB }, 64},
		{"heap filled less than twice", func(in *Input) { in.GC.Allocated, in.GC.Heap.Peak = 999*units.MB, 500*units.MB }, 1024},
		{"heap filled twice", func(in *Input) { in.GC.Allocated, in.GC.Heap.Peak = 1000*units.MB, 500*units.MB }, 64},
		{"idle without a known limit", func(in *Input) { in.GC.Allocated, in.Target.Machine = 0, jvm.Machine{} }, 2048},
		{"preflight", func(in *Input) { in.GC, in.Run = nil, nil }, 0},
	} {
		input := newRunInput("-XX:+UseG1GC", 10)
		if c.mutate(&input); NewFacts(input).MinSafeHeap != c.expectedMB*units.MB {
			t.Errorf("%s: got %s, want %d MB", c.name, NewFacts(input).MinSafeHeap, c.expectedMB)
		}
	}
}

func TestPatchValidation(t *testing.T) {
	const cms, g1, threshold = "-XX:+UseConcMarkSweepGC", "-XX:+UseG1GC", "-XX:CMSInitiatingOccupancyFraction="
	for _, c := range []struct{ options, fix, pattern string }{
		{g1, "-Xmx896m", "^The patch lowers the maximum heap from 2 GB to 896 MB.$"},
		{g1, "-Xmx864m", "omits -Xmx864m: .* below 896 MB"},
		{g1, "-Xmn1160m", "^$"},
		{g1, "-Xmn1170m", "omits .* largest live set, 800 MB"},
		{cms + " -Xmn48m", threshold + "41", "^$"},
		{cms + " -Xmn48m", threshold + "39", "omits .* largest live set"},
		{cms + " -Xmn48m " + threshold + "60", "-Xmn800m", "omits .* largest live set"},
		{g1, "-XX:MaxMetaspaceSize=80m", "^$"},
		{g1, "-XX:MaxMetaspaceSize=79m", "omits .* already used 80 MB"},
		{g1, "-XX:MaxDirectMemorySize=2800m", "^$"},
		{g1, "-XX:MaxDirectMemorySize=3g", "omits .* does not fit in 4 GB"},
	} {
		facts := NewFacts(newRunInput(c.options, 800))
		advice := Advise(facts, []Rule{newStubRule("stub", Warning, facts.Editor.Set(c.fix))})
		if detail := advice.Findings[0].Detail.String(); !regexp.MustCompile(c.pattern).MatchString(detail) || advice.Patch.IsZero() != strings.Contains(detail, "omits") {
			t.Errorf("%+v: got %q and %+v", c, detail, advice.Patch)
		}
	}
}

func TestHostMarginKeepsCurrentHeap(t *testing.T) {
	input := newRunInput("-XX:+UseG1GC", 100)
	input.Target.Machine, input.Run = jvm.Machine{HostMemory: 2560 * units.MB}, nil
	facts := NewFacts(input)
	if added := Advise(facts, []Rule{newStubRule("stub", Warning, facts.Editor.Set("-Xmn600m"))}).Patch.Add; strings.Join(added, " ") != "-Xmn600m" {
		t.Errorf("the patch adds %v", added)
	}
}

func TestRankByCost(t *testing.T) {
	findings := []Finding{
		{Rule: "a", Severity: Error, Cost: 1}, {Rule: "b", Severity: Warning}, {Rule: "e", Severity: Warning, Cost: 2},
		{Rule: "d", Severity: Warning}, {Rule: "c", Severity: Warning, Cost: 3}, {Rule: "f", Severity: Info, Cost: 9},
	}
	rankByCost(findings)
	var order ruleid.ID
	for _, finding := range findings {
		order += finding.Rule
	}
	if order != "abcdef" {
		t.Errorf("the order is %s", order)
	}
}
