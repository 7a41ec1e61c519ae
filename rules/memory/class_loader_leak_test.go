package memory

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

// growMetaspace sets a run whose metaspace grows by growthMB from fromMB in its last four fifths, which last seconds.
func growMetaspace(f *ruletest.Fixture, seconds, fromMB, growthMB float64) {
	f.SetElapsed(seconds / 0.8)
	f.SetLiveSet(ruletest.Constant(300))
	f.SetMetaspace(ruletest.Linear(fromMB-growthMB/4, fromMB+growthMB))
}

func TestClassLoaderLeak(t *testing.T) {
	r := ruletest.NewTester(t, ClassLoaderLeak(), 21, jvm.G1)
	r.AssertBoundary("growth in a short run", 98, 94, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growMetaspace(f, 900, 80, x) })
	r.AssertBoundary("growth in a long run", 17, 15, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growMetaspace(f, 3600, 40, x) })
	r.AssertBoundary("growth from 200 MB", 42, 38, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growMetaspace(f, 3600, 200, x) })
	r.AssertBoundary("duration of slow growth", 1850, 1750, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growMetaspace(f, x, 80, 30) })
	r.AssertBoundary("duration in a running JVM", 620, 580, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growMetaspace(f, x, 80, 200) })
}
