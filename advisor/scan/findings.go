package scan

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// This file creates the findings that depend on a file and not on a command line.
// Package jvet/rules/files documents the rules that apply only to files.

func newFinding(rule ruleid.ID, severity advisor.Severity, origin jvm.Origin, message, detail evidence.Text) advisor.Finding {
	return advisor.Finding{Rule: rule, Severity: severity, Message: message, Detail: detail, Option: jvm.Option{Origin: origin}}
}

func newUnreadableFinding(path string, err error) advisor.Finding {
	return newFinding(ruleid.UnreadableFile, advisor.Warning, jvm.Origin{File: path},
		evidence.Format("cannot be checked: %s", evidence.Name("error", formatCause(err))), evidence.Text{})
}

func newUnparsableFinding(origin jvm.Origin, err error) advisor.Finding {
	return newFinding(ruleid.UnreadableFile, advisor.Warning, origin,
		evidence.Format("cannot be parsed: %s", evidence.Name("error", formatCause(err))), evidence.Text{})
}

func newGitFailureFinding(directory string, err error) advisor.Finding {
	return newFinding(ruleid.UnreadableFile, advisor.Info, jvm.Origin{File: directory},
		evidence.Literal("files that git ignores are checked too"), evidence.Format("git ls-files failed: %s", evidence.Name("error", formatCause(err))))
}

func newNoFilesFinding(path string) advisor.Finding {
	return newFinding(ruleid.UnreadableFile, advisor.Info, jvm.Origin{File: path},
		evidence.Literal("no script, Dockerfile, manifest or options file was found"), evidence.Text{})
}

// formatCause returns the first line of err, without the path, which the finding already has.
func formatCause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func newJDKMismatchFinding(origin jvm.Origin, selected, target flagdb.Release) advisor.Finding {
	selectedJDK, targetJDK := evidence.Name("selected_jdk", strconv.Itoa(selected.Major)), evidence.Name("target_jdk", strconv.Itoa(target.Major))
	return newFinding(ruleid.ImageJDK, advisor.Warning, origin,
		evidence.Format("this selects JDK %s, but the options were checked for JDK %s", selectedJDK, targetJDK),
		evidence.Format("Select JDK %s first: --fix writes no option that JDK %s rejects.", targetJDK, selectedJDK))
}

func newUnknownJDKFinding(origin jvm.Origin) advisor.Finding {
	return newFinding(ruleid.ImageJDK, advisor.Info, origin, evidence.Literal("the target JDK of these options is unknown"),
		evidence.Literal("Some of them are invalid on some releases. Specify the release with --jdk."))
}

func newMisquoteFinding(origin jvm.Origin, misquote extract.Misquote) advisor.Finding {
	var message, detail string
	switch misquote.Kind {
	case extract.UnexpandedReference, extract.ForwardReference, extract.BuildArgumentAtRunTime:
		return newUnexpandedFinding(origin, misquote)
	case extract.MissingSystemdQuotes:
		message = "systemd drops this option, because an unquoted space ends the assignment"
		detail = `Quote the whole assignment, as in Environment="JAVA_OPTS=-Xms1g -Xmx1g".`
	case extract.LiteralComposeQuotes:
		message = "these quotes are part of the variable's value"
		detail = "Compose does not strip quotes in an environment list. Remove them."
	}
	return newFinding(ruleid.MisquotedOption, advisor.Warning, origin, evidence.Literal(message), evidence.Literal(detail))
}

