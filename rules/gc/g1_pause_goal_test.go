package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestG1PauseGoal(t *testing.T) {
	r := ruletest.NewTester(t, G1PauseGoal(), 21, jvm.G1, (*ruletest.Fixture).ClearPauses)
	r.AssertBoundary("goal", 199, 200, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.AddOptionf("-XX:MaxGCPauseMillis=%g", x)
		f.AddYoungGCs(20000, 0.3)
	})
	r.AssertBoundary("mean pause", 0.051, 0.049, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.AddOptions("-XX:MaxGCPauseMillis=100")
		f.AddYoungGCs(100000, x)
	})
	r.AssertBoundary("JVET_MAX_PAUSE", 0.05, 0.01, "MaxGCPauseMillis=50", func(f *ruletest.Fixture, x float64) {
		f.AddOptions("-XX:MaxGCPauseMillis=10")
		f.AddYoungGCs(100000, 0.05)
		f.MaxPause = units.Seconds(x)
	})
}
