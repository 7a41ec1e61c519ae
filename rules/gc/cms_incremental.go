package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CMSIncremental returns the rule cms-incremental.
func CMSIncremental() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CMSIncremental,
		Title: "CMS runs in incremental mode",
		Explanation: "Incremental mode makes CMS yield the CPU between short increments of work. It was designed for machines with one " +
			"or two CPUs. On larger ones it only makes cycles longer and failures more likely, and it ignores the occupancy " +
			"threshold. It was deprecated in JDK 8 and removed in 9.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCMSIncremental),
	}
}

const (
	// maxIncrementalCPUs is the CPU count for which HotSpot's incremental mode was designed.
	maxIncrementalCPUs = 2
	// maxIncrementalParallelism is the ratio of CPU time to pause time that proves more CPUs, allowing for rounding. Heuristic.
	maxIncrementalParallelism = 2.5
)

func isIncrementalCMS(w *window.Window) bool {
	return w.Uses(jvm.CMS) && w.GC.Variant == gclog.VariantIncremental
}

func checkCMSIncremental(w *window.Window) *advisor.Finding {
	if !isIncrementalCMS(w) {
		return nil
	}
	fix := w.Editor.Unset("CMSIncrementalMode", "CMSIncrementalPacing", "CMSIncrementalDutyCycle", "CMSIncrementalDutyCycleMin", "CMSIncrementalSafetyFactor")
	if fix.IsZero() { // the enabling option is not visible, so override it
		fix = w.Editor.Set("-XX:-CMSIncrementalMode")
	}
	measured := evidence.Literal("It prolongs each cycle to reduce the load on a machine with one or two CPUs.")
	if cycles := w.GC.Cycles; cycles.Count > 0 {
		measured = evidence.Format("%s The longest of %s took %s.", measured, evidence.Count("cycle", cycles.Count, "cycle"), evidence.Seconds("cycle_max", cycles.Max))
	}
	hasMoreCPUs := w.CPUs > maxIncrementalCPUs || w.GC.CPU.Parallelism > maxIncrementalParallelism
	finding := remediation.New(fix, "With more CPUs, remove -XX:+CMSIncrementalMode.").WarnIf(hasMoreCPUs, "CMS runs in incremental mode", "%s", measured)
	finding.Option = w.Editor.FindLastSetter("CMSIncrementalMode")
	return finding
}
