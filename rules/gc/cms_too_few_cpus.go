package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CMSTooFewCPUs returns the rule cms-too-few-cpus.
func CMSTooFewCPUs() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CMSTooFewCPUs,
		Title: "CMS has no spare CPU",
		Explanation: "CMS shortens pauses by running concurrently with the application, on another CPU. With only one CPU, it competes " +
			"with the application during each cycle, and does more work in total than Serial.",
		Subsumes: []ruleid.ID{ruleid.CMSIncremental},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCMSTooFewCPUs),
	}
}

func checkCMSTooFewCPUs(w *window.Window) *advisor.Finding {
	cycles := w.GC.Cycles
	if !w.Uses(jvm.CMS) || !w.HasSingleCPU() || cycles.Count == 0 {
		return nil
	}
	isSevere := w.ExceedsOverhead(cycles.Total) && !isIncrementalCMS(w) && !prefersShortPauses(w)
	return remediation.New(w.Editor.SwitchCollector(jvm.Serial), "Add a second CPU, or use -XX:+UseSerialGC.").
		WarnIf(isSevere, "CMS shares one CPU with the application", "%s took %s.",
			evidence.Count("cycle", cycles.Count, "concurrent cycle"), window.DescribeTime(w, "cycle", cycles.Total))
}
