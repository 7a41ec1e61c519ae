package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestG1FullGC(t *testing.T) {
	r := ruletest.NewTester(t, G1FullGC(), 21, jvm.G1)
	r.AssertBoundary("full GC total", 1, 0.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddFullGCs(1, x) })
	r.AssertBoundary("full GC count in a short run", 3, 2, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(2); f.AddFullGCs(x, 0.2) })
	r.AssertBoundary("marking threshold", 71, 70, "too late", func(f *ruletest.Fixture, x float64) {
		f.AddFullGCs(1, 2)
		f.AddOptionf("-XX:InitiatingHeapOccupancyPercent=%g", x)
	})
	r.AssertBoundary("live set", 1020, 1030, "too late", func(f *ruletest.Fixture, x float64) {
		f.AddFullGCs(1, 2)
		f.AddOptions("-XX:InitiatingHeapOccupancyPercent=90")
		f.GC.LiveSet = ruletest.MB(x)
	})
}

func TestG1FullGCWithSmallLiveSet(t *testing.T) {
	r := ruletest.NewTester(t, G1FullGC(), 8, jvm.G1, func(f *ruletest.Fixture) { f.AddFullGCs(3, 2) })
	r.AssertBoundary("live set", 515, 510, "-Xmx", func(f *ruletest.Fixture, x float64) { f.GC.LiveSet = ruletest.MB(x) })
	r.AssertBoundary("young generation", 1280, 1260, "OccupancyPercent=26", func(f *ruletest.Fixture, x float64) { f.GC.Young.PeakCapacity = ruletest.MB(x) })
	r.Assert("-Xmn", `remove\[-Xmn1600m\] add\[\]`, func(f *ruletest.Fixture) { f.AddOptions("-Xmn1600m"); f.GC.Young.PeakCapacity = ruletest.MB(1600) })
	r.Assert("evacuation failures", "G1ReservePercent=20", func(f *ruletest.Fixture) { f.GC.Failures.Evacuation = ruletest.NewGroup(3, 0.1) })
}
