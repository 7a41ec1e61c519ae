package hotspot

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

func (e *evaluator) readFlag(option jvm.Option) {
	parsed := jvm.SplitFlag(strings.TrimPrefix(option.Text, "-XX:"))
	flag := e.lookupFlag(parsed.Name)
	if e.isUnmodeled {
		flag = flagdb.LastEffectiveFlag(parsed.Name)
	}
	// On JDK 8, IgnoreUnrecognizedVMOptions suppresses every error here. Later releases suppress only unknown names.
	isSuppressed := e.ignoresUnrecognized && (e.Release.Major <= 8 || parsed.Operator == ":=")
	if flag.Status == flagdb.Absent && e.Release.Major <= 8 {
		flag = e.matchObsoletePrefix(flag)
	}
	switch flag.Status {
	case flagdb.Absent:
		if comment := strings.HasPrefix(option.Text, "-XX:#"); comment && !e.ignoresUnrecognized {
			e.reportWarning(unconditionalSink, flagdb.Unrecognized, option, "The JVM treats it as a comment, and reports it as unrecognized.")
		} else if !e.ignoresUnrecognized {
			e.rejectFlag(option, parsed.Name)
		}
	case flagdb.Ignored:
		if !isSuppressed {
			e.reportWarning(vmWarningSink, flagdb.Obsolete, option, "This JDK ignores the option."+e.describeLastSupport(flag.Name))
		}
	case flagdb.StatusUnknown:
		e.reportUnknownFlag(option, parsed.Name)
		if flag.Type != "" && e.validateSyntax(flag, parsed).Kind == "" {
			e.storeFlag(flag, parsed, option)
		}
	default:
		diagnostics := e.validateFlag(flag, parsed, option)
		if len(diagnostics) == 0 || !isSuppressed {
			e.diagnostics = append(e.diagnostics, diagnostics...)
			e.warnDeprecated(flag, parsed, option)
			if len(diagnostics) == 0 || diagnostics[len(diagnostics)-1].Kind == flagdb.Locked {
				e.storeFlag(flag, parsed, option)
			}
		}
	}
}

// matchObsoletePrefix models JDK 7 and 8, which treat any name that starts with an obsolete flag's name as that flag.
func (e *evaluator) matchObsoletePrefix(flag flagdb.Flag) flagdb.Flag {
	const minNameLength = 6
	for name := range flagdb.FlagTable.Keys(flag.Name[:min(len(flag.Name), minNameLength)]) {
		if strings.HasPrefix(flag.Name, name) && e.lookupFlag(name).Status == flagdb.Ignored {
			return e.lookupFlag(name)
		}
	}
	return flag
}

// validateFlag checks the unlock option, syntax and value of a flag that this JVM has.
func (e *evaluator) validateFlag(flag flagdb.Flag, parsed jvm.FlagOption, option jvm.Option) []Diagnostic {
	var diagnostics []Diagnostic
	if flag.Unlock != "" && !e.isEnabled(jvm.SplitFlag(flag.Unlock[len("-XX:"):]).Name) {
		kind := strings.TrimSuffix(strings.TrimSuffix(flag.Unlock[len(flagdb.UnlockPrefix):], "VMOptions"), "Features")
		diagnostics = append(diagnostics, Diagnostic{Kind: flagdb.Locked, Replacements: []string{flag.Unlock, option.Text},
			Detail: fmt.Sprintf("The flag is %s, so %s must precede it.", strings.ToLower(kind), flag.Unlock)})
	}
	if diagnostic := e.validateSyntax(flag, parsed); diagnostic.Kind != "" {
		diagnostics = append(diagnostics, diagnostic)
	}
	for i := range diagnostics {
		diagnostics[i].Verdict, diagnostics[i].Option = flagdb.Fails, option
	}
	return diagnostics
}

