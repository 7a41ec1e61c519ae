package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// BadModule returns the rule bad-module.
func BadModule() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.BadModule,
		Title: "A module option is malformed, or names a module or package that this JDK does not have",
		Explanation: `--add-opens and --add-exports require MODULE/PACKAGE=ALL-UNNAMED. The JDK's internal packages move between
releases, and the JVM warns about a missing one. An unknown module in --add-modules is fatal: JAXB, JAX-WS
and CORBA were removed in JDK 11, and must now be dependencies of the program.

--fix corrects a package name if that is unambiguous, and otherwise keeps only the names that this JDK has. It keeps an
incubator module, a module that was never in the JDK, such as JavaFX, and a vendor's package: the program may need them.`,
		Check: checkDiagnosticKinds(describeBadModule, flagdb.BadModule, flagdb.Incubating),
	}
}

func describeBadModule(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	option := diagnostic.Option
	if diagnostic.Kind == flagdb.Incubating {
		finding := newDiagnosticFinding(f, diagnostic, jvm.Patch{}, "There is nothing to change if the program uses the module.")
		finding.Severity = advisor.Info
		return finding
	}
	if len(diagnostic.Replacements) > 0 {
		return newDiagnosticFinding(f, diagnostic, replaceOption(f, option, diagnostic.Replacements...))
	}
	text := option.Text
	name, value, _ := strings.Cut(text, "=")
	var reason string
	switch name {
	case "--add-opens", "--add-exports", "--add-reads":
		if !strings.Contains(value, "=") {
			text += "=ALL-UNNAMED"
		}
	case "--add-modules":
		reason = "If the program needs that module's classes, add them as a dependency."
	case "--enable-native-access":
	default:
		return newDiagnosticFinding(f, diagnostic, jvm.Patch{})
	}
	listStart := strings.LastIndexByte(text, '=') + 1
	var paths, retained []string // a module may be the application's
	for _, o := range f.CommandLine.Options {
		if strings.HasPrefix(o.Text, "--module-path=") || strings.HasPrefix(o.Text, "--upgrade-module-path=") {
			paths = append(paths, o.Text)
		}
	}
	for module := range strings.SplitSeq(text[listStart:], ",") {
		if strings.HasPrefix(strings.ToUpper(module), "ALL") && !strings.Contains(module, ".") {
			module = strings.ToUpper(strings.ReplaceAll(module, "_", "-"))
		}
		isRejected := slices.ContainsFunc(evaluateInIsolation(f, append(slices.Clip(paths), text[:listStart]+module)...), func(diagnostic hotspot.Diagnostic) bool {
			return diagnostic.Verdict != flagdb.Unknown && diagnostic.Kind != flagdb.Incubating
		})
		if !isRejected {
			retained = append(retained, module)
		} else if name == "--add-modules" && !flagdb.IsJDKModule(module) {
			return newDiagnosticFinding(f, diagnostic, jvm.Patch{}, "If the module belongs to a library, add its directory to --module-path.")
		}
	}
	if repaired := text[:listStart] + strings.Join(retained, ","); len(retained) > 0 && repaired != option.Text {
		return newDiagnosticFinding(f, diagnostic, replaceOption(f, option, repaired), reason)
	}
	return newDiagnosticFinding(f, diagnostic, replaceOption(f, option), reason)
}
