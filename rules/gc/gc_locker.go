package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// Locker returns the rule gc-locker.
func Locker() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.GCLocker,
		Title: "JNI critical sections delay collections",
		Explanation: "While native code accesses an array in a JNI critical section, as compression libraries do, the JVM cannot " +
			"collect. Allocating threads block until the section ends, and a collection with the cause \"GCLocker Initiated " +
			"GC\" follows. From JDK 22, G1 pins the array's region instead.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkGCLocker),
	}
}

// Delayed collections are reported from this count and this fraction of all pauses. Heuristics: a few are normal.
const (
	minLockerPauseCount = 10
	minLockerPauseRatio = 0.2
)

func checkGCLocker(w *window.Window) *advisor.Finding {
	pauses := w.GC.Cause(gclog.CauseGCLocker)
	if pauses.Count < max(minLockerPauseCount, window.Scale(w.GC.PauseCount, minLockerPauseRatio)) {
		return nil
	}
	r := remediation.Manual("No option prevents this on this JDK: pass smaller arrays or direct buffers to native code, or use G1 on JDK 22 or later.")
	if w.Target.Release.AtLeast(22, 0) && w.CPUs > 1 {
		r = remediation.New(w.Editor.SwitchCollector(jvm.G1), "With -XX:+UseG1GC, this JDK pins the array's region and collects the rest.")
	}
	return r.WarnIf(w.ExceedsOverhead(window.TotalExcludingMax(pauses)), "JNI critical sections delay collections",
		"%s of %s waited for a JNI critical section, and took %s.", evidence.Count("gc_locker", pauses.Count, ""),
		evidence.Count("pause", w.GC.PauseCount, "pause"), window.DescribeTime(w, "gc_locker", pauses.Total)).
		WithCost(pauses.Total)
}
