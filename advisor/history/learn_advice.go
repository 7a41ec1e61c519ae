package history

import (
	"fmt"
	"slices"

	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

const (
	// maxAdviceCount makes learning terminate in every context.
	maxAdviceCount = 8
	// maxMemoryIncreaseCount stops the growth of a heap whose leak no rule has identified.
	maxMemoryIncreaseCount = 3
	// A trial helps if the pause ratio falls to improvedPauseFactor. Repeated runs of one workload differ by up to 15%.
	improvedPauseFactor = 0.8
	// pauseRatioTolerance is the increase that a trial may cause if it removes a warning about something else.
	pauseRatioTolerance units.Ratio = 0.02
)

// hasFailed reports whether the run's options may have caused its end. A lost run may simply have been stopped with SIGKILL.
func (r Run) hasFailed() bool {
	return r.Outcome == Failed || r.Outcome == OOMKilled || r.Outcome == Lost && r.hasAnyWarning(ruleid.MemoryNearLimit, ruleid.GCDeathSpiral)
}

func (r Run) hasAnyWarning(rules ...ruleid.ID) bool {
	return slices.ContainsFunc(r.Warnings, func(rule ruleid.ID) bool { return slices.Contains(rules, rule) })
}

// evaluateAdviceChange decides the trial that run measured, if any, and starts a trial of its advice.
func (h *History) evaluateAdviceChange(run Run) {
	active := h.findActiveChange(run.Context, AdviceChange)
	if active == nil && !run.Learned.IsZero() || active != nil && !isSamePatch(active.Patch, run.Learned) {
		return // a concurrent run has changed the state since this one started
	}
	next, canContinue := h.buildAdviceChange(run)
	if active != nil && active.Status == OnTrial {
		active.Status, active.Result = compareWithBaseline(active.Baseline, run)
		if active.Status == Extended && !canContinue {
			active.Status = RolledBack
		}
		if active.Status == Extended {
			next.Baseline = active.Baseline
		}
		canContinue = canContinue && (active.Status == Kept || active.Status == Extended)
	}
	if canContinue {
		h.startTrial(next)
	}
}

// compareWithBaseline returns the status of a change that trial ran with, and the measurement behind it.
func compareWithBaseline(baseline, trial Run) (Status, string) {
	pauses := fmt.Sprintf("time in GC pauses went from %s to %s", baseline.PauseRatio, trial.PauseRatio)
	isComplete := trial.ExitCode != nil && *trial.ExitCode == 0
	switch {
	case trial.hasFailed() && baseline.hasFailed():
		return Extended, "the run still " + trial.DescribeOutcome()
	case trial.hasFailed(), trial.Outcome == Lost && !baseline.EndedAbnormally():
		return RolledBack, "the run " + trial.DescribeOutcome()
	case !isComplete && trial.Elapsed < baseline.Elapsed/2:
		return OnTrial, "" // it was stopped before the problem could recur
	case baseline.hasFailed():
		return Kept, "the run no longer fails"
	case trial.PauseRatio < baseline.PauseRatio*improvedPauseFactor:
		return Kept, pauses
	case len(baseline.Warnings) == 0 || trial.hasAnyWarning(baseline.Warnings[0]):
		return RolledBack, pauses
	case trial.PauseRatio <= baseline.PauseRatio+pauseRatioTolerance,
		baseline.hasAnyWarning(ruleid.HeapExceedsLimit, ruleid.MemoryNearLimit, ruleid.HeapTooLarge) && len(trial.Warnings) == 0,
		trial.PauseMax < baseline.PauseMax/2 && len(trial.Warnings) == 0:
		return Kept, fmt.Sprintf("%s is resolved", baseline.Warnings[0])
	}
	return RolledBack, pauses
}

// buildAdviceChange returns the change that adds run's advice to its learned options, and whether it may be tried.
func (h *History) buildAdviceChange(run Run) (Change, bool) {
	if run.Advice.IsZero() || len(run.Warnings) == 0 {
		return Change{}, false
	}
	change := Change{Context: run.Context, Kind: AdviceChange, Patch: composePatches(run.Learned, run.Advice), Reason: string(run.Warnings[0]), Baseline: run}
	earlier := h.listChanges(run.Context, AdviceChange)
	// The advice for the same problem varies slightly between runs, so a rollback covers every value of its flags.
	wasRolledBack := slices.ContainsFunc(earlier, func(other Change) bool {
		return (other.Status == RolledBack || other.Status == Extended && run.Learned.IsZero()) &&
			other.Reason == change.Reason && slices.Equal(listAddedFlags(other.Patch), listAddedFlags(change.Patch))
	})
	isRepeated := slices.ContainsFunc(earlier, func(other Change) bool { return isSamePatch(other.Patch, change.Patch) })
	if wasRolledBack || isRepeated || len(earlier) >= maxAdviceCount {
		return change, false
	}
	if setsMemorySize(run.Advice) {
		resizes := slices.DeleteFunc(earlier, func(other Change) bool { return !setsMemorySize(other.Patch) })
		return change, len(resizes) < maxMemoryIncreaseCount && !run.hasAnyWarning(ruleid.HeapLeak, ruleid.ClassLoaderLeak)
	}
	return change, true
}

func setsMemorySize(patch jvm.Patch) bool {
	return slices.ContainsFunc(listAddedFlags(patch), func(flag string) bool {
		return flag == "MaxHeapSize" || flag == "MaxMetaspaceSize" || flag == "MaxDirectMemorySize" || flag == "MaxPermSize"
	})
}

func listAddedFlags(patch jvm.Patch) (flags []string) {
	for _, option := range jvm.NewOptions(patch.Add...) {
		flags = append(flags, option.Flags()...)
	}
	slices.Sort(flags)
	return flags
}

// composePatches returns the patch that has the effect of first followed by second.
func composePatches(first, second jvm.Patch) jvm.Patch {
	subtract := func(options, others []string) []string {
		return slices.DeleteFunc(slices.Clone(options), func(option string) bool { return slices.Contains(others, option) })
	}
	return jvm.Patch{
		Remove: slices.Concat(first.Remove, subtract(second.Remove, first.Add)),
		Add:    slices.Concat(subtract(first.Add, second.Remove), second.Add),
	}
}
