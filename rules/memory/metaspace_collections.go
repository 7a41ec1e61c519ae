package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// MetaspaceCollections returns the rule metaspace-collections.
func MetaspaceCollections() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.MetaspaceCollections,
		Title: "Class loading triggers full GCs",
		Explanation: "Metaspace has an initial GC threshold of about 21 MB. Each time class metadata reaches it, the JVM collects the " +
			"whole heap to unload classes, and then raises it. An application that keeps its classes pays for several such " +
			"collections at every start. MetaspaceSize, or PermSize before JDK 8, sets the initial threshold. It reserves no " +
			"memory and is not a limit.",
		Subsumes: []ruleid.ID{ruleid.HeapResizing, ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkMetaspaceCollections),
	}
}

// All are heuristics.
const (
	// minMetaspaceFullGCCount excludes the one or two collections of a normal start-up.
	minMetaspaceFullGCCount = 3
	// Collections that unload nothing are reported from longMetaspacePauseTotal, or from minMetaspacePauseTotal
	// if they reach metaspaceOverheadRatio of the overhead threshold.
	longMetaspacePauseTotal = units.Second
	minMetaspacePauseTotal  = 50 * units.Millisecond
	metaspaceOverheadRatio  = 1.0 / 3
	// metaspaceThresholdFactor is the recommended threshold as a multiple of the peak usage.
	metaspaceThresholdFactor = 2
)

func checkMetaspaceCollections(w *window.Window) *advisor.Finding {
	pauses, peak, space := w.SumCauses(gclog.MetaspaceCauses()...), w.GC.Metaspace.Peak, getClassSpace(w)
	if pauses.FullGCCount < minMetaspaceFullGCCount || peak == 0 || !areMetaspacePausesSignificant(w, pauses) {
		return nil
	}
	size, limit := sizing.RoundUp(metaspaceThresholdFactor*peak), w.Outcome.Setting(space.limitFlag)
	if limit.Explicit() {
		size = min(size, limit.Bytes())
	}
	if w.Outcome.Setting(space.thresholdFlag).Bytes() >= size {
		return nil
	}
	r := remediation.New(w.Editor.Set("-XX:"+space.thresholdFlag+"="+size.FormatOption()), "An initial threshold of %s avoids them.", evidence.Bytes("recommended_threshold", size))
	if space.isPermGen && !limit.Explicit() {
		r = r.WithFix(w.Editor.Set("-XX:" + space.limitFlag + "=" + size.FormatOption()))
	}
	if w.GC.Heap.GrowCount > 0 && w.ExceedsAttributedOverhead(w.GC.PauseTotal) {
		r = r.With(remediation.RaiseInitialHeap(w))
	}
	return r.Warn("class loading triggers full GCs", "%s grew to %s and triggered %s, which took %s.", space.name,
		evidence.Bytes("metaspace", peak), evidence.Count("full_gc", pauses.FullGCCount, "full GC"), window.DescribeTime(w, "metaspace_gc", pauses.Total)).
		WithCost(pauses.Total)
}

func areMetaspacePausesSignificant(w *window.Window, pauses stats.Group) bool {
	if w.GC.Metaspace.DecreaseCount > 0 { // they unload classes, which is useful work
		return w.ExceedsOverhead(window.TotalExcludingMax(pauses))
	}
	return pauses.Total >= longMetaspacePauseTotal ||
		pauses.Total >= minMetaspacePauseTotal && w.TimeRatio(pauses.Total) >= w.OverheadThreshold*metaspaceOverheadRatio
}
