package pipeline

import (
	"os"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/history"
	"jvet/advisor/report"
	"jvet/advisor/ruleid"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/hostfs"
	"jvet/launcher/limits"
)

// prepare applies JVET_APPLY and JVET_STRICT, and reports whether java may start.
// By default it does nothing: the options are checked while the JVM starts.
func (l *launch) prepare() bool {
	if !l.Fix && !l.Size && !l.Learn && !l.Cache && !l.Strict {
		return true
	}
	facts := l.applyRepairsAndSize()
	if l.Strict && !l.checkStrictly(facts) {
		return false
	}
	if len(l.commandLine.Program) == 0 {
		return true
	}
	if l.Cache {
		l.Ignore = append(l.Ignore, string(ruleid.SlowStartup))
	}
	var stored history.History
	if l.Learn {
		stored = l.readLearnedHistory(facts)
	}
	// The archive depends on the learned collector and heap, and a trial of start-up options depends on the archive.
	advice := stored.SelectAdvice(l.record.Context)
	l.record.HasArchive = l.Cache && l.prepareArchive(withPatch(facts, advice.Patch))
	l.applyLearnedOptions(facts, stored.AddStartupOptions(advice, l.record))
	return true
}

// applyRepairsAndSize applies JVET_APPLY=fix and size, and returns the facts about the resulting launch.
func (l *launch) applyRepairsAndSize() *advisor.Facts {
	machine, _ := limits.Read()
	input := advisor.Input{
		Target: hotspot.Target{Build: l.jdk.Build, Machine: machine, Host: hostfs.Local{}}, CommandLine: l.commandLine, Goal: l.Goal, MaxPause: l.MaxPause,
	}
	if l.Fix || l.Size || l.Strict {
		input.Target = l.jdk.RefineTarget(input.Target, l.commandLine.Options)
	}
	facts := advisor.NewFacts(input)
	applyPatch := func(summary string, patch jvm.Patch) {
		if !patch.IsZero() {
			l.applyPatch(summary, patch)
			input.CommandLine = l.commandLine
			facts = advisor.NewFacts(input)
		}
	}
	if l.Fix {
		applyPatch("repaired the options for JDK "+l.jdk.Release.String(), advisor.Repair(facts, l.EnabledRules()).Patch)
	}
	if l.Size && l.jdk.VM == flagdb.HotSpot {
		applyPatch("sized the JVM for "+machine.UsableMemory().String()+" and "+units.FormatCPUs(machine.CPUs()), advisor.Size(facts))
	}
	return facts
}

func withPatch(facts *advisor.Facts, patch jvm.Patch) *advisor.Facts {
	if patch.IsZero() {
		return facts
	}
	return facts.WithPatch(patch)
}

// checkStrictly reports whether the preflight finds no error. Otherwise it reports the errors.
func (l *launch) checkStrictly(final *advisor.Facts) bool {
	advice := advisor.Advise(final, l.EnabledRules())
	errorFindings := slices.DeleteFunc(slices.Clone(advice.Findings), func(f advisor.Finding) bool { return f.Severity < advisor.Error })
	if len(errorFindings) > 0 {
		if !l.DryRun {
			monitor.RecordRejection(monitor.Job{PID: os.Getpid(), Config: l.Config, Console: l.console}, report.New(final, advice))
		}
		l.console.Reject(report.ConvertFindings(errorFindings), "java was not started, as JVET_STRICT is set and the preflight found "+units.FormatCount(len(errorFindings), "error"))
	}
	return len(errorFindings) == 0
}

// applyPatch patches the command line, and prints summary followed by the changes.
func (l *launch) applyPatch(summary string, patch jvm.Patch) {
	var changes []string
	if len(patch.Remove) > 0 {
		changes = append(changes, "removed "+strings.Join(jvm.MaskAll(patch.Remove), " "))
	}
	if len(patch.Add) > 0 {
		changes = append(changes, "added "+strings.Join(jvm.MaskAll(patch.Add), " "))
	}
	l.commandLine = l.MarkOrigins(l.jdk.Release, l.commandLine.WithPatch(patch))
	l.console.Info(summary + ": " + strings.Join(changes, "; "))
}
