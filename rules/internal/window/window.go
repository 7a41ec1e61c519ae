// Package window provides the analysis window of a runtime rule: a whole GC log, an episode or its most recent part,
// with the values that several rules derive from it.
package window

import (
	"cmp"
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Window is a time range of a run. Its GC and Run shadow those of Facts and are never nil:
// they are zero values if the input has no GC log or no monitored process.
type Window struct {
	*advisor.Facts
	GC  *stats.Summary
	Run *advisor.Run

	Elapsed units.Seconds // includes idle time after the log's last line
	// IsPastWarmup is set if the window is long enough for start-up to be a small part of it.
	IsPastWarmup bool
	IsRunning    bool
	CPUs         float64 // the CPU time available to the JVM; 0 if unknown
	// OverheadThreshold is the fraction of Elapsed from which time lost to the collector is a problem.
	OverheadThreshold units.Ratio

	// OldLimit is the maximum size of long-lived data: the old generation's capacity if that is fixed, or else the heap.
	OldLimit    units.Bytes
	IsHeapAtMax bool // the heap has been expanded to its maximum size
	// LiveSet is an upper estimate of the live data, which may have grown since the last whole-heap collection.
	LiveSet units.Bytes
	// MinHeapAfterGC is the lowest occupancy after any recent collection. It includes less floating garbage than LiveSet.
	MinHeapAfterGC units.Bytes
	// ForcedFullGCs are the full GCs caused by heap exhaustion, as opposed to metaspace or an explicit request.
	ForcedFullGCs stats.Group
}

// New returns the window that gc covers. gc may be nil.
func New(facts *advisor.Facts, gc *stats.Summary) *Window {
	if gc == nil {
		gc = &stats.Summary{}
	}
	return newWithElapsed(facts, gc, facts.Run.ElapsedSinceLogStart(gc))
}

func newWithElapsed(facts *advisor.Facts, gc *stats.Summary, elapsed units.Seconds) *Window {
	w := &Window{Facts: facts, GC: gc, Run: facts.Run, Elapsed: elapsed}
	if w.Run == nil {
		w.Run = &advisor.Run{}
	}
	w.IsPastWarmup = w.Elapsed >= advisor.WarmupDuration
	w.IsRunning = facts.Has(advisor.Process) && !w.Run.Ended
	w.CPUs = cmp.Or(facts.Target.Machine.CPUs(), float64(w.GC.Header.CPUs))
	w.OverheadThreshold = selectOverheadThreshold(w.Elapsed)
	w.OldLimit = computeOldLimit(w)
	w.IsHeapAtMax = isHeapAtMax(w)
	w.MinHeapAfterGC = FindMinHeapAfterGC(w.GC.Timeline[Scale(len(w.GC.Timeline), recentTimelineStart):])
	w.LiveSet = max(w.GC.LiveSet, w.MinHeapAfterGC)
	w.ForcedFullGCs = sumForcedFullGCs(w)
	return w
}

// Check is a rule's check of one window. It returns nil if there is no finding.
type Check func(*Window) *advisor.Finding

// CheckEachWindow returns a Rule.Check that applies check to the whole GC log and, if that has no warning, to its
// episodes and its recent part, so that a long healthy period does not mask a problem. The rule must require advisor.GCLog.
func CheckEachWindow(check Check) func(*advisor.Facts) []advisor.Finding {
	return func(facts *advisor.Facts) []advisor.Finding {
		finding := check(New(facts, facts.GC))
		if inEpisode, episode := checkEpisodes(facts, check); inEpisode != nil {
			switch {
			case finding == nil || inEpisode.Severity > finding.Severity:
				finding = inEpisode
				finding.Detail = evidence.Format("Measured in an episode of %s. %s", DescribeEpisode(episode), finding.Detail)
			case finding.Severity > advisor.Info && inEpisode.Cost >= episode.PauseTotal*minMajorCostRatio:
				finding.Detail = evidence.JoinLines(finding.Detail, evidence.Format("The costliest episode lasted %s, and pauses took %s of it.",
					DescribeEpisode(episode), evidence.Ratio("episode_pause_time", episode.PauseRatio())))
			}
		}
		if recent := facts.GC.Recent; finding == nil && recent != nil {
			if finding = check(New(facts, recent)); finding != nil {
				finding.Detail = evidence.Format("Measured over the last %s of %s. %s",
					evidence.Seconds("window", recent.Elapsed), evidence.Seconds("log_elapsed", facts.GC.Elapsed), finding.Detail)
			}
		}
		return toSlice(finding)
	}
}

// checkEpisodes returns the finding of the costliest episode for which check returns a warning or an error.
func checkEpisodes(facts *advisor.Facts, check Check) (*advisor.Finding, stats.Episode) {
	for _, episode := range facts.GC.Episodes {
		if episode.Metrics == nil {
			continue
		}
		if finding := check(newWithElapsed(facts, episode.Metrics, episode.Metrics.Elapsed)); finding != nil && finding.Severity > advisor.Info {
			return finding, episode
		}
	}
	return nil, stats.Episode{}
}

// CheckWholeRun returns a Rule.Check that applies check to the whole run, with or without a GC log.
func CheckWholeRun(check Check) func(*advisor.Facts) []advisor.Finding {
	return func(facts *advisor.Facts) []advisor.Finding { return toSlice(check(New(facts, facts.GC))) }
}

func toSlice(finding *advisor.Finding) []advisor.Finding {
	if finding == nil {
		return nil
	}
	return []advisor.Finding{*finding}
}

// Uses reports whether the JVM uses any of collectors.
func (w *Window) Uses(collectors ...jvm.Collector) bool {
	return slices.Contains(collectors, w.Collector)
}

// HasFixedGenerations reports whether the collector limits each generation to a fixed fraction of the heap.
func (w *Window) HasFixedGenerations() bool { return w.Uses(jvm.Serial, jvm.Parallel, jvm.CMS) }

// HasSingleCPU reports whether the JVM is known to have at most one CPU.
func (w *Window) HasSingleCPU() bool { return w.CPUs > 0 && w.CPUs <= 1 }

// Scale returns count times ratio, rounded down.
func Scale(count int, ratio float64) int { return int(float64(count) * ratio) }