func newUnexpandedFinding(origin jvm.Origin, misquote extract.Misquote) advisor.Finding {
	name, argument := evidence.Name("variable", misquote.Variable), evidence.Options("option", misquote.Argument)
	finding := advisor.Finding{
		Rule: ruleid.MisquotedOption, Severity: advisor.Error, Option: jvm.Option{Text: misquote.Argument, Origin: origin},
		Message: evidence.Format("java receives %s with the variable unexpanded", argument),
		Detail:  evidence.Literal("No shell expanded the variable in it: start java from sh -c, or put the options in JAVA_TOOL_OPTIONS."),
	}
	switch {
	case misquote.Kind == extract.BuildArgumentAtRunTime:
		finding.Severity, finding.Message = advisor.Warning, evidence.Format("%s is an ARG, which is unset when the container runs", name)
		finding.Detail = evidence.Format("Add ENV %s=$%s after the ARG.", name, name)
	case misquote.Kind == extract.ForwardReference:
		finding.Detail = evidence.Format("Kubernetes expands $(%s) only if an earlier entry of env defines it. Move that entry above this one.", name)
	case misquote.Grammar == extract.Kubernetes:
		finding.Detail = evidence.Format("Kubernetes expands only $(%s), and to exactly one argument. Put a list of options in JAVA_TOOL_OPTIONS.", name)
	case misquote.Grammar == extract.SystemdCommand:
		finding.Detail = evidence.Format("systemd expands $%s only as a whole word. Write ${%s}.", name, name)
	case misquote.Grammar == extract.SystemdEnvironment:
		finding.Detail = evidence.Literal("systemd expands no variable in Environment=. Write the value, or move the option to ExecStart.")
	}
	return finding
}

func newUndecidedFinding(option jvm.Option, release flagdb.Release, test jvm.Origin) advisor.Finding {
	jdk := evidence.Name("target_jdk", strconv.Itoa(release.Major))
	return advisor.Finding{
		Rule: ruleid.UnevaluatedCondition, Severity: advisor.Warning, Option: option,
		Message: evidence.Format("JDK %s rejects %s, which depends on a version condition that jvet cannot evaluate", jdk, evidence.Options("option", option.Text)),
		Detail:  evidence.Format("Verify that the condition at %s excludes JDK %s.", evidence.Name("condition_position", test.String()), jdk),
	}
}

func newUnverifiedFinding(option jvm.Option, release flagdb.Release) advisor.Finding {
	return advisor.Finding{
		Rule: ruleid.UnknownSyntax, Severity: advisor.Warning, Option: option,
		Message: evidence.Format("JDK %s rejects %s", evidence.Name("target_jdk", strconv.Itoa(release.Major)), evidence.Options("option", option.Text)),
		Detail:  evidence.Literal("jvet does not know how this file is used. If the option reaches java, edit it by hand; jvet explain shows its replacement."),
	}
}

// newContextRepairFinding returns the manual-repair finding for an error that only the second pass finds.
func newContextRepairFinding(finding advisor.Finding, reason string) advisor.Finding {
	return newManualRepairFinding(rejectedChange{
		Change: Change{finding.Option, finding.Fix.Add},
		Reason: reason,
	}, nil)
}

func newVendorFlagFinding(option jvm.Option, vendor string) advisor.Finding {
	finding := advisor.Finding{
		Rule: ruleid.UncheckedOption, Severity: advisor.Info, Option: option,
		Message: evidence.Format("%s is not an OpenJDK flag; %s's build may have it", evidence.Options("option", option.Text), evidence.Name("vendor", vendor)),
		Detail:  evidence.Literal("Check it against that build with --java."),
	}
	if similar := flagdb.SuggestFlags(option.FlagName()); len(similar) > 0 {
		finding.Severity, finding.Detail = advisor.Warning, evidence.Format("It resembles %s. %s", evidence.Name("similar_flag", similar[0]), finding.Detail)
	}
	return finding
}

func newManualRepairFinding(rejected rejectedChange, locate func(sourcemap.Position) jvm.Origin) advisor.Finding {
	action := evidence.Format("Replace it with %s", evidence.Options("replacement", rejected.Replacements...))
	switch {
	case len(rejected.Replacements) == 0:
		action = evidence.Literal("Delete it")
	case rejected.isSplit():
		action = evidence.Literal("Pass each option as a separate argument")
	}
	reason := evidence.Format("%s", evidence.Name("reason", rejected.Reason))
	if rejected.Cause.Path != "" {
		reason = evidence.Format("%s at %s", reason, evidence.Name("cause_position", locate(rejected.Cause).String()))
	}
	return advisor.Finding{
		Rule: ruleid.ManualRepair, Severity: advisor.Warning, Option: rejected.Option,
		Message: evidence.Format("%s needs a manual edit", evidence.Options("option", rejected.Option.Text)),
		Detail:  evidence.Format("Not repaired because %s. %s.", reason, action),
	}
}
