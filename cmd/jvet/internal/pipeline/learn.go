package pipeline

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/history"
	"jvet/advisor/patch"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/jvm"
)

// readLearnedHistory returns the history from which the launch that facts describes may learn, and starts its record
// as a learning run. The history is empty if there is none.
func (l *launch) readLearnedHistory(facts *advisor.Facts) history.History {
	recorder := l.newRecorder()
	if recorder == nil {
		l.console.Warn("JVET_APPLY=learn has no effect without history; set JVET_STATE_DIR, and do not turn off JVET_HISTORY")
	}
	if recorder == nil || facts.Target.VM != flagdb.HotSpot || l.commandLine.IsIncomplete {
		return history.History{}
	}
	options := l.commandLine.Options
	l.record.Context, l.record.CanTuneStartup = computeContext(facts), !slices.ContainsFunc(options, configuresCompiler)
	l.record.CanChangeCollector = facts.Collector == jvm.G1 && facts.Goal != advisor.Latency && facts.MaxPause == 0 && !slices.ContainsFunc(options, configuresCollector)
	return recorder.readHistory()
}

// applyLearnedOptions applies selection to the launch that facts describes, and notes it in the run's record.
func (l *launch) applyLearnedOptions(facts *advisor.Facts, selection history.Selection) {
	learned := jvm.Patch{Remove: selection.Patch.Remove, Add: slices.Concat(selection.Patch.Add, selection.StartupOptions)}
	if learned.IsZero() {
		return
	}
	if patch.AddsDiagnostic(facts.Outcome, facts.WithPatch(learned).Outcome) {
		l.newRecorder().updateHistory(func(stored *history.History) {
			stored.RollBackActive(l.record.Context, "the JDK does not accept the options")
		})
		return
	}
	l.record.Learned, l.record.StartupOptions = selection.Patch, selection.StartupOptions
	l.applyPatch("applied learned options ("+strings.Join(selection.Reasons, ", ")+")", learned)
}

// computeContext returns a digest of everything whose change invalidates learned options.
// System properties are excluded, because they often contain secrets or values that differ in every launch.
func computeContext(facts *advisor.Facts) string {
	digest, machine := fnv.New64a(), facts.Target.Machine
	fmt.Fprintln(digest, facts.Target.Release, int64(machine.ContainerMemory()), machine.CPUs(), facts.Goal, float64(facts.MaxPause))
	if machine.ContainerMemory() == 0 {
		fmt.Fprintln(digest, int64(machine.HostMemory>>30)) // the exact size varies between boots
	}
	for _, option := range facts.CommandLine.Options {
		if len(option.Flags()) > 0 && !strings.ContainsAny(option.Text, `/\`) { // a path may contain a timestamp or a pod name
			fmt.Fprintln(digest, option.String())
		}
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}

func configuresCompiler(option jvm.Option) bool {
	name := option.FlagName()
	return slices.Contains([]string{"-Xint", "-Xcomp", "-Xbatch", "-client"}, option.Text) ||
		strings.Contains(name, "Tier") || strings.Contains(name, "Compil") || strings.Contains(name, "JVMCI")
}

func configuresCollector(option jvm.Option) bool {
	name := option.FlagName()
	return strings.Contains(name, "GC") || name == "UseStringDeduplication" || len(curated.CollectorsOf(name)) > 0
}
