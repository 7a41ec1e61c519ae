// Package stats aggregates GC events into a summary of bounded size.
package stats

import (
	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Summary contains the metrics of a GC log. A metric that the log cannot support is zero, and omitted from JSON.
//
// Times are the JVM's uptime, or relative to the first line if the log has only dates. If a log contains several runs,
// each continues from the end of the previous one: counts and totals cover all runs, while the header, trends and
// forecasts describe the last.
type Summary struct {
	Collector jvm.Collector `json:"collector"`
	Variant   string        `json:"variant,omitempty"` // such as gclog.VariantGenerational
	Header    gclog.Header  `json:"header,omitzero"`
	RunCount  int           `json:"runs,omitempty"` // set if there is more than one
	// Exited is set if the log ends with the heap summary that a JVM prints on a normal exit.
	Exited bool `json:"exited,omitempty"`

	PauseCount        int           `json:"pauses"`
	PauseTotal        units.Seconds `json:"pause_total_s"`
	PauseMax          units.Seconds `json:"pause_max_s"`
	FullGCCount       int           `json:"full_gcs"`
	UnparsedLineCount int           `json:"unread_lines"`
	UnparsedPositions []Position    `json:"unread_at,omitempty"` // the first maxUnparsedPositions
	// UnreadableFiles and Duplicates are set for saved logs only.
	UnreadableFiles []UnreadableFile `json:"unread_files,omitempty"`
	Duplicates      []Duplicate      `json:"duplicates,omitempty"`

	Start      units.Seconds `json:"start_s,omitempty"`
	Elapsed    units.Seconds `json:"elapsed_s,omitempty"`  // the duration that the log covers; 0 without timestamps
	Throughput units.Ratio   `json:"throughput,omitempty"` // the fraction of Elapsed outside pauses
	PauseP50   units.Seconds `json:"pause_p50_s,omitempty"`
	PauseP90   units.Seconds `json:"pause_p90_s,omitempty"`
	PauseP99   units.Seconds `json:"pause_p99_s,omitempty"`
	ByKind     []Group       `json:"by_kind,omitempty"`  // by descending Total
	ByCause    []Group       `json:"by_cause,omitempty"` // by descending Total, with the JVM's cause names

	Stalls     Group      `json:"allocation_stalls,omitzero"` // summed over threads
	Failures   Failures   `json:"failures,omitzero"`
	Cycles     Cycles     `json:"concurrent,omitzero"`
	Safepoints Safepoints `json:"safepoints,omitzero"`
	CPU        CPU        `json:"cpu,omitzero"`

	// LiveSet is the maximum usage after a full collection in the second half of the run or, without one, after a
	// completed cycle (the median for Shenandoah). If there is neither, or the cycles do not log their marked bytes, it
	// is the minimum usage after a recent collection, and LiveSetBound is set.
	LiveSet      units.Bytes `json:"live_set_bytes,omitempty"`
	LiveSetBound bool        `json:"live_set_is_upper_bound,omitempty"`
	LiveTrend    Rate        `json:"live_set_trend_bytes_per_s,omitempty"` // over the same samples; 0 if not statistically significant
	// MaxHeap is the -Xmx from the header, or 0 without a header. Heap.PeakCapacity is the maximum committed size.
	MaxHeap units.Bytes `json:"max_heap_bytes,omitempty"`
	// UsableHeap is MaxHeap minus the survivor space that is always empty.
	UsableHeap units.Bytes `json:"usable_heap_bytes,omitempty"`

	Heap      Space `json:"heap,omitzero"`
	Young     Space `json:"young,omitzero"` // eden and one survivor space
	Eden      Space `json:"eden,omitzero"`
	Survivor  Space `json:"survivor,omitzero"`
	Old       Space `json:"old,omitzero"` // G1's includes humongous objects
	Humongous Space `json:"humongous,omitzero"`
	Metaspace Space `json:"metaspace,omitzero"`
	PermGen   bool  `json:"perm_gen,omitempty"` // Metaspace describes the permanent generation

	Allocated      units.Bytes `json:"allocated_bytes,omitempty"`
	AllocationRate Rate        `json:"allocation_bytes_per_s,omitempty"`
	Promoted       units.Bytes `json:"promoted_bytes,omitempty"` // by young collections
	PromotionRate  Rate        `json:"promotion_bytes_per_s,omitempty"`
	// PromotedPerYoung is the mean promotion per young collection. Young.MeanAfter is the mean that stays in the young
	// generation.
	PromotedPerYoung units.Bytes `json:"promoted_per_young_bytes,omitempty"`

	AfterFull  ReclaimStats `json:"after_full,omitzero"`
	AfterCycle ReclaimStats `json:"after_cycle,omitzero"` // for G1, measured after the mixed collections

	Tenuring Tenuring `json:"tenuring,omitzero"`
	NextFull Forecast `json:"next_full,omitzero"`
	Classic  Classic  `json:"classic,omitzero"`

	// Live contains the usage after each full collection and completed cycle of the last run, oldest first. In a long
	// run each sample is the minimum of a time interval.
	Live []Sample `json:"live,omitempty"`
	// Last contains the last maxLastCollections pauses and ZGC or Shenandoah cycles that logged heap sizes, oldest
	// first.
	Last      []Collection `json:"last,omitempty"`
	Histogram []Bin        `json:"pause_histogram,omitempty"`
	Timeline  []Bucket     `json:"timeline,omitempty"`

	// Episodes contains the maxEpisodes costliest of EpisodeCount episodes, by descending pause time. It is empty
	// if one episode covers the whole log.
	Episodes     []Episode `json:"episodes,omitempty"`
	EpisodeCount int       `json:"episode_count,omitempty"`

	// Recent contains the same metrics for the last 5 to 10 minutes, extended if necessary to include 20 pauses. Its
	// Live covers one to two hours. It is nil for a short run.
	Recent *Summary `json:"recent,omitempty"`
}

// Kind returns the group of pauses of the given kind, which is zero if there are none.
func (s *Summary) Kind(kind gclog.Kind) Group { return findGroup(s.ByKind, string(kind)) }

// Cause returns the group of pauses with the given cause, which is zero if there are none.
func (s *Summary) Cause(cause gclog.Cause) Group { return findGroup(s.ByCause, string(cause)) }

// PauseRatio returns the fraction of Elapsed spent in pauses, or 0 if the log has no timestamps.
func (s *Summary) PauseRatio() units.Ratio { return min(1, s.PauseTotal.RatioTo(s.Elapsed)) }

// End returns the last uptime that the log covers.
func (s *Summary) End() units.Seconds { return s.Start + s.Elapsed }

func findGroup(groups []Group, name string) Group {
	for _, group := range groups {
		if group.Name == name {
			return group
		}
	}
	return Group{}
}
