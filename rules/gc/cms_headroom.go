package gc

import (
	"fmt"

	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// All are heuristics.
const (
	// maxCMSLiveRatio is the largest fraction of the old generation that the live set may occupy.
	maxCMSLiveRatio = 0.5
	// The initiating occupancy is the live set's percentage, rounded down to initiatingPercentStep, plus
	// initiatingPercentMargin. A threshold below the live set would make cycles run continuously.
	initiatingPercentStep   = 5
	initiatingPercentMargin = 15
	minInitiatingPercent    = 60
	// maxInitiatingPercent is the highest threshold that leaves headroom for promotion during a cycle.
	maxInitiatingPercent = 85
)

// addCMSHeadroom returns the remediation that starts cycles early enough, in an old generation that is large enough.
func addCMSHeadroom(w *window.Window) remediation.Remediation {
	r, oldSize := remediation.Remediation{Fix: remediation.RaiseInitialHeap(w).Fix}, w.OldLimit
	live := max(w.LiveSet, w.PeakLiveSet) // failures occur at the peak, wherever that is in the run
	if live > oldSize.Times(maxCMSLiveRatio) {
		r = remediation.GrowHeap(w)
		if remediation.CanGrowHeap(w) {
			oldSize += (remediation.RecommendedHeap(w) - w.MaxHeap).Times(float64(oldSize.RatioTo(w.MaxHeap)))
		}
	}
	livePercent := int(live.RatioTo(oldSize)*(100.0/initiatingPercentStep)) * initiatingPercentStep
	percent := max(minInitiatingPercent, livePercent+initiatingPercentMargin)
	if percent <= maxInitiatingPercent && !startsCyclesBy(w, percent) {
		return setInitiatingOccupancy(w, percent).With(r)
	}
	if r.Text.IsZero() {
		return remediation.New(r.Fix, "Cycles already start early, so the JVM needs more CPU time or a larger heap.")
	}
	return r
}

// startsCyclesBy reports whether cycles already start at an old-generation occupancy of percent or less.
func startsCyclesBy(w *window.Window, percent int) bool {
	if setting := w.Outcome.Setting("CMSInitiatingOccupancyFraction"); setting.Explicit() {
		return int(setting.Int()) <= percent && w.Outcome.Setting("UseCMSInitiatingOccupancyOnly").Bool()
	}
	observed := w.GC.Cycles.StartOccupancy
	return observed > 0 && int(observed*100) <= percent
}

func setInitiatingOccupancy(w *window.Window, percent int) remediation.Remediation {
	fix := w.Editor.Set(fmt.Sprint("-XX:CMSInitiatingOccupancyFraction=", percent), "-XX:+UseCMSInitiatingOccupancyOnly")
	return remediation.New(fix, "Start cycles at %d%% occupancy.", percent)
}
