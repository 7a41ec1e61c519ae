package stats

import (
	"slices"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Log summarizes a GC log incrementally. Write accepts chunks split at any byte, and Summary may be called at any time.
// A Log is not safe for concurrent use.
type Log struct {
	parser     *gclog.Parser
	aggregator aggregator
}

// NewLog returns an empty Log.
func NewLog() *Log {
	l := &Log{}
	l.parser = gclog.NewParser(&l.aggregator)
	l.aggregator.parser, l.aggregator.accumulators = l.parser, []*accumulator{{}}
	l.aggregator.selectReceivers()
	return l
}

// Write parses the next chunk. It never returns an error.
func (l *Log) Write(text []byte) (int, error) { return l.parser.Write(text) }

// SetFile sets the file name that is recorded in the positions of subsequent unparsed lines.
func (l *Log) SetFile(name string) { l.aggregator.file = name }

// SetHooks replaces the hooks of the log's parser.
func (l *Log) SetHooks(hooks gclog.Hooks) { l.parser.SetHooks(hooks) }

// EndFile ends one file of the log, and reports whether any of its text was a GC log.
func (l *Log) EndFile() bool { return l.parser.EndFile() }

// StartTime returns the start of the text parsed so far.
func (l *Log) StartTime() gclog.StartTime { return l.parser.StartTime() }

// MarkGap records that input was lost before the next Write.
func (l *Log) MarkGap() {
	l.parser.MarkGap()
	l.aggregator.previous = previousGC{}
}

// Close parses a final unterminated line and completes the buffered events.
func (l *Log) Close() error {
	err := l.parser.Close()
	l.aggregator.flushPostCycle()
	return err
}

// Summary returns a snapshot of the metrics that later writes do not modify.
func (l *Log) Summary() *Summary {
	e := &l.aggregator
	s := e.buildSummary(e.accumulators[0], &e.live.wholeRun, e.now())
	s.UnparsedLineCount, s.UnparsedPositions = e.unparsedCount, slices.Clone(e.unparsedPositions)
	if e.restartCount > 0 {
		s.RunCount = e.restartCount + 1
	}
	if len(e.accumulators) == maxAccumulators {
		s.Recent = e.buildSummary(e.accumulators[1], e.live.recentSeries(), e.now())
	}
	if episodes, count := e.listEpisodes(); count > 1 || count == 1 && episodes[0].End-episodes[0].Start < s.Elapsed*maxEpisodeRatio {
		s.Episodes, s.EpisodeCount = episodes, count
	}
	return s
}

// buildSummary returns the metrics of t, whose time range ends at end.
func (e *aggregator) buildSummary(t *accumulator, live *series, end units.Seconds) *Summary {
	s := t.buildSummary()
	s.Collector, s.Variant = e.parser.Collector()
	s.Header, s.PermGen, s.Exited = e.parser.Header(), e.parser.HasPermGen(), e.hasExited
	s.Header.Options = slices.Clone(s.Header.Options)
	s.MaxHeap = s.Header.MaxHeap
	s.Live, s.Last = live.cloneSamples(), e.last.listCollections()
	s.Failures.Allocations = e.last.failures.summarize()
	isMarkingUnlogged := !e.hasMarkedBytes && s.Cycles.Count > 0 && (s.Collector == jvm.ZGC || s.Collector == jvm.Shenandoah)
	if isMarkingUnlogged && s.Collector == jvm.Shenandoah {
		s.Allocated = 0 // evacuated objects cannot be distinguished from new allocations
	}

	start, _, hasTimestamps := e.parser.Span()
	if start = max(start, t.startTime); hasTimestamps && end > start {
		s.Start, s.Elapsed = start, end-start
		if s.PauseCount > 0 || s.Cycles.Count == 0 { // plain -Xlog:gc omits the pauses of ZGC cycles
			s.Throughput = 1 - s.PauseRatio()
		}
		s.AllocationRate = computeRate(s.Allocated, t.lastCollection-start)
		s.PromotionRate = computeRate(s.Promoted, t.lastCollection-start)
	}
	s.estimateLiveSet(max(start, e.runStart), t.lastCollection, isMarkingUnlogged)
	s.computeUsableHeap(e.printedSurvivor)
	s.computeForecast(&e.promotion)
	if s.Tenuring.Collections > 0 {
		s.Tenuring.Ages = slices.Clone(e.ages)
		s.Tenuring.Reason = s.Tenuring.explainThreshold(s.Collector)
	}
	return s
}

func computeRate(size units.Bytes, duration units.Seconds) Rate {
	if duration <= 0 {
		return 0
	}
	return Rate(float64(size) / float64(duration))
}
