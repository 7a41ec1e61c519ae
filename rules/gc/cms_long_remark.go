package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CMSLongRemark returns the rule cms-long-remark.
func CMSLongRemark() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CMSLongRemark,
		Title: "CMS remark pauses are long",
		Explanation: "The remark pause scans the whole young generation, including dead objects, and then processes weak references on " +
			"one thread. A young collection immediately before it, and parallel reference processing, shorten both phases.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCMSLongRemark),
	}
}

// All are heuristics.
const (
	// minRemarkCount excludes a single outlier.
	minRemarkCount = 2
	// The mean remark must reach this duration, and this multiple of the young pause that the fix adds.
	minLongRemark       = 200 * units.Millisecond
	minLongRemarkFactor = 3
	// minRemarkTotal is the least total that justifies a change, unless it exceeds the overhead threshold.
	minRemarkTotal = 5 * units.Second
)

func checkCMSLongRemark(w *window.Window) *advisor.Finding {
	remarks, young := w.GC.Kind(gclog.Remark), w.GC.Kind(gclog.Young)
	if !w.Uses(jvm.CMS) || remarks.Count < minRemarkCount || remarks.Mean() < max(minLongRemark, minLongRemarkFactor*young.Mean()) {
		return nil
	}
	if remarks.Total < minRemarkTotal && !w.ExceedsAttributedOverhead(remarks.Total) {
		return nil
	}
	r := remediation.New(w.Editor.Set("-XX:+CMSScavengeBeforeRemark", "-XX:+ParallelRefProcEnabled"),
		"Collect the young generation first, and process references in parallel.")
	if r.Fix.IsZero() {
		r = remediation.Manual("The options that shorten them are already set; G1's remark pause does less work.")
	}
	return r.Warn("CMS remark pauses are long", "%s took %s on average and up to %s, compared with %s for a young collection.",
		evidence.Count("remark", remarks.Count, "remark"), evidence.Seconds("remark_mean", remarks.Mean()),
		evidence.Seconds("remark_max", remarks.Max), evidence.Seconds("young_gc_mean", young.Mean())).
		WithCost(remarks.Total)
}
