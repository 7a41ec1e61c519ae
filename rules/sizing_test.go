package rules

import (
	"slices"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/nativemem"
	"jvet/advisor/sizing"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/rules/internal/ruletest"
)

// The options of each sizing must select its heap and collector under its limit, and pass the preflight.
func TestSizingOfRecordedScenarios(t *testing.T) {
	for _, s := range loadScenarios(t) {
		facts := s.replay(t)
		advice := advisor.Advise(facts, All())
		r := advice.Sizing
		if r != nil && (facts.Run.Failed() || strings.Contains(s.Name, "leak")) && r.Saved > 0 {
			t.Errorf("%s: the limit is lowered to %s", s.Name, r.MemoryLimit)
		}
		if facts.Run.OOMKilled && (r == nil || !strings.Contains(advice.Findings[0].Detail.String(), "lower bound")) {
			t.Errorf("%s: the first finding names no lower bound", s.Name)
		}
		assertSingleLimit(t, s.Name, advice)
		if r == nil || r.Heap == 0 {
			continue
		}
		if direct := advisor.NewFacts(advisor.Input{Target: facts.Target, CommandLine: cmdline.CommandLine{Options: jvm.NewOptions(r.Options...)}}).
			Outcome.Setting("MaxDirectMemorySize"); direct.Explicit() && r.Heap+direct.Bytes() > r.MemoryLimit {
			t.Errorf("%s: %v exceed the limit of %s", s.Name, r.Options, r.MemoryLimit)
		}
		target := facts.Target
		target.Machine.MemoryLimit = r.MemoryLimit
		next := advisor.NewFacts(advisor.Input{Target: target, CommandLine: cmdline.CommandLine{Options: r.Patch.Apply(s.parseOptions())}})
		if warnings := listWarningRuleIDs(advisor.Advise(next, All())); next.Collector != r.Collector || next.MaxHeap.RatioTo(r.Heap) > 1.03 || next.MaxHeap < r.Heap || warnings != nil {
			t.Errorf("%s: %+v gives %s, a heap of %s and the warnings %v", s.Name, *r, next.Collector, next.MaxHeap, warnings)
		}
	}
}

// assertSingleLimit checks that no finding asks for another memory limit than the sizing's, and returns the number that ask for one.
func assertSingleLimit(t *testing.T, name string, advice advisor.Advice) (count int) {
	t.Helper()
	for _, finding := range advice.Findings {
		if limit := max(finding.Detail.FindBytes("required_memory"), finding.Detail.FindBytes("min_safe_memory")); limit > 0 && advice.Sizing != nil && advice.Sizing.Basis != sizing.Growing {
			if count++; limit != advice.Sizing.MemoryLimit {
				t.Errorf("%s: %s asks for %s, and the %s sizing for %s", name, finding.Rule, limit, advice.Sizing.Basis, advice.Sizing.MemoryLimit)
			}
		}
	}
	return count
}

func TestSingleLimitInSmallContainer(t *testing.T) {
	count := 0
	for _, s := range loadScenarios(t) {
		input := s.replay(t).Input
		if input.Run == nil {
			continue
		}
		input.Target.Machine.MemoryLimit = sizing.RoundUp(input.Run.PeakRSS)
		count += assertSingleLimit(t, s.Name, advisor.Advise(advisor.NewFacts(input), All()))
	}
	if count < 5 {
		t.Errorf("only %d findings ask for a limit", count)
	}
}

func TestSizingPatchWithLearnedOptions(t *testing.T) {
	f := ruletest.NewService(21, jvm.G1)
	f.Applied = jvm.Patch{Remove: []string{"-Xmx300m"}, Add: []string{"-XX:+UseG1GC", "-Xmx2g"}}
	fix := advisor.Advise(f.Facts(), All()).Sizing.Patch
	if !slices.Contains(fix.Remove, "-Xmx300m") || slices.Contains(fix.Remove, "-Xmx2g") || !slices.Contains(fix.Add, "-XX:+UseG1GC") {
		t.Errorf("got %+v", fix)
	}
}

// Each run would otherwise ask for a larger heap than the last.
func TestSizingWithUnderusedG1Heap(t *testing.T) {
	for peak, expectsGrowth := range map[units.Bytes]bool{900 * units.MB: false, 1800 * units.MB: true} {
		f := ruletest.NewService(21, jvm.G1)
		f.GC.PauseTotal, f.GC.Heap.Peak = f.GC.Elapsed*0.3, peak
		f.GC.Heap.FirstCapacity, f.GC.Heap.PeakCapacity = 2*units.GB, 2*units.GB
		advice := advisor.Advise(f.Facts(), All())
		if (advice.Sizing.Heap > 2*units.GB) != expectsGrowth || advice.Patch.IsZero() == expectsGrowth {
			t.Errorf("peak of %s: got a heap of %s and the patch %+v", peak, advice.Sizing.Heap, advice.Patch)
		}
	}
}

