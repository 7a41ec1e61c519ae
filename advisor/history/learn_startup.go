package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// startupCandidate is a compiler setting for applications whose runs all end within maxElapsed.
type startupCandidate struct {
	options    string
	maxElapsed units.Seconds
	// hasCliff marks a setting that makes a long computation several times slower.
	hasCliff bool
}

// startupCandidates are tried in order. The first starts faster.
var startupCandidates = [...]startupCandidate{
	{"-XX:TieredStopAtLevel=1", 5, true},
	// C2 compiles only code that stays hot, so a long computation still reaches full speed.
	{"-XX:Tier4InvocationThreshold=500000 -XX:Tier4MinInvocationThreshold=60000 -XX:Tier4CompileThreshold=1500000 -XX:Tier4BackEdgeThreshold=1500000", 20, false},
}

// startupCollector is tried on top of a kept candidate. It starts no collector threads and has a cheaper write barrier than G1.
const startupCollector = "-XX:+UseSerialGC"

const (
	// A trial is decided from minSampleCount runs on each side if it is a clear gain, and otherwise from maxSampleCount.
	minSampleCount = 3
	maxSampleCount = 6
	minStartupGain = 0.05
	// A trial ends early if even its fastest of two runs exceeds the slowest other run by this factor.
	maxSlowdownFactor = 1.1
	// minStartupRatio is the part of a run that must be start-up. The settings slow down a computation that follows it.
	minStartupRatio = 0.25
	// maxCPUGrowth is the CPU time, relative to the baseline, at which a run has grown too long for a setting with a cliff.
	maxCPUGrowth = 3
)

func findStartupCandidate(options []string) startupCandidate {
	for _, candidate := range startupCandidates {
		if strings.HasPrefix(strings.Join(options, " "), candidate.options) {
			return candidate
		}
	}
	return startupCandidate{}
}

// isTooLong reports whether run rules out the candidate, whose trial started after baseline.
func (c startupCandidate) isTooLong(run, baseline Run) bool {
	return run.Elapsed > c.maxElapsed || c.hasCliff && run.CPU > maxCPUGrowth*baseline.CPU
}

// listSamples returns the completed runs since the start of the trial that differ from reference at most in whether they used change.
func (h *History) listSamples(change *Change, reference Run) (with, without []Run) {
	for _, run := range h.Runs {
		isComparable := run.Outcome == Exited && !run.StartedAt.Before(change.Baseline.StartedAt) && run.Context == reference.Context && run.Workload == reference.Workload &&
			run.HasArchive == reference.HasArchive && isSamePatch(run.Learned, reference.Learned)
		if isComparable && slices.Equal(run.StartupOptions, change.Patch.Add) {
			with = append(with, run)
		} else if isComparable && slices.Equal(run.StartupOptions, change.Baseline.StartupOptions) {
			without = append(without, run)
		}
	}
	return with, without
}

func compareElapsed(a, b Run) int { return cmp.Compare(a.Elapsed, b.Elapsed) }

// evaluateStartupChanges applies the result of run to the active changes. A rollback also applies to the later changes, which include it.
func (h *History) evaluateStartupChanges(run Run) {
	var rollbackReason string
	for index := range h.Changes {
		switch change := &h.Changes[index]; {
		case change.Context != run.Context || change.Kind != StartupChange || !change.IsActive():
		case rollbackReason != "":
			change.Status, change.Result = RolledBack, rollbackReason
		default:
			if h.evaluateStartupChange(change, run); change.Status == RolledBack {
				rollbackReason = change.Result
			}
		}
	}
}

func (h *History) evaluateStartupChange(change *Change, run Run) {
	isApplied := slices.Equal(run.StartupOptions, change.Patch.Add)
	newWarnings := slices.DeleteFunc(slices.Clone(run.Warnings), func(rule ruleid.ID) bool { return change.Baseline.hasAnyWarning(rule) })
	with, without := h.listSamples(change, run)
	switch {
	case findStartupCandidate(change.Patch.Add).isTooLong(run, change.Baseline):
		change.Status, change.Result = RolledBack, fmt.Sprintf("a run took %s and %s of CPU time", run.Elapsed, run.CPU)
	case isApplied && run.EndedAbnormally():
		change.Status, change.Result = RolledBack, "a run "+run.DescribeOutcome()
	case isApplied && len(newWarnings) > 0:
		change.Status, change.Result = RolledBack, fmt.Sprintf("a run reported %s", newWarnings[0])
	case change.Status == OnTrial && len(with) >= 2 && len(without) > 0 &&
		slices.MinFunc(with, compareElapsed).Elapsed > maxSlowdownFactor*slices.MaxFunc(without, compareElapsed).Elapsed:
		change.Status, change.Result = RolledBack, "every run with it was slower"
	case change.Status == OnTrial && min(len(with), len(without)) >= minSampleCount:
		readElapsed := func(run Run) units.Seconds { return run.Elapsed }
		before, after := stats.ComputeMedian(without, readElapsed), stats.ComputeMedian(with, readElapsed)
		change.Result = fmt.Sprintf("the median run went from %s to %s", before, after)
		if after <= before*(1-minStartupGain) {
			change.Status = Kept
		} else if len(with) >= maxSampleCount {
			change.Status = RolledBack
		}
	}
}

// proposeStartupChange starts a trial of the first untried candidate for which every recorded run of the context is short.
// Once a candidate is kept, it starts a trial of the startupCollector.
func (h *History) proposeStartupChange(run Run) {
	advice, active := h.findActiveChange(run.Context, AdviceChange), h.findActiveChange(run.Context, StartupChange)
	isComplete := run.Outcome == Exited && (run.ExitCode == nil || *run.ExitCode < 128)
	isMostlyComputation := run.Startup > 0 && run.Startup < minStartupRatio*run.Elapsed
	if !run.CanTuneStartup || !isComplete || isMostlyComputation || advice != nil && advice.Status == OnTrial {
		return
	}
	switch {
	case active == nil && len(run.StartupOptions) == 0:
		for _, candidate := range startupCandidates {
			hasLongRun := slices.ContainsFunc(h.Runs, func(other Run) bool { return other.Outcome == Running || candidate.isTooLong(other, run) })
			if !hasLongRun && h.startUntriedChange(strings.Fields(candidate.options), run) {
				return
			}
		}
	case active != nil && active.Status == Kept && slices.Equal(run.StartupOptions, active.Patch.Add) &&
		run.CanChangeCollector && advice == nil && !slices.Contains(run.StartupOptions, startupCollector):
		h.startUntriedChange(append(slices.Clone(run.StartupOptions), startupCollector), run)
	}
}

// startUntriedChange starts a trial of options against baseline, and reports false if they have been tried before.
func (h *History) startUntriedChange(options []string, baseline Run) bool {
	if slices.ContainsFunc(h.listChanges(baseline.Context, StartupChange), func(change Change) bool { return slices.Equal(change.Patch.Add, options) }) {
		return false
	}
	h.startTrial(Change{Context: baseline.Context, Kind: StartupChange, Patch: jvm.Patch{Add: options}, Reason: "short runs", Baseline: baseline})
	return true
}
