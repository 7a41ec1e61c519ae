package scan

import (
	"slices"
	"strconv"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/toolchain"
	"jvet/flagdb"
)

// This file reports what blocks an upgrade other than an option.

// reportDependencies reports the dependencies that the stated release does not satisfy.
func (e *evaluation) reportDependencies() {
	major := e.Stated.Release.Major
	if major == 0 {
		return
	}
	jdk := evidence.Name("target_jdk", strconv.Itoa(major))
	for _, dependency := range e.doc.Dependencies {
		report := func(rule ruleid.ID, message, detail evidence.Text) {
			e.reportFinding(dependency.Offset, newFinding(rule, advisor.Warning, e.locateOffset(dependency.Offset), message, detail))
		}
		switch dependency.Kind {
		case extract.CompilerRelease:
			if release, oldest := toolchain.ParseCompilerRelease(dependency.Text), toolchain.OldestCompilerRelease(major); 0 < release && release < oldest {
				report(ruleid.BuildTool, evidence.Format("javac %s rejects release %s", jdk, evidence.Name("release", strconv.Itoa(release))),
					evidence.Format("Compile for release %s or later, or with a toolchain that selects an older JDK.", evidence.Name("oldest_release", strconv.Itoa(oldest))))
			}
		case extract.GradleVersion:
			if oldest := toolchain.OldestGradleVersion(major); toolchain.CompareVersions(dependency.Text, oldest) < 0 {
				report(ruleid.BuildTool, evidence.Format("Gradle %s does not support running on JDK %s", evidence.Name("gradle_version", dependency.Text), jdk),
					evidence.Format("Update the wrapper to %s or later, or run Gradle on an older JDK.", evidence.Name("oldest_gradle_version", oldest)))
			}
		case extract.JDKFile:
			if removal, _ := toolchain.Lookup(dependency.Text); removal.Release <= major {
				report(ruleid.RemovedJDKFile, evidence.Format("JDK %s has no %s", jdk, evidence.Name("file", removal.Name)),
					evidence.Format("It was removed in JDK %s. %s", evidence.Name("removed_in", strconv.Itoa(removal.Release)), evidence.Literal(removal.Alternative)))
			}
		case extract.VersionCheck:
			report(ruleid.VersionCheck, evidence.Format("this version test makes the script exit on JDK %s", jdk),
				evidence.Format("java -version prints %s there. Correct the test or the code that parses the version.", evidence.Name("version", strconv.Quote(dependency.Text))))
		case extract.ShellEntrypoint: // it does not depend on the release, so evaluateDocument reports it
		}
	}
}

// reportShellEntrypoints reports each container whose shell stays the parent of java.
func (e *evaluation) reportShellEntrypoints() {
	for _, dependency := range e.doc.Dependencies {
		if dependency.Kind == extract.ShellEntrypoint {
			e.reportFinding(dependency.Offset, newFinding(ruleid.ShellEntrypoint, advisor.Info, e.locateOffset(dependency.Offset),
				evidence.Literal("the container's shell starts java without exec"),
				evidence.Literal("A shell that remains PID 1 does not forward SIGTERM, so shutdown hooks do not run. Write exec java.")))
		}
	}
}

// reportOldImages reports each image that runs the application on a JDK older than every target.
func (e *evaluation) reportOldImages() {
	oldest := slices.MinFunc(append(slices.Clone(e.EarlierReleases), e.Stated.Release), flagdb.Release.Compare)
	for _, source := range e.doc.JDKSources {
		if c := source.Container; source.Kind != extract.ImageSource || c == nil || c.ImageOffset != source.Offset || c.IsBuildStage {
			continue
		}
		if jdk, isCertain := parseSource(e.path, source); isCertain && jdk.Release.Known() && jdk.Release.Major < oldest.Major {
			e.reportFinding(source.Offset, newJDKMismatchFinding(e.locateOffset(source.Offset), jdk.Release, e.Stated.Release))
		}
	}
}

// reportUnknownDirectiveRules reports each name in a jvet:ignore comment that is not a rule ID.
func (e *evaluation) reportUnknownDirectiveRules() {
	for _, directive := range e.directives {
		for _, name := range directive.Rules {
			if e.IsRuleID != nil && !e.IsRuleID(name) {
				e.findings = append(e.findings, newFinding(ruleid.UnknownRule, advisor.Warning, e.locateOffset(directive.Offset),
					evidence.Format("jvet:ignore names %s, which is not a rule ID", evidence.Name("name", name)),
					evidence.Literal("It suppresses nothing. Each finding shows its rule ID in brackets.")))
			}
		}
	}
}
