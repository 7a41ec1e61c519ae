package scan

import (
	"fmt"
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/syntax"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// The first pass of a scan reads each file alone and without a release, which is the view that a repair
// rewrites. This file is the second pass. It reads the file again for each target release, with its version conditions
// evaluated and the files that it names included. It runs after all repairs are written.

// resolvedFinding is a finding of the second pass.
type resolvedFinding struct {
	advisor.Finding
	unrepairedReason string // why no repair was planned, if the first pass does not have the finding
	isJoint          bool   // it is from a launch that includes other files
}

// describeUnrepaired returns the unrepairedReason for the findings of doc.
func describeUnrepaired(doc *extract.Document, isEarlierRelease bool) string {
	switch {
	case isEarlierRelease:
		return fmt.Sprintf("JDK %d rejects the option and the newest target does not; select it by a version test", doc.Release.Major)
	case len(doc.Inclusions) > 0:
		return "the error depends on a version condition or on a value from another file"
	}
	return "the option is under a version condition, or in a file that is named for a release"
}

// resolveFile returns the findings of the second pass for e. release is the file's release if none is stated.
func (s *scanner) resolveFile(e entry, release flagdb.Release) (findings []resolvedFinding) {
	f, err := loadFile(e)
	if err != nil || f == nil {
		return nil
	}
	for _, release := range slices.Backward(append(slices.Clone(s.EarlierReleases), release)) {
		target := s.Stated
		isEarlier := target.Release.Known() && target.Release != release
		if isEarlier {
			target.Release = release
		}
		doc, err := syntax.ReadInContext(e.path, f.text, extract.Context{Release: release, Files: s.files})
		if err != nil && len(doc.Inclusions) > 0 { // a followed file may be unparsable, or exceed a limit
			doc, err = syntax.ReadInContext(e.path, f.text, extract.Context{Release: release})
		}
		resolved := s.evaluateForTarget(e.path, doc, target)
		if err != nil && jvmargs.MentionsOption(f.text) {
			resolved.findings = append(resolved.findings, resolved.describeParseError(err))
		}
		resolved.reportUndecidedOptions()
		resolved.reportDependencies()
		for _, finding := range resolved.findings {
			// Advice for an earlier release would contradict that for the newest, and one file may override another's default.
			if isEarlier && finding.Severity < advisor.Error && finding.Rule != ruleid.UnevaluatedCondition ||
				finding.Severity < advisor.Warning && finding.Option.Origin.File != e.path || finding.Rule == ruleid.OverriddenOption {
				continue
			}
			if path := finding.Option.Origin.File; path != e.path {
				if s.IsExcluded != nil && s.IsExcluded(ResolvePath(path)) {
					continue
				}
				finding.Detail = evidence.Join(finding.Detail, evidence.Format("This applies where %s reads the file.", evidence.Name("reader", e.path)))
			}
			findings = append(findings, resolvedFinding{finding, describeUnrepaired(doc, isEarlier), len(doc.Inclusions) > 0 && !isEarlier})
		}
	}
	return findings
}

// inferRelease returns the release on which the whole file runs. It is unknown if the file has several images.
func (e *evaluation) inferRelease() flagdb.Release {
	var container *extract.Container
	for _, source := range e.doc.JDKSources {
		if container != nil && source.Container != container {
			return e.Stated.Release
		}
		container = source.Container
	}
	if container == nil && len(e.doc.Groups) > 0 {
		container = e.doc.Groups[0].Container
	}
	return e.resolveTarget(extract.Group{Container: container}).Release
}

// reportUndecidedOptions reports each version test that could not be evaluated and guards an option that the release rejects.
func (e *evaluation) reportUndecidedOptions() {
	if !e.doc.Release.Known() {
		return
	}
	target, reportedTests := hotspot.Target{Release: e.doc.Release, VM: flagdb.HotSpot}, map[int]bool{}
	for _, option := range e.doc.GuardedOptions {
		testOffset := option.Offset
		if guard := option.Words[0][0].Guard; guard != nil && guard.IsExcluded {
			continue
		} else if guard != nil {
			testOffset = guard.TestOffset
		}
		if !reportedTests[testOffset] && option.Releases.Contains(target.Release.Major) && e.isRemovedOption(target, option.Text) {
			reportedTests[testOffset] = true
			written := jvm.Option{Text: extract.NewReferenceReplacer(option).Replace(option.Text), Origin: e.locateOffset(option.Offset)}
			e.reportFinding(option.Offset, newUndecidedFinding(written, target.Release, e.locateOffset(testOffset)))
		}
	}
}

// isRemovedOption reports whether target rejects option because of its release, regardless of the value and the other options.
func (s *scanner) isRemovedOption(target hotspot.Target, option string) bool {
	return s.hasValueIndependentDiagnostic(target, option) && s.analyzeOptions(target, jvm.NewOptions(option), false).facts.Outcome.Verdict == flagdb.Fails
}

// positionKey identifies a finding across passes and files.
type positionKey struct {
	rule     ruleid.ID
	severity advisor.Severity
	origin   jvm.Origin
}

func newPositionKey(finding advisor.Finding) positionKey {
	return positionKey{finding.Rule, finding.Severity, finding.Option.Origin}
}

// mergeResolved adds the findings of the second pass that the first does not have, each to the result of its file.
func (s *scanner) mergeResolved(entries []entry, results []*fileResult) {
	known, hasFinding := map[positionKey]bool{}, map[string]bool{}
	for _, result := range results {
		if result != nil {
			for _, finding := range result.onDisk {
				known[newPositionKey(finding)] = true
			}
			for _, finding := range result.resolved {
				hasFinding[finding.Option.Origin.File] = true
			}
		}
	}
	indexes := map[string]int{}
	for i, e := range entries {
		if hasFinding[e.path] {
			if indexes[e.path] = i; results[i] == nil {
				results[i] = &fileResult{isFixture: e.isFixture}
			}
		}
	}
	for _, reader := range results {
		if reader == nil {
			continue
		}
		for _, finding := range reader.resolved {
			result, key := reader, newPositionKey(finding.Finding)
			if index, isScanned := indexes[key.origin.File]; isScanned {
				result = results[index]
			} else {
				finding.unrepairedReason = "the file is not under the paths that are checked"
			}
			if !known[key] {
				s.addResolved(result, finding)
			} else if finding.isJoint && finding.Rule == ruleid.LegacyGCLogging {
				result.replaceFinding(finding.Finding) // only the whole launch determines the new -Xlog
			}
			known[key] = true
		}
	}
}

func (s *scanner) addResolved(result *fileResult, finding resolvedFinding) {
	if result.onDisk = append(slices.Clip(result.onDisk), finding.Finding); s.Mode == Diff && s.resolvedByRepair[newPositionKey(finding.Finding)] {
		return
	}
	result.findings = append(slices.Clip(result.findings), finding.Finding)
	isExplained := slices.ContainsFunc(result.rejected, func(rejected rejectedChange) bool { return rejected.Option.Origin == finding.Option.Origin })
	if s.Mode != Check && !isExplained && finding.IsRepair && finding.Severity == advisor.Error && slices.Contains(finding.Fix.Remove, finding.Option.Text) {
		result.findings = append(result.findings, newContextRepairFinding(finding.Finding, finding.unrepairedReason))
	}
}

// replaceFinding replaces the finding with the same rule and position.
func (r *fileResult) replaceFinding(finding advisor.Finding) {
	for _, findings := range [][]advisor.Finding{r.findings, r.onDisk} {
		if i := slices.IndexFunc(findings, func(f advisor.Finding) bool { return newPositionKey(f) == newPositionKey(finding) }); i >= 0 {
			findings[i] = finding
		}
	}
}
