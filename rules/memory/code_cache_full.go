package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CodeCacheFull returns the rule code-cache-full.
func CodeCacheFull() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CodeCacheFull,
		Title: "The code cache is full",
		Explanation: "When the code cache is full, the JVM disables its compilers until it has evicted code, and methods that are not " +
			"yet compiled run in the interpreter. From JDK 11 the JVM logs this. The rule also reports a code cache that has " +
			"been 90% full, from where the JVM evicts code that it must compile again. Only the used part of a larger one becomes resident.",
		ReportLive: true,
		Requires:   advisor.Process,
		Check:      window.CheckWholeRun(checkCodeCacheFull),
	}
}

const (
	// HotSpot's defaults for ReservedCodeCacheSize with and without tiered compilation, and its maximum.
	tieredCodeCacheSize  = 240 * units.MB
	defaultCodeCacheSize = 48 * units.MB
	maxCodeCacheSize     = 2 * units.GB
	// fullCodeCacheRatio is the occupancy from which HotSpot evicts code aggressively (-XX:StartAggressiveSweepingAt=10).
	fullCodeCacheRatio = 0.9
	// initialCodeCacheSize is committed at start-up, whether it is used or not.
	initialCodeCacheSize = 2496 * units.KB
)

func checkCodeCacheFull(w *window.Window) *advisor.Finding {
	cache, size := w.Run.CodeCache, findCodeCacheSize(w)
	message, measured := "the code cache is full, so the JIT compiler was disabled", evidence.Format("The JVM reported this after %s, with a code cache of %s.",
		evidence.Seconds("full_at", cache.FullAt), evidence.Bytes("code_cache", size))
	if cache.FullAt == 0 {
		// A larger committed size means that the reserved size is not the predicted one.
		if cache.Committed < size.Times(fullCodeCacheRatio) || cache.Committed <= initialCodeCacheSize || cache.Committed > size+units.MB {
			return nil
		}
		message, measured = "the code cache is almost full, so the JVM evicts compiled code or stops compiling", evidence.Format("The JVM has committed %s of its %s.",
			evidence.Bytes("committed", cache.Committed), evidence.Bytes("code_cache", size))
	}
	raised := min(max(2*size, defaultCodeCacheSize), maxCodeCacheSize)
	if raised <= size {
		return remediation.Manual("It cannot be larger: check for code that generates classes without end.").Warn(message, "%s", measured)
	}
	fix := patch.Join(w.Editor.Unset("NonNMethodCodeHeapSize", "ProfiledCodeHeapSize", "NonProfiledCodeHeapSize"), w.Editor.Set("-XX:ReservedCodeCacheSize="+raised.FormatOption()))
	finding := remediation.New(fix, "Raise it to %s.", evidence.Bytes("recommended_code_cache", raised)).Warn(message, "%s", measured)
	finding.Option = w.Editor.FindLastSetter("ReservedCodeCacheSize")
	return finding
}

func findCodeCacheSize(w *window.Window) units.Bytes {
	tiered, level := w.Outcome.Setting("TieredCompilation"), w.Outcome.Setting("TieredStopAtLevel")
	switch size := w.Outcome.Setting("ReservedCodeCacheSize"); {
	case size.Explicit():
		return size.Bytes()
	case tiered.Explicit() && !tiered.Bool(), w.Target.Release.Major < 8 && !tiered.Explicit(), level.Value == "1" && w.Target.Release.Major >= 17:
		return defaultCodeCacheSize
	}
	return tieredCodeCacheSize
}
