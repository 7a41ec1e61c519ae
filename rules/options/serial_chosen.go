package options

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
)

// SerialChosen returns the rule serial-chosen.
func SerialChosen() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SerialChosen,
		Title: "The JVM selects the Serial collector by default",
		Explanation: `Through JDK 26, a JVM that detects fewer than 2 CPUs or less than 1792 MB selects Serial instead of its usual default. Serial suits
a small heap, but it pauses the application for the entire collection. An explicit collector option suppresses this finding.`,
		Requires: advisor.CompleteCommandLine | advisor.LaunchOptions,
		Check:    checkSerialChosen,
	}
}

func checkSerialChosen(f *advisor.Facts) []advisor.Finding {
	ergonomics := f.Outcome.Ergonomics
	if ergonomics.Collector != jvm.Serial || f.Collector != jvm.Serial || hasCollectorOption(f) {
		return nil
	}
	return []advisor.Finding{{
		Severity: advisor.Info, Message: evidence.Literal("the JVM selects the Serial collector"),
		Detail: evidence.Format("The JVM selects it because %s. Serial suits a small heap; if pauses matter, try -XX:+UseG1GC.", ergonomics.CollectorReason),
	}}
}
