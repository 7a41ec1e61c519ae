package memory

import (
	"jvet/advisor/evidence"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// certainLeakDuration is the growth time from which a larger heap or limit is no longer worth trying. Heuristic.
const certainLeakDuration = 30 * units.Minute

// minLeakSize is the least growth that is reported as a leak. Heuristic: less is within the noise of floating garbage.
const minLeakSize = 16 * units.MB

// describeGrowth returns "from 10 MB to 90 MB in 5 min (16 MB/min)".
func describeGrowth(g trend.Growth) evidence.Text {
	return evidence.Format("from %s to %s in %s (%s)", evidence.Bytes("growth_from", g.From.Size), evidence.Bytes("growth_to", g.To.Size),
		evidence.Seconds("growth_duration", g.Duration()), evidence.Rate("growth", g.Rate))
}

func describeTimeToExhaust(g trend.Growth, headroom units.Bytes) evidence.Item {
	return evidence.Seconds("time_to_exhaustion", g.TimeToExhaust(headroom))
}

func investigateHeapLeak(w *window.Window) remediation.Remediation {
	classes := remediation.Remediation{Text: describeClasses(w)}
	if w.Run.HeapDump != "" {
		return classes.With(remediation.Manual("No JVM option fixes a leak: the heap dump %s shows what retains the memory.", evidence.Name("heap_dump", w.Run.HeapDump)))
	}
	return classes.With(remediation.Manual("No JVM option fixes a leak. To see what retains the memory, take a heap dump with "+
		"\"jcmd %s GC.heap_dump heap.hprof\", or run with -XX:+HeapDumpOnOutOfMemoryError.", formatPID(w)))
}

// growHeapToRuleOutLeak returns the remediation for a run that cannot distinguish a small heap from a leak.
func growHeapToRuleOutLeak(w *window.Window) remediation.Remediation {
	return remediation.GrowHeap(w).With(remediation.Manual("If a larger heap also fills, it is a leak."))
}

func investigateClassLoaderLeak() remediation.Remediation {
	return remediation.Manual("No JVM option fixes a leak. \"jcmd PID VM.classloader_stats\" counts the class loaders, and a heap dump shows what references them.")
}
