package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestSerialPauses(t *testing.T) {
	r := ruletest.NewTester(t, SerialPauses(), 21, jvm.Serial, func(f *ruletest.Fixture) { f.CommandLine.Options = jvm.NewOptions("-Xmx2g") })
	r.AssertBoundary("pause", 0.1, 0.09, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.PauseMax = units.Seconds(x) })
	r.AssertBoundary("pause that lowers G1's goal", 0.9, 1, "MaxGCPauseMillis=50]", func(f *ruletest.Fixture, x float64) { f.GC.PauseMax = units.Seconds(x) })
	r.Assert("explicit collector", ruletest.NoFinding, func(f *ruletest.Fixture) { f.GC.PauseMax = 1; f.AddOptions("-XX:+UseSerialGC") })
}
