package remediation

import (
	"testing"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
	"jvet/rules/internal/window"
)

// newTester returns a tester for a rule that always reports the result of remediate, in a container of 64 GB.
func newTester(t *testing.T, collector jvm.Collector, remediate func(*window.Window) Remediation) ruletest.Tester {
	rule := advisor.Rule{Check: window.CheckWholeRun(func(w *window.Window) *advisor.Finding { return remediate(w).Warn("stub", "Stub.") })}
	return ruletest.NewTester(t, rule, 21, collector, func(f *ruletest.Fixture) {
		f.Target.Machine.HostMemory, f.Target.Machine.MemoryLimit = units.TB, 64*units.GB
	})
}

func TestGrowHeap(t *testing.T) {
	r := newTester(t, jvm.G1, GrowHeap)
	r.Assert("container, from the heap", "-Xms8g -Xmx8g", func(*ruletest.Fixture) {})
	r.Assert("container, from the live set", "-Xms12g -Xmx12g", func(f *ruletest.Fixture) { f.GC.LiveSet = ruletest.MB(1536) })
	r.Assert("host, from the heap", `add\[-Xmx4g`, func(f *ruletest.Fixture) { f.Target.Machine.MemoryLimit = 0 })
	r.Assert("host, from the live set", `add\[-Xmx4608m`, func(f *ruletest.Fixture) { f.Target.Machine.MemoryLimit, f.GC.LiveSet = 0, ruletest.MB(1536) })
	r.Assert("compressed oops kept", "-Xmx31g", func(f *ruletest.Fixture) { f.SetHeap(10 << 10) })
	newTester(t, jvm.Shenandoah, GrowHeap).Assert("concurrent collector", "-Xmx12g", func(*ruletest.Fixture) {})

	r.AssertBoundary("memory limit", 2700, 2550, "-Xmx", func(f *ruletest.Fixture, x float64) { f.Target.Machine.MemoryLimit = ruletest.MB(x) })
	r.Assert("required heap, from the heap", "a heap of 3 GB, with", func(f *ruletest.Fixture) { f.Target.Machine.MemoryLimit = ruletest.MB(2400) })
	r.Assert("required heap, from the live set", "a heap of 4 GB, with", func(f *ruletest.Fixture) {
		f.Target.Machine.MemoryLimit, f.GC.LiveSet = ruletest.MB(2400), ruletest.MB(2000)
	})
	r.AssertBoundary("live set in a heap of 2560 MB", 1720, 1700, "little headroom", func(f *ruletest.Fixture, x float64) {
		f.Target.Machine.MemoryLimit, f.GC.LiveSet = ruletest.MB(3000), ruletest.MB(x)
	})
}

func TestRaiseInitialHeap(t *testing.T) {
	r := newTester(t, jvm.G1, RaiseInitialHeap)
	r.AssertBoundary("initial heap", 1700, 1720, "-Xms2g", func(f *ruletest.Fixture, x float64) { f.GC.Heap.FirstCapacity = ruletest.MB(x) })
	for committed, expected := range map[float64]string{64: "-Xms256m", 512: "-Xms1g"} {
		r.Assert("host", expected, func(f *ruletest.Fixture) {
			f.Target.Machine.MemoryLimit, f.GC.Heap = 0, stats.Space{FirstCapacity: ruletest.MB(16), PeakCapacity: ruletest.MB(committed)}
		})
	}
}
