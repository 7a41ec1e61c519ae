package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// Table is a table of formatted values, for text or HTML.
type Table struct {
	Header []string
	Rows   [][]string
}

// Metric is a labeled, formatted value, for text or HTML.
type Metric struct{ Label, Value string }

// buildGCTables returns the tables for which gc has rows.
func buildGCTables(gc *stats.Summary) []Table {
	tables := []Table{
		buildGroupTable("pauses by kind", gc.ByKind), buildGroupTable("pauses by cause", gc.ByCause),
		buildGroupTable("cycles by cause", gc.Cycles.ByCause), buildSpaceTable(gc), buildAgeTable(gc.Tenuring),
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

func buildGroupTable(title string, groups []stats.Group) Table {
	table := Table{Header: []string{title, "count", "total", "p50", "p99", "longest"}}
	for _, g := range groups {
		table.Rows = append(table.Rows, []string{g.Name, strconv.Itoa(g.Count), g.Total.String(), formatCell(g.P50), formatCell(g.P99), g.Max.String()})
	}
	return table
}

func buildSpaceTable(gc *stats.Summary) Table {
	table := Table{Header: []string{"memory", "mean before GC", "mean after", "peak", "last", "committed"}}
	add := func(name string, s stats.Space) {
		if s != (stats.Space{}) {
			table.Rows = append(table.Rows, []string{name, formatCell(s.MeanBefore), formatCell(s.MeanAfter), formatCell(s.Peak), formatCell(s.Last), formatCell(s.Capacity)})
		}
	}
	add("heap", gc.Heap)
	add("young", gc.Young)
	add("eden", gc.Eden)
	add("survivor", gc.Survivor)
	add("old", gc.Old)
	add("humongous", gc.Humongous)
	if gc.PermGen {
		add("perm gen", gc.Metaspace)
	} else {
		add("metaspace", gc.Metaspace)
	}
	return table
}

func buildAgeTable(tenuring stats.Tenuring) Table {
	table := Table{Header: []string{"last survivors by age", "size", "total"}}
	var total units.Bytes
	for i, size := range tenuring.Ages {
		if total += size; size > 0 {
			table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), size.String(), total.String()})
		}
	}
	return table
}

type quantity interface {
	units.Bytes | units.Seconds | units.Ratio
	String() string
}

// formatCell returns a dash for a metric that is zero or absent.
func formatCell[T quantity](metric T) string {
	if metric == 0 {
		return "-"
	}
	return metric.String()
}

// buildGCMetrics returns the metrics in gc that are not part of a table.
func buildGCMetrics(gc *stats.Summary) []Metric {
	failed := func(g stats.Group, noun string) string {
		return formatIf(g.Count > 0, "%s (%s)", units.FormatCount(g.Count, noun), g.Total)
	}
	metrics := []Metric{
		{"pauses", formatIf(gc.PauseP50 > 0, "p50 %s, p90 %s, p99 %s, longest %s, total %s", gc.PauseP50, gc.PauseP90, gc.PauseP99, gc.PauseMax, gc.PauseTotal)},
		{"time outside GC", formatIf(gc.Throughput > 0, "%s of %s", gc.Throughput, gc.Elapsed)},
		{"episodes", formatEpisodes(gc)},
		{"concurrent work", formatIf(gc.Cycles.Total > 0, "%s in %s%s, concurrent with the application", gc.Cycles.Total,
			units.FormatCount(gc.Cycles.Count, "cycle"), formatIf(gc.Cycles.Aborted > 0, " and %d aborted", gc.Cycles.Aborted))},
		{"allocation stalls", formatIf(gc.Stalls.Count > 0, "%d, total %s over all threads, longest %s", gc.Stalls.Count, gc.Stalls.Total, gc.Stalls.Max)},
		{"failures", joinCommas(failed(gc.Failures.ConcurrentMode, "concurrent mode failure"),
			failed(gc.Failures.Promotion, "promotion failure"), failed(gc.Failures.Evacuation, "evacuation failure"))},
		{"safepoints", formatIf(gc.Safepoints.Count > 0, "%d, total %s, longest %s%s", gc.Safepoints.Count, gc.Safepoints.Total, gc.Safepoints.Max,
			formatIf(gc.Safepoints.TimeToSafepoint > 0, "; time to safepoint %s", gc.Safepoints.TimeToSafepoint))},
		{"live set", formatIf(gc.LiveSet > 0, "%s%s%s", formatIf(gc.LiveSetBound, "at most "), gc.LiveSet, formatLiveSetTrend(gc))},
		{"usable heap", formatIf(gc.UsableHeap > 0 && gc.UsableHeap < gc.MaxHeap, "%s of %s, because one survivor space is always empty", gc.UsableHeap, gc.MaxHeap)},
		{"allocation", formatIf(gc.Allocated > 0, "%s%s", gc.Allocated, formatIf(gc.AllocationRate > 0, ", %s", gc.AllocationRate))},
		{"promotion", formatIf(gc.Promoted > 0, "%s%s, %s per young collection", gc.Promoted, formatIf(gc.PromotionRate > 0, ", %s", gc.PromotionRate), gc.PromotedPerYoung)},
		{"GC parallelism", formatIf(gc.CPU.Parallelism > 0, "%.1f (user %s, sys %s, real %s)", gc.CPU.Parallelism, gc.CPU.User, gc.CPU.Sys, gc.CPU.Real)},
		{"tenuring", formatIf(gc.Tenuring.Collections > 0, "threshold %d of at most %d. %s", gc.Tenuring.Threshold, gc.Tenuring.MaxThreshold, gc.Tenuring.Reason)},
		{"next full GC", formatIf(gc.NextFull.YoungGCInterval > 0, "in about %s%s, then every %d", units.FormatCount(gc.NextFull.YoungGCsUntil, "young collection"),
			formatIf(gc.NextFull.TimeUntil > 0, " (%s)", gc.NextFull.TimeUntil), gc.NextFull.YoungGCInterval)},
		{"finalizers", formatIf(gc.Classic.Finalizers > 0, "%d ran synchronously", gc.Classic.Finalizers)},
		{"handle space", formatIf(gc.Classic.HandleExpansions > 0, "%s, after %s", gc.Classic.HandleSpace, units.FormatCount(gc.Classic.HandleExpansions, "expansion"))},
	}
	return dropEmptyMetrics(metrics)
}

// formatEpisodes returns the uptimes and the overhead of the costliest episodes.
func formatEpisodes(gc *stats.Summary) string {
	var parts []string
	for _, episode := range gc.Episodes {
		parts = append(parts, fmt.Sprintf("%s paused for %s from uptime %s", episode.PauseRatio(), episode.End-episode.Start, episode.Start))
	}
	return strings.Join(parts, "; ") + formatIf(gc.EpisodeCount > len(parts), "; %d more", gc.EpisodeCount-len(parts))
}

func dropEmptyMetrics(metrics []Metric) []Metric {
	return slices.DeleteFunc(metrics, func(f Metric) bool { return f.Value == "" })
}

// formatLiveSetTrend returns the live set's change per the longest time unit that the log covers twice.
func formatLiveSetTrend(gc *stats.Summary) string {
	period, unit := units.Second, "second"
	switch {
	case gc.Elapsed >= 2*units.Hour:
		period, unit = units.Hour, "hour"
	case gc.Elapsed >= 2*units.Minute:
		period, unit = units.Minute, "minute"
	}
	change := gc.LiveTrend.Over(period)
	return formatIf(change >= units.KB, ", growing by %s per %s", change, unit) + formatIf(change <= -units.KB, ", shrinking by %s per %s", -change, unit)
}
