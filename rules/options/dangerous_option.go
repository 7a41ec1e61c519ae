package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// DangerousOption returns the rule dangerous-option.
func DangerousOption() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.DangerousOption,
		Title: "An option exposes the JVM to attack, or disables an essential feature",
		Explanation: `A debugger or JMX port without authentication lets any client execute code. Other options disable bytecode verification,
the JIT compilers or garbage collection. Each has legitimate uses, so jvet only reports them; --ignore suppresses the rule.`,
		Check: checkDangerousOptions,
	}
}

func checkDangerousOptions(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for _, option := range f.CommandLine.Options {
		hazard, isHazard := curated.FindHazard(option)
		if opensDebugger(f.Target.Release, option) {
			hazard, isHazard = curated.Hazard{
				Effect: "opens the debugger on every network interface",
				Reason: "Any client that can connect to the port can execute code in this JVM. Set the address to 127.0.0.1:PORT, and connect through a tunnel.",
			}, true
		}
		hasRequiredOption := len(hazard.Requires) == 0 || slices.ContainsFunc(curated.NamesOfEach(f.CommandLine.Options), hazard.Requires.Matches)
		if !isHazard || !hasRequiredOption || hasDiagnostic(f, option) || isOverriddenAfter(f, option, option) {
			continue
		}
		severity := advisorySeverity(f)
		if hazard.IsMinor {
			severity = advisor.Info
		}
		findings = append(findings, advisor.Finding{
			Severity: severity, Option: option, Message: evidence.Format("%s %s", evidence.Options("option", option.Text), hazard.Effect), Detail: evidence.Literal(hazard.Reason),
		})
	}
	return findings
}

func opensDebugger(release flagdb.Release, option jvm.Option) bool {
	if !match.AnyPrefix(option.Text, "-agentlib:jdwp=", "-Xrunjdwp:") || !strings.Contains(option.Text, "server=y") {
		return false
	}
	_, address, _ := strings.Cut(option.Text, "address=")
	address, _, _ = strings.Cut(address, ",")
	host, _, hasHost := strings.Cut(address, ":")
	return host == "*" || host == "0.0.0.0" || !hasHost && release.Known() && release.Major <= 8 && strings.Trim(address, "0123456789") == ""
}
