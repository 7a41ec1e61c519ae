package lifecycle

import (
	"slices"
	"testing"

	"jvet/advisor/history"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// setEarlierRuns sets count earlier runs that equal the fixture's, apart from modify.
func setEarlierRuns(f *ruletest.Fixture, count int, modify func(*history.Run)) {
	run := history.Run{JDK: f.Target.Release, Elapsed: f.Run.Elapsed, PauseRatio: f.Facts().StallRatio, PeakMemory: f.Run.PeakFootprint(), Startup: f.Run.Startup}
	modify(&run)
	f.History = &history.Summary{Previous: &run, Comparable: slices.Repeat([]history.Run{run}, count)}
}

func TestRegression(t *testing.T) {
	r := ruletest.NewTester(t, Regression(), 21, jvm.G1)
	for name, test := range map[string]struct {
		inside, outside float64
		set             func(f *ruletest.Fixture, earlier *history.Run, x float64)
	}{
		"pause factor": {2.01, 1.99, func(f *ruletest.Fixture, e *history.Run, x float64) {
			e.PauseRatio, f.GC.PauseTotal = 0.1, f.Run.Elapsed*0.1*units.Seconds(x)
		}},
		"pause increase": {0.021, 0.019, func(f *ruletest.Fixture, e *history.Run, x float64) {
			e.PauseRatio, f.GC.PauseTotal = 0, f.Run.Elapsed*units.Seconds(x)
		}},
		"memory factor": {1.31, 1.29, func(_ *ruletest.Fixture, e *history.Run, x float64) { e.PeakMemory = e.PeakMemory.Times(1 / x) }},
		"memory increase": {165, 163, func(f *ruletest.Fixture, e *history.Run, x float64) {
			e.PeakMemory = ruletest.MB(100)
			f.SetRSS(ruletest.Constant(x))
		}},
		"startup factor":   {15, 14.9, func(f *ruletest.Fixture, e *history.Run, x float64) { e.Startup, f.Run.Startup = 10, units.Seconds(x) }},
		"startup increase": {2, 1.9, func(f *ruletest.Fixture, e *history.Run, x float64) { e.Startup, f.Run.Startup = 1, units.Seconds(x) }},
		"duration": {3.9, 4.1, func(_ *ruletest.Fixture, e *history.Run, x float64) {
			e.PeakMemory, e.Elapsed = units.MB, e.Elapsed/units.Seconds(x)
		}},
	} {
		r.AssertBoundary(name, test.inside, test.outside, "^info: regression against 3", func(f *ruletest.Fixture, x float64) {
			setEarlierRuns(f, 3, func(earlier *history.Run) { test.set(f, earlier, x) })
		})
	}
	r.AssertBoundary("run count", 3, 2, ruletest.Info, func(f *ruletest.Fixture, x float64) {
		setEarlierRuns(f, int(x), func(earlier *history.Run) { earlier.PeakMemory /= 2 })
	})
	r.Assert("new JDK", "from JDK 17.* to 21", func(f *ruletest.Fixture) {
		setEarlierRuns(f, 1, func(earlier *history.Run) {
			earlier.JDK, earlier.PeakMemory = flagdb.NewestUpdate(17), earlier.PeakMemory/2
		})
	})
}
