package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// ClassLoaderLeak returns the rule class-loader-leak.
func ClassLoaderLeak() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ClassLoaderLeak,
		Title: "Classes are loaded and never unloaded",
		Explanation: "Metaspace, or the permanent generation before JDK 8, stores class metadata. It grows during start-up and then " +
			"levels off; in an application that redeploys or generates code it also shrinks, as old class loaders are " +
			"collected. If it grows throughout the run and no collection reduces it, something still references the old " +
			"loaders. Raising MaxMetaspaceSize only replaces the OutOfMemoryError with an OOM kill, so the rule changes no " +
			"option.",
		Subsumes: []ruleid.ID{
			ruleid.MetaspaceCollections, ruleid.NativeMemoryGrowth, ruleid.HeapResizing, ruleid.YoungTooSmall,
			ruleid.GCOverhead,
		},
		ReportLive: true,
		Requires:   advisor.GCLog,
		Check:      window.CheckWholeRun(checkClassLoaderLeak),
	}
}

// All are heuristics.
const (
	// maxStartupMetaspaceGrowth is what a framework loads during start-up, which may last for all of a short run.
	maxStartupMetaspaceGrowth = 96 * units.MB
	// minMetaspaceGrowthRatio is the growth, relative to the initial size, that suffices after certainLeakDuration.
	minMetaspaceGrowthRatio = 0.2
)

func checkClassLoaderLeak(w *window.Window) *advisor.Finding {
	growth, isGrowing := findMetaspaceGrowth(w)
	if !isGrowing || w.IsRunning && growth.Duration() < trend.LongDuration {
		return nil
	}
	space := getClassSpace(w)
	measured := evidence.Format("%s grew %s, and no collection reduced it.", space.name, describeGrowth(growth))
	if limit := w.Outcome.Setting(space.limitFlag); limit.Explicit() && !isMetaspaceExhausted(w) {
		measured = evidence.Format("%s At that rate it reaches its limit of %s in another %s.", measured,
			evidence.Bytes("metaspace_limit", limit.Bytes()), describeTimeToExhaust(growth, limit.Bytes()-growth.To.Size))
	}
	return investigateClassLoaderLeak().Warn("classes are loaded and never unloaded: a probable class-loader leak", "%s", measured)
}

// findMetaspaceGrowth returns the steady growth of metaspace, if start-up does not explain it.
func findMetaspaceGrowth(w *window.Window) (growth trend.Growth, found bool) {
	series := buildMetaspaceSeries(w)
	if len(series) == 0 {
		return trend.Growth{}, false
	}
	// Some logs show metaspace only at full GCs and at exit, so extend the series to the end of the work.
	if heapSeries := trend.FromTimeline(w.GC, func(bucket stats.Bucket) units.Bytes { return bucket.HeapPeak }); len(heapSeries) > 0 {
		end := heapSeries[len(heapSeries)-1]
		if end.Size = w.GC.Metaspace.Last; end.Work > series[len(series)-1].Work {
			series = append(series, end)
		}
	}
	if growth, found = trend.FindGrowth(series); !found {
		return growth, false
	}
	if growth.Duration() >= certainLeakDuration {
		return growth, growth.Size() >= min(maxStartupMetaspaceGrowth, max(minLeakSize, growth.From.Size.Times(minMetaspaceGrowthRatio)))
	}
	return growth, growth.Size() >= maxStartupMetaspaceGrowth && w.GC.Metaspace.DecreaseCount == 0
}
