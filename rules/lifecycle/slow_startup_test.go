package lifecycle

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestSlowStartup(t *testing.T) {
	r := ruletest.NewTester(t, SlowStartup(), 21, jvm.G1, func(f *ruletest.Fixture) { f.Run.Startup, f.Run.ClassLoadTime, f.Run.LoadedClassCount = 4, 2, 5000 })
	r.AssertBoundary("load time", 1, 0.99, "^info: loading 5,?000 classes", func(f *ruletest.Fixture, x float64) { f.Run.ClassLoadTime = units.Seconds(x) })
	r.AssertBoundary("class count", 1500, 1499, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.Run.LoadedClassCount = int(x) })
	r.Assert("the user's archive", ruletest.NoFinding, func(f *ruletest.Fixture) { f.AddOptions("-XX:SharedArchiveFile=app.jsa") })
}
