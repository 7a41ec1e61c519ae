package lifecycle

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
)

const (
	// minClassLoadRatio is the part of start-up that class loading must take. Heuristic: an archive removes most of that part.
	minClassLoadRatio units.Ratio = 0.25
	// minLoadedClassCount excludes programs that load little beyond the JDK's default archive of about 1,300 classes.
	minLoadedClassCount = 1500
)

// SlowStartup reports a start-up that a class-data archive would shorten.
func SlowStartup() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SlowStartup,
		Title: "Class loading dominates the start-up",
		Explanation: `The JVM's counters show that reading, parsing and verifying classes took at least a quarter of the start-up.
			With JVET_APPLY=cache, jvet builds a class-data sharing archive after the next run, and later launches map the classes from it.`,
		Requires: advisor.Process,
		Check:    checkSlowStartup,
	}
}

func checkSlowStartup(facts *advisor.Facts) []advisor.Finding {
	run := facts.Run
	if run.Startup == 0 || run.LoadedClassCount < minLoadedClassCount || run.ClassLoadTime.RatioTo(run.Startup) < minClassLoadRatio ||
		!facts.Target.Release.AtLeast(11, 0) || facts.Editor.IsSet("SharedArchiveFile", "AOTCache") || run.Failed() {
		return nil
	}
	return []advisor.Finding{{
		Severity: advisor.Info,
		Message: evidence.Format("loading %s classes took %s, with a start-up of %s; JVET_APPLY=cache shortens it",
			evidence.Count("loaded_class", run.LoadedClassCount, ""), evidence.Seconds("class_load", run.ClassLoadTime), evidence.Seconds("startup", run.Startup)),
	}}
}