func (e *evaluator) validateSyntax(flag flagdb.Flag, parsed jvm.FlagOption) Diagnostic {
	diagnostic := Diagnostic{Kind: flagdb.BadSyntax}
	switch {
	case flag.Type == "":
		return Diagnostic{}
	case flag.Type == "bool":
		if parsed.Sign != "" && parsed.Operator == "" {
			return Diagnostic{}
		}
		diagnostic.Detail = fmt.Sprintf("%s is a boolean flag, set with + or - and no value.", parsed.Name)
		if on, err := strconv.ParseBool(cmp.Or(parsed.Value, "true")); err == nil && on && parsed.Sign != "-" {
			diagnostic.Replacements = []string{"-XX:+" + parsed.Name}
		} else if err == nil && !on {
			diagnostic.Replacements = []string{"-XX:-" + parsed.Name}
		}
	case parsed.Sign != "" || parsed.Operator == "" || parsed.Operator == ":=" && !flag.IsString():
		diagnostic.Detail = fmt.Sprintf("The flag requires a value and no sign: -XX:%s=VALUE.", parsed.Name)
		if parsed.Value != "" && parsed.Sign != "-" {
			diagnostic.Replacements = []string{"-XX:" + parsed.Name + "=" + parsed.Value}
		}
	case flag.IsString() || jvm.HasPlaceholder(parsed.Value):
		return Diagnostic{}
	default:
		return e.validateNumber(flag, parsed)
	}
	return diagnostic
}

func (e *evaluator) validateNumber(flag flagdb.Flag, parsed jvm.FlagOption) Diagnostic {
	diagnostic := Diagnostic{Kind: flagdb.BadValue}
	value, ok := parseNumber(e.Release, flag.Type, parsed.Value)
	if ok {
		validRange := describeViolatedRange(flag, value)
		if validRange == "" {
			return Diagnostic{}
		}
		diagnostic.Detail = fmt.Sprintf("%s must be %s.", flag.Name, validRange)
		return diagnostic
	}
	diagnostic.Detail = flag.Name + " requires " + describeNumberSyntax(e.Release, flag.Type) + "."
	if normalized := normalizeNumber(flag, parsed.Value); normalized != "" {
		if value, ok := parseNumber(e.Release, flag.Type, normalized); ok && describeViolatedRange(flag, value) == "" {
			diagnostic.Replacements = []string{"-XX:" + parsed.Name + "=" + normalized}
		}
	}
	return diagnostic
}

func (e *evaluator) storeFlag(flag flagdb.Flag, parsed jvm.FlagOption, option jvm.Option) {
	name, value := flag.Name, parsed.Value
	switch {
	case parsed.Sign != "":
		value = strconv.FormatBool(parsed.Sign == "+")
	case !flag.IsString() && !jvm.HasPlaceholder(value):
		value, _ = parseNumber(e.Release, flag.Type, value)
	}
	if name == "NativeMemoryTracking" && flagdb.Span("9-16").Contains(e.Release) && !option.Origin.Source.IsReadByLauncher() {
		e.reportWarning(vmWarningSink, flagdb.Constraint, option, "In this JDK the java launcher initializes Native Memory Tracking, so the flag works only on the command line.")
	}
	e.setValue(name, value, option)
	if flag.AliasFor != "" && !flag.IsLogAlias() {
		e.setValue(flag.AliasFor, value, option)
	}
}

func (e *evaluator) warnDeprecated(flag flagdb.Flag, parsed jvm.FlagOption, option jvm.Option) {
	switch {
	case flag.Status != flagdb.AcceptedWarning:
	case flag.IsLogAlias():
		replacement := flag.AliasFor
		if parsed.Sign == "-" {
			replacement += "=off"
		}
		e.reportWarning("arguments", flagdb.Deprecated, option, "The flag is a deprecated alias of an -Xlog option.", replacement)
	case flag.AliasFor != "":
		e.reportWarning(vmWarningSink, flagdb.Deprecated, option, "The flag is a deprecated alias of "+flag.AliasFor+".", "-XX:"+parsed.Sign+flag.AliasFor+parsed.Operator+parsed.Value)
	default:
		e.reportWarning(vmWarningSink, flagdb.Deprecated, option, "The flag is deprecated, and still has an effect."+e.describeRemoval(flag.Name))
	}
}
