package memory

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// MetaspaceExhausted returns the rule metaspace-exhausted.
func MetaspaceExhausted() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.MetaspaceExhausted,
		Title: "Metaspace or the permanent generation was exhausted",
		Explanation: "Before it throws an OutOfMemoryError for Metaspace or PermGen space, the JVM runs a final collection with a " +
			"distinct cause, which the log shows. Either the limit is too low, or it has stopped a class-loader leak. The " +
			"patch raises it only if class loading had levelled off or was one burst at start-up: without a limit, a leak " +
			"fills the whole container.",
		Subsumes: []ruleid.ID{
			ruleid.ClassLoaderLeak, ruleid.MetaspaceCollections, ruleid.G1FullGC, ruleid.HeapResizing, ruleid.YoungTooSmall,
			ruleid.GCOverhead, ruleid.SerialChosen,
		},
		ReportLive: true,
		Requires:   advisor.GCLog,
		Check:      window.CheckWholeRun(checkMetaspaceExhausted),
	}
}

// All are heuristics.
const (
	// The permanent generation logs no distinct cause: it is exhausted if this many full GCs leave it at this occupancy.
	minFullPermGenGCCount = 3
	fullPermGenOccupancy  = 0.995
	// unreachedMetaspaceRatio is the usage, as a fraction of MaxMetaspaceSize, below which the compressed class space was the limit.
	unreachedMetaspaceRatio = 0.5
	// maxBurstAllocationFactor is the heap allocation, as a multiple of metaspace, below which the JVM was still starting.
	maxBurstAllocationFactor = 4
	// minUnloadingCount is the number of decreases that shows that classes are being unloaded.
	minUnloadingCount = 2
	// The limit is raised by classLimitGrowthFactor, to at least minRaisedClassLimit, if minClassLimitGrowthFactor fits.
	classLimitGrowthFactor    = 3
	minRaisedClassLimit       = 64 * units.MB
	minClassLimitGrowthFactor = 1.25
)

func checkMetaspaceExhausted(w *window.Window) *advisor.Finding {
	if !isMetaspaceExhausted(w) {
		return nil
	}
	usage := w.GC.Metaspace
	flag, limit := findExhaustedLimit(w)
	raise := raiseClassSpaceLimit(w, flag, limit)
	r, message := investigateClassLoaderLeak().With(remediation.Remediation{Text: raise.Text}), "a class-loader leak, or a limit that is too low"
	_, isGrowing := trend.FindGrowth(buildMetaspaceSeries(w))
	if isStartupBurst := w.GC.Allocated < maxBurstAllocationFactor*usage.Peak; isStartupBurst || !isGrowing && usage.DecreaseCount >= minUnloadingCount {
		r, message = raise.With(remediation.Manual("If that also fills, class loaders leak.")), "the limit is too low"
	}
	finding := r.Fail(describeOOMError(w, advisor.MetaspaceOOM)+" for class metadata: "+message, "%s reached its limit at %s, and a full GC could not free enough of it.",
		getClassSpace(w).name, evidence.Bytes("metaspace", cmp.Or(usage.Peak, limit)))
	finding.Option = w.Editor.FindLastSetter(flag)
	return finding
}

// findExhaustedLimit returns the flag whose limit was reached, and its value or an estimate.
func findExhaustedLimit(w *window.Window) (flag string, limit units.Bytes) {
	usage, flag := w.GC.Metaspace, getClassSpace(w).limitFlag
	setting, compressed := w.Outcome.Setting(flag), w.Outcome.Setting("CompressedClassSpaceSize")
	switch {
	case compressed.Explicit() && (!setting.Explicit() || usage.Peak < setting.Bytes().Times(unreachedMetaspaceRatio)):
		return "CompressedClassSpaceSize", compressed.Bytes()
	case setting.Explicit():
		return flag, setting.Bytes()
	}
	return flag, max(usage.Peak, usage.PeakCapacity, units.MB)
}

// raiseClassSpaceLimit raises flag from limit, within the memory that the heap leaves free.
func raiseClassSpaceLimit(w *window.Window, flag string, limit units.Bytes) remediation.Remediation {
	raised := max(classLimitGrowthFactor*limit, minRaisedClassLimit)
	if w.Budget.Limit > 0 {
		raised = min(raised, limit+w.Budget.MaxHeap()-w.MaxHeap)
	}
	if raised < limit.Times(minClassLimitGrowthFactor) {
		return remediation.Manual("If the application needs that many classes, it needs more memory and a higher %s.", flag)
	}
	option := "-XX:" + flag + "=" + sizing.RoundDown(raised).FormatOption()
	return remediation.New(w.Editor.Set(option), "If the application needs that many classes, use %s.", evidence.Options("added_options", option))
}

func isMetaspaceExhausted(w *window.Window) bool {
	fullPermGenCount := 0
	for _, collection := range w.GC.Last {
		space := collection.Metaspace
		if w.GC.PermGen && collection.Kind == gclog.Full && space.After.RatioTo(space.Capacity) >= fullPermGenOccupancy && space.Capacity == w.GC.Metaspace.Capacity {
			fullPermGenCount++
		}
	}
	_, hasError := w.Run.FindOOMError(advisor.MetaspaceOOM)
	return hasError || fullPermGenCount >= minFullPermGenGCCount || w.SumCauses(gclog.CauseMetadataClearSoftRefs, gclog.CauseLastDitch).Count > 0
}
