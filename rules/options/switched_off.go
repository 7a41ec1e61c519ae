package options

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/curated"
)

// SwitchedOff returns the rule switched-off.
func SwitchedOff() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SwitchedOff,
		Title: "A flag tunes a feature that is disabled",
		Explanation: `In -XX:-Name the minus sign disables the flag; it is not a separator. Some flags, such as HeapDumpPath, have no effect
unless a boolean flag is enabled. It is a warning if an option disables that flag, and an info finding if none enables it.`,
		Check: checkSwitchedOff,
	}
}

func checkSwitchedOff(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	var reported []string
	for _, option := range f.CommandLine.Options {
		if option.FlagName() == "" {
			continue
		}
		dependency, dependent := curated.FindDependency(option.FlagName())
		if !dependent || hasDiagnostic(f, option) || slices.Contains(reported, dependency.EnablingFlags[0]) || !f.Target.Flag(dependency.EnablingFlags[0]).HasEffect() ||
			slices.ContainsFunc(dependency.EnablingFlags, func(name string) bool { return f.Outcome.Setting(name).Bool() }) {
			continue
		}
		reported = append(reported, dependency.EnablingFlags[0])
		enableOption := "-XX:+" + dependency.EnablingFlags[0]
		// A flag that is enabled and then disabled was disabled deliberately.
		if setters := f.Outcome.Setting(dependency.EnablingFlags[0]).SetBy; len(setters) == 1 {
			findings = append(findings, advisor.Finding{
				Severity: advisor.Warning, Option: setters[0], Fix: replaceOption(f, setters[0], enableOption),
				Message: evidence.Format("the minus sign in %s disables the flag", evidence.Options("disabling_option", setters[0].Text)),
				Detail:  evidence.Format("Therefore %s has no effect. %s Use %s.", evidence.Options("option", option.Text), dependency.Consequence, enableOption),
			})
		} else if len(setters) == 0 && !f.CommandLine.IsIncomplete {
			findings = append(findings, advisor.Finding{
				Severity: advisor.Info, Option: option,
				Message: evidence.Format("%s has no effect without %s", evidence.Options("option", option.Text), enableOption), Detail: evidence.Literal(dependency.Consequence),
			})
		}
	}
	return findings
}
