package memory

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestMetaspaceCollections(t *testing.T) {
	addGCs := func(f *ruletest.Fixture, count, total float64) {
		f.AddPauses(gclog.Full, gclog.CauseMetadataThreshold, count, total/count)
	}
	r := ruletest.NewTester(t, MetaspaceCollections(), 8, jvm.Parallel)
	r.AssertBoundary("full GC count", 3, 2, "^warning.*MetaspaceSize=160m", func(f *ruletest.Fixture, x float64) { addGCs(f, x, 3) })
	r.AssertBoundary("total in a long run", 1, 0.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { addGCs(f, 4, x) })
	r.AssertBoundary("total in 0.5 s", 0.051, 0.049, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(0.5); addGCs(f, 4, x) })
	r.AssertBoundary("total in 10 s", 0.51, 0.49, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(10); addGCs(f, 4, x) })
	r.Assert("classes unloaded", ruletest.NoFinding, func(f *ruletest.Fixture) { addGCs(f, 4, 3); f.GC.Metaspace.DecreaseCount = 3 })
}
