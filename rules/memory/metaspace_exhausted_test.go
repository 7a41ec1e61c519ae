package memory

import (
	"slices"
	"testing"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestMetaspaceExhausted(t *testing.T) {
	r := ruletest.NewTester(t, MetaspaceExhausted(), 21, jvm.G1, func(f *ruletest.Fixture) {
		f.AddPauses(gclog.Full, gclog.CauseMetadataClearSoftRefs, 1, 0.1)
		f.AddOptions("-XX:MaxMetaspaceSize=80m")
	})
	r.AssertBoundary("allocation", 319, 320, `^error.*add\[-XX:MaxMetaspaceSize=240m`, func(f *ruletest.Fixture, x float64) { f.GC.Allocated = ruletest.MB(x) })
	r.AssertBoundary("decrease count", 2, 1, `add\[-XX:MaxMeta`, func(f *ruletest.Fixture, x float64) { f.GC.Metaspace.DecreaseCount = int(x) })
	r.Assert("small limit", "use -XX:MaxMetaspaceSize=64m", func(f *ruletest.Fixture) { f.AddOptions("-XX:MaxMetaspaceSize=10m") })
	r.AssertBoundary("heap with a budget of 3456 MB", 3436, 3438, "use -XX:MaxMeta", func(f *ruletest.Fixture, x float64) { f.AddOptionf("-Xmx%gm", x) })
	r.AssertBoundary("usage", 39, 40, "use -XX:CompressedClass", func(f *ruletest.Fixture, x float64) {
		f.AddOptions("-XX:CompressedClassSpaceSize=16m")
		f.GC.Metaspace.Peak = ruletest.MB(x)
	})
}

func TestPermGenExhausted(t *testing.T) {
	addFullGCs := func(f *ruletest.Fixture, count int, occupancy float64) {
		f.GC.PermGen, f.GC.Metaspace.Capacity = true, ruletest.MB(80)
		full := stats.Collection{Kind: gclog.Full, Metaspace: gclog.Change{After: ruletest.MB(80 * occupancy), Capacity: ruletest.MB(80)}}
		f.GC.Last = slices.Repeat([]stats.Collection{full}, count)
	}
	r := ruletest.NewTester(t, MetaspaceExhausted(), 7, jvm.Parallel)
	r.AssertBoundary("full GC count", 3, 2, "^error.*permanent generation", func(f *ruletest.Fixture, x float64) { addFullGCs(f, int(x), 1) })
	r.AssertBoundary("occupancy", 0.996, 0.994, ruletest.Error, func(f *ruletest.Fixture, x float64) { addFullGCs(f, 3, x) })
}
