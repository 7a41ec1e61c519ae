package memory

import (
	"testing"

	"jvet/advisor/nativemem"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

// growRSS sets a run whose RSS grows by growthMB in its last four fifths, which last seconds.
func growRSS(f *ruletest.Fixture, seconds, growthMB float64) {
	f.SetElapsed(seconds / 0.8)
	f.SetRSS(ruletest.Linear(3400, 3400+growthMB/0.8))
}

func TestNativeMemoryGrowth(t *testing.T) {
	r := ruletest.NewTester(t, NativeMemoryGrowth(), 21, jvm.G1)
	r.AssertBoundary("growth", 130, 126, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growRSS(f, 3600, x) })
	r.AssertBoundary("duration in a running JVM", 61, 59, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growRSS(f, x, 400) })
	r.AssertBoundary("growth far from the limit", 1030, 1020, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growRSS(f, 120, x); f.Target.Machine.MemoryLimit = 0 })
	r.AssertBoundary("pause count", 9, 10, "unreachable direct buffers", func(f *ruletest.Fixture, x float64) { growRSS(f, 3600, 400); f.GC.PauseCount = int(x) })
}

func TestNativeMemoryGrowthWithBreakdown(t *testing.T) {
	r := ruletest.NewTester(t, NativeMemoryGrowth(), 21, jvm.G1)
	setGrowth := func(f *ruletest.Fixture, heap, malloc ruletest.Curve) {
		f.SetBreakdown(ruletest.Constant(50), func(progress float64) nativemem.Breakdown {
			return nativemem.Breakdown{Heap: ruletest.MB(heap(progress)), Malloc: ruletest.MB(malloc(progress))}
		})
	}
	r.AssertBoundary("slow growth", 42, 38, "^warning.*malloc.*JVET_DIAGNOSE=1", func(f *ruletest.Fixture, x float64) {
		setGrowth(f, ruletest.Constant(2000), ruletest.Linear(1000, 1000+x))
	})
	r.Assert("beyond the direct memory limit", "cannot explain", func(f *ruletest.Fixture) {
		f.AddOptions("-XX:MaxDirectMemorySize=64m")
		setGrowth(f, ruletest.Constant(1200), ruletest.Linear(100, 900))
	})
	r.Assert("collector's tables", ruletest.NoFinding, func(f *ruletest.Fixture) { setGrowth(f, ruletest.Linear(0, 3000), ruletest.Linear(100, 250)) })
	r.Assert("shared memory", "tmpfs", func(f *ruletest.Fixture) {
		f.SetBreakdown(ruletest.Constant(50), func(progress float64) nativemem.Breakdown {
			return nativemem.Breakdown{SharedMemory: ruletest.MB(900 * progress)}
		})
	})
}
