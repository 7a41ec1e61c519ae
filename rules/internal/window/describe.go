package window

import (
	"jvet/advisor/evidence"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// minDisplayedRatio is the fraction of the window below which a percentage would round to 0%.
const minDisplayedRatio = 0.005

// DescribeTime returns a duration and its fraction of the window, as "3.1 s (74% of the time)".
// name is the prefix of the evidence keys.
func DescribeTime(w *Window, name string, duration units.Seconds) evidence.Text {
	total := evidence.Seconds(name+"_total", duration)
	if w.TimeRatio(duration) < minDisplayedRatio {
		return evidence.Format("%s", total)
	}
	return evidence.Format("%s (%s of the time)", total, evidence.Ratio(name+"_time", w.TimeRatio(duration)))
}

// DescribePauseTime is DescribeTime for all pauses.
func DescribePauseTime(w *Window) evidence.Text { return DescribeTime(w, "pause", w.GC.PauseTotal) }

// DescribeGroup returns a sentence with the count, total and maximum of group, whose events noun names.
// name is the prefix of the evidence keys.
func DescribeGroup(w *Window, name string, group stats.Group, noun string) evidence.Text {
	summary := evidence.Format("%s took %s", evidence.Count(name, group.Count, noun), DescribeTime(w, name, group.Total))
	if group.Count == 1 {
		return evidence.Format("%s.", summary)
	}
	return evidence.Format("%s; the longest took %s.", summary, evidence.Seconds(name+"_max", group.Max))
}

// MaxHeapItem returns w.MaxHeap as evidence.
func MaxHeapItem(w *Window) evidence.Item { return evidence.Bytes("max_heap", w.MaxHeap) }

// LiveSetItem returns w.LiveSet as evidence.
func LiveSetItem(w *Window) evidence.Item { return evidence.Bytes("live_set", w.LiveSet) }

// PauseMaxItem returns the longest pause as evidence.
func PauseMaxItem(w *Window) evidence.Item { return evidence.Seconds("pause_max", w.GC.PauseMax) }

// DescribeLimit returns the memory limit and its source, as "container's 512 MB".
func DescribeLimit(w *Window) evidence.Text {
	source := "container"
	if w.Budget.IsHostMemory {
		source = "host"
	}
	return evidence.Format("%s's %s", source, evidence.Bytes("memory_limit", w.Budget.Limit))
}

// DescribeEpisode returns the duration and the time range of episode, as "3.0 h, from uptime 5.0 h to 8.0 h".
func DescribeEpisode(episode stats.Episode) evidence.Text {
	duration, start, end := evidence.Seconds("episode", episode.End-episode.Start), evidence.Seconds("episode_start", episode.Start), evidence.Seconds("episode_end", episode.End)
	if start.String() == end.String() {
		return evidence.Format("%s, at uptime %s", duration, start)
	}
	return evidence.Format("%s, from uptime %s to %s", duration, start, end)
}
