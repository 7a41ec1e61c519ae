package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestShenandoahDegenerated(t *testing.T) {
	r := ruletest.NewTester(t, ShenandoahDegenerated(), 21, jvm.Shenandoah)
	r.AssertBoundary("pause total", 1, 0.9, "^warning.*-Xmx", func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Degenerated, "", 2, x/2) })
}