func TestSizingRemovesYoungLimitOfCMS(t *testing.T) {
	for _, hasOverhead := range []bool{true, false} {
		f := ruletest.NewService(8, jvm.CMS)
		if hasOverhead {
			f.AddYoungGCs(36000, 0.3)
		}
		if r := advisor.Advise(f.Facts(), All()).Sizing; slices.Contains(r.Patch.Add, "-XX:NewRatio=2") != hasOverhead {
			t.Errorf("hasOverhead=%t: got the patch %+v", hasOverhead, r.Patch)
		}
	}
}

func TestSizingWithBiasedLocking(t *testing.T) {
	computeLimit := func(major int, spike units.Bytes, options ...string) units.Bytes {
		f := ruletest.NewService(major, jvm.G1)
		f.AddOptions(options...)
		f.SetBreakdown(ruletest.Constant(300), func(float64) nativemem.Breakdown {
			return nativemem.Breakdown{Heap: 1200 * units.MB, ThreadStacks: 30 * units.MB, Malloc: 40 * units.MB}
		})
		f.Run.Memory[1].CgroupUsage += spike
		return advisor.Advise(f.Facts(), All()).Sizing.MemoryLimit
	}
	biased, unbiased := computeLimit(11, 0), computeLimit(11, 0, "-XX:-UseBiasedLocking")
	if withSpike := computeLimit(11, 200*units.MB); biased != withSpike || biased < unbiased+250*units.MB || computeLimit(17, 0) != unbiased {
		t.Errorf("got %s, %s with a revocation, and %s without biased locking", biased, withSpike, unbiased)
	}
}

// With a fixed heap, the young generation would start at its maximum, and more buffers would accumulate.
func TestSizingKeepsYoungGenerationForDirectBuffers(t *testing.T) {
	for _, s := range loadScenarios(t) {
		if s.Name != "ok-direct" && s.Name != "ok-service-serial" {
			continue
		}
		facts := s.replay(t)
		facts.Run.Elapsed = max(facts.Run.Elapsed, sizing.MinElapsed)
		r := advisor.Advise(facts, All()).Sizing
		if hasYoung := strings.Contains(strings.Join(r.Patch.Add, " "), "-Xmn"); r.Saved == 0 || hasYoung != (s.Name == "ok-direct") {
			t.Errorf("%s: got %+v", s.Name, r)
		}
	}
}

func TestSizingOptions(t *testing.T) {
	for _, c := range []struct {
		name             string
		mutate           func(*ruletest.Fixture)
		added, removed   string
		expectedNotAdded string
	}{
		{"default collector", func(f *ruletest.Fixture) { f.CommandLine.Options = f.CommandLine.Options[1:] }, "-XX:+UseG1GC", "-Xmx2g", "ActiveProcessorCount"},
		{"young generation", func(f *ruletest.Fixture) { f.AddOptions("-Xmn256m") }, "-Xmx608m", "-Xmn256m", "-Xmn"},
		{"region size", func(f *ruletest.Fixture) { f.AddOptions("-XX:G1HeapRegionSize=32m") }, "-Xmx608m", "-XX:G1HeapRegionSize=32m", "Region"},
		{"CPU count from shares", func(f *ruletest.Fixture) {
			f.Target = hotspot.Target{VM: flagdb.HotSpot, Release: flagdb.NewestUpdate(8), Machine: f.Target.Machine}
			f.Target.Machine.CPUQuota = 0
		}, "-XX:ActiveProcessorCount=16", "-Xmx2g", "MaxDirectMemorySize"},
		{"direct buffers", func(f *ruletest.Fixture) { f.SetRSS(ruletest.Constant(2200)) }, "-XX:MaxDirectMemorySize=1088m", "-Xmx2g", "ActiveProcessorCount"},
	} {
		f := ruletest.NewService(21, jvm.G1)
		f.Run.CPU = 5 * units.Hour
		c.mutate(f)
		r := advisor.Advise(f.Facts(), All()).Sizing
		if r == nil || r.Basis != sizing.Measured || !slices.Contains(r.Patch.Add, c.added) || !slices.Contains(r.Patch.Remove, c.removed) ||
			strings.Contains(strings.Join(r.Patch.Add, " "), c.expectedNotAdded) {
			t.Errorf("%s: got %+v", c.name, r)
		}
	}
}

func TestSizingOfShortLaunch(t *testing.T) {
	f := ruletest.NewService(21, jvm.G1)
	f.SetElapsed(1)
	if r := advisor.Advise(f.Facts(), All()).Sizing; r != nil {
		t.Errorf("got %+v", r)
	}
}

// A spike between two breakdowns shows only in the total.
func TestSizingWithNonHeapSpike(t *testing.T) {
	f := ruletest.NewService(21, jvm.Serial)
	f.Run.NativeMemory = &nativemem.Usage{PeakNonHeap: 100 * units.MB, Peak: nativemem.Sample{Heap: 1200 * units.MB}}
	f.Run.Memory[1].CgroupUsage = 1700 * units.MB
	if r := advisor.Advise(f.Facts(), All()).Sizing; r.NonHeap < 500*units.MB {
		t.Errorf("got %+v", r)
	}
}
