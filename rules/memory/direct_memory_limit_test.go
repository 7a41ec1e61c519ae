package memory

import (
	"testing"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/nativemem"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func fillDirectMemory(f *ruletest.Fixture) {
	f.AddOptions("-XX:MaxDirectMemorySize=256m")
	f.SetRSS(ruletest.Constant(1600))
}

func TestDirectMemoryLimitPauses(t *testing.T) {
	addCalls := func(f *ruletest.Fixture, kind gclog.Kind, count float64) {
		f.AddPauses(kind, gclog.CauseSystemGC, count, 1000)
	}
	r := ruletest.NewTester(t, DirectMemoryLimit(), 21, jvm.Serial, fillDirectMemory)
	r.AssertBoundary("call count", 3, 2, "^warning.*MaxDirectMemorySize=512m", func(f *ruletest.Fixture, x float64) { addCalls(f, gclog.Full, x) })
	r.AssertBoundary("heap with a budget of 3456 MB", 3392, 3394, `add\[-XX:MaxDirect`, func(f *ruletest.Fixture, x float64) { addCalls(f, gclog.Full, 3); f.AddOptionf("-Xmx%gm", x) })
	for _, c := range []struct {
		kind        gclog.Kind
		allocatedMB float64
		expected    string
	}{{gclog.Full, 288, "-Xmn32m"}, {gclog.Full, 1, "-Xmn2m"}, {gclog.Young, 288, "-Xmn96m"}} {
		r.Assert("young generation", c.expected, func(f *ruletest.Fixture) {
			addCalls(f, c.kind, 6)
			f.GC.Allocated, f.GC.Young.PeakCapacity = ruletest.MB(c.allocatedMB), ruletest.MB(600)
		})
	}
}

func TestDirectMemoryLimitExhausted(t *testing.T) {
	r := ruletest.NewTester(t, DirectMemoryLimit(), 21, jvm.Serial, fillDirectMemory, func(f *ruletest.Fixture) {
		f.Target.Machine.MemoryLimit = 8 * units.GB
		f.AddPauses(gclog.Full, gclog.CauseSystemGC, 1, 0.1)
		f.SetExitCode(1)
	})
	exitAfter := func(f *ruletest.Fixture, x float64) {
		f.GC.Last = []stats.Collection{{Uptime: f.Run.Elapsed - units.Seconds(x), Kind: gclog.Full, Cause: gclog.CauseSystemGC}}
	}
	r.AssertBoundary("exit delay, lower bound", 0.31, 0.29, "^error.*MaxDirectMemorySize=1g", exitAfter)
	r.AssertBoundary("exit delay, upper bound", 2.9, 3.1, ruletest.Error, exitAfter)
}

func TestCaughtDirectMemoryError(t *testing.T) {
	r := ruletest.NewTester(t, DirectMemoryLimit(), 21, jvm.G1, func(f *ruletest.Fixture) { f.AddOptions("-XX:MaxDirectMemorySize=100m") })
	setCalls := func(f *ruletest.Fixture, interval, mallocMB float64) {
		for i := range 3 {
			f.GC.Last = append(f.GC.Last, stats.Collection{Uptime: units.Seconds(10 + float64(i)*interval), Cause: gclog.CauseSystemGC})
		}
		f.SetBreakdown(ruletest.Constant(50), func(float64) nativemem.Breakdown {
			return nativemem.Breakdown{Heap: ruletest.MB(1200), Malloc: ruletest.MB(mallocMB)}
		})
	}
	r.AssertBoundary("shortest interval", 0.52, 0.5, "^error: probable", func(f *ruletest.Fixture, x float64) { setCalls(f, x, 110) })
	r.AssertBoundary("longest interval", 0.89, 0.91, ruletest.Error, func(f *ruletest.Fixture, x float64) { setCalls(f, x, 110) })
	r.AssertBoundary("malloc", 100, 99, ruletest.Error, func(f *ruletest.Fixture, x float64) { setCalls(f, 0.6, x) })
	r.Assert("recorded", "^error: OutOfMemoryError: direct", func(f *ruletest.Fixture) { f.Run.OOMErrors = []advisor.OOMError{{Kind: advisor.DirectBufferOOM}} })
}
