// Package advisor evaluates rules against the facts about a JVM, and returns findings and one patch.
package advisor

import (
	"jvet/advisor/crashlog"
	"jvet/advisor/history"
	"jvet/advisor/jarscan"
	"jvet/advisor/patch"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// Input is the raw data about one JVM. Each command sets the fields that it has.
type Input struct {
	Target      hotspot.Target
	CommandLine cmdline.CommandLine
	// Applied is the change that JVET_APPLY made to the user's options, apart from start-up options. CommandLine includes it.
	Applied jvm.Patch
	// LaunchOutcome, if not nil, replaces the evaluation of CommandLine: files and limits may change after the launch.
	LaunchOutcome *hotspot.Outcome

	PreviousRelease flagdb.Release      // the release being upgraded from
	GC              *stats.Summary      // nil without a GC log
	Run             *Run                // nil unless jvet monitored the process
	Crashes         []crashlog.Crash    // from hs_err files
	History         *history.Summary    // nil unless Run is set and history is on
	Code            *jarscan.Result     // nil unless the jars were scanned
	Exceptions      []jarscan.Exception // from the exception log of Run

	Goal     Goal
	MaxPause units.Seconds // 0 if the user set none
}

// Facts is an Input and the values derived from it. Create it with NewFacts, and treat it as read-only.
// A derived value comes from the GC log if possible, and otherwise from the model of the JDK.
type Facts struct {
	Input
	Outcome hotspot.Outcome // the result of evaluating CommandLine on Target

	Collector jvm.Collector
	// MaxHeap is the maximum heap size or, unless IsMaxHeapKnown, the largest size in the GC log.
	MaxHeap         units.Bytes
	IsMaxHeapKnown  bool
	HasExplicitHeap bool // an option sets the maximum heap size, directly or not
	// ResidentHeap is the part of the heap that was ever written to; 0 if the log shows no collection, unless memory is near its limit.
	ResidentHeap units.Bytes
	// NonHeap is the peak memory usage outside the heap; 0 if it was not measured.
	NonHeap units.Bytes
	// IsMultiMapped is set for non-generational ZGC, which maps its heap three times and so inflates the RSS.
	IsMultiMapped bool
	HasStarted    bool // the JVM is known to have started, whatever Outcome predicts
	// StallRatio is the part of the run spent in pauses and allocation stalls; 0 without a GC log or a process.
	StallRatio units.Ratio

	// PeakLiveSet is the largest live set anywhere in the GC log; 0 without one.
	PeakLiveSet units.Bytes
	// MinSafeHeap is the size below which no patch lowers the heap; 0 before a run.
	MinSafeHeap units.Bytes

	Budget sizing.Budget
	Editor patch.Editor // builds patches for CommandLine
	// Sizing is set only while Advise rewords the findings that name a memory limit, so that a report names only one.
	Sizing *sizing.Recommendation
}

// NewFacts evaluates input.CommandLine on input.Target, and computes the derived values.
func NewFacts(input Input) *Facts {
	f := &Facts{Input: input}
	if input.LaunchOutcome != nil {
		f.Outcome, f.LaunchOutcome = *input.LaunchOutcome, nil
	} else {
		f.Outcome = input.CommandLine.Evaluate(input.Target)
	}
	// Each value may depend on those above it.
	f.Collector = findCollector(f)
	f.Editor = patch.Editor{Target: f.Target, Options: f.CommandLine.Options, Outcome: f.Outcome, Collector: f.Collector}
	f.HasExplicitHeap = f.Editor.HasExplicitHeap()
	f.MaxHeap, f.IsMaxHeapKnown = findMaxHeap(f)
	f.IsMultiMapped = isMultiMapped(f)
	f.ResidentHeap = estimateResidentHeap(f)
	f.NonHeap = measureNonHeap(f)
	f.HasStarted = hasStarted(f)
	if f.Has(GCLog | Process) {
		f.StallRatio = (f.GC.PauseTotal + f.GC.Stalls.Total).RatioTo(f.Run.Elapsed)
	}
	f.Budget = computeBudget(f)
	f.PeakLiveSet = findPeakLiveSet(f)
	f.MinSafeHeap = computeMinSafeHeap(f)
	return f
}

// WithPatch returns the facts for the same input with fix applied to the command line.
func (f *Facts) WithPatch(fix jvm.Patch) *Facts {
	input := f.Input
	input.CommandLine = f.CommandLine.WithPatch(fix)
	return NewFacts(input)
}

// DirectMemoryLimit returns the effective MaxDirectMemorySize, which defaults to the maximum heap size.
func (f *Facts) DirectMemoryLimit() units.Bytes {
	if limit := f.Outcome.Setting("MaxDirectMemorySize"); limit.Explicit() && limit.Bytes() > 0 {
		return limit.Bytes()
	}
	return f.MaxHeap
}

// IsG1HeapUnderused reports whether G1 never filled a fixed heap as far as its young generation may. The pause goal then
// limits the young generation, and a larger heap would not make collections rarer.
func (f *Facts) IsG1HeapUnderused() bool {
	const maxUsageRatio = 0.5 // below G1MaxNewSizePercent=60
	return f.Has(GCLog) && f.Collector == jvm.G1 && f.GC.Heap.FirstCapacity >= f.MaxHeap && f.GC.Heap.Peak > 0 &&
		f.GC.Heap.Peak < f.MaxHeap.Times(maxUsageRatio) && !f.Editor.IsSet(patch.YoungFlags()...)
}

// Goal is the user's optimization objective. The zero value is equivalent to Balanced.
type Goal string

// The goals.
const (
	Balanced   Goal = "balanced"
	Latency    Goal = "latency"
	Throughput Goal = "throughput"
	Footprint  Goal = "footprint"
)
