package scan

import (
	"errors"
	"slices"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// evaluation is a document with its findings.
type evaluation struct {
	*scanner
	lineIndex
	Stated      hotspot.Target // shadows that of the settings, to evaluate one of their EarlierReleases
	doc         *extract.Document
	offsets     rewrite.OffsetMap // maps offsets of the original file, if doc is its rewrite
	selections  map[selectionKey]jdkSelection
	directives  []extract.IgnoreDirective
	findings    []advisor.Finding
	suppressed  map[int]bool // offsets of the options with a suppressed finding
	reported    map[reportKey]bool
	findingKeys map[findingKey]bool
	useCounts   map[optionUse]int  // the number of groups that contain an option
	hitCounts   map[ruleHitKey]int // the number of those groups in which a rule reported it
}

type optionUse struct {
	offset    int
	container *extract.Container
}

type ruleHitKey struct {
	optionUse
	rule ruleid.ID
}

// reportKey identifies a finding for deduplication, because several groups may produce it.
type reportKey struct {
	rule    ruleid.ID
	offset  int
	message string // set only for a finding without an option
}

// findingKey identifies a finding independently of its position, which a repair may change.
type findingKey struct {
	rule   ruleid.ID
	option string
}

func (e *evaluation) hasFinding(finding advisor.Finding) bool {
	return e.findingKeys[findingKey{finding.Rule, finding.Option.Text}]
}

func (s *scanner) evaluateDocument(path string, doc *extract.Document) *evaluation {
	e := s.evaluateForTarget(path, doc, s.Stated)
	e.reportShellEntrypoints()
	e.reportOldImages()
	e.reportUnknownDirectiveRules()
	return e
}

func (s *scanner) evaluateForTarget(path string, doc *extract.Document, stated hotspot.Target) *evaluation {
	e := &evaluation{scanner: s, Stated: stated, path: path, source: doc.Source, inclusions: doc.Inclusions, doc: doc, selections: map[selectionKey]jdkSelection{}}
	e.directives, e.suppressed, e.reported = doc.IgnoreDirectives(), map[int]bool{}, map[reportKey]bool{}
	e.useCounts, e.hitCounts, e.findingKeys = map[optionUse]int{}, map[ruleHitKey]int{}, map[findingKey]bool{}
	for _, group := range doc.Groups {
		for _, option := range group.Options {
			e.useCounts[optionUse{option.Offset, group.Container}]++
		}
	}
	for _, group := range doc.Groups {
		e.evaluateGroup(group)
	}
	for _, m := range doc.Misquotes {
		e.reportFinding(m.Offset, newMisquoteFinding(e.locateOffset(m.Offset), m))
	}
	return e
}

func (e *evaluation) describeParseError(err error) advisor.Finding {
	origin := jvm.Origin{File: e.path}
	if cause, ok := errors.AsType[*extract.SyntaxError](err); ok {
		origin = e.locateOffset(cause.Offset)
	}
	return newUnparsableFinding(origin, err)
}

func (e *evaluation) evaluateGroup(group extract.Group) {
	target := e.resolveTarget(group)
	if group.IsUnverified {
		e.reportUnverifiedOptions(group, target)
		return
	}
	e.reportVendorFlags(group, target)
	if !target.Release.Known() {
		e.evaluateOnAllReleases(group, target)
		return
	}
	l := e.newCommandLine(group, target)
	for _, finding := range l.collectFindings() {
		e.reportGroupFinding(finding, l)
	}
	if len(l.facts.Outcome.Diagnostics) == 0 && e.Mode == Check {
		return
	}
	for _, named := range e.selectJDK(group).candidates {
		if offset := named.position.Offset; e.Stated.Release.Known() && !e.isTarget(named.Release) {
			e.reportFinding(offset, newJDKMismatchFinding(e.locateOffset(offset), named.Release, target.Release))
		}
	}
}

// isTarget reports whether release has the major version of one of the stated releases.
func (s *scanner) isTarget(release flagdb.Release) bool {
	return release.Major == s.Stated.Release.Major || slices.ContainsFunc(s.EarlierReleases, func(r flagdb.Release) bool { return r.Major == release.Major })
}

// reportUnverifiedOptions reports the options that target rejects in a file of unknown syntax.
func (e *evaluation) reportUnverifiedOptions(group extract.Group, target hotspot.Target) {
	for _, option := range group.Options {
		if target.Release.Known() && e.isRemovedOption(target, option.Text) {
			written := jvm.Option{Text: extract.NewReferenceReplacer(option).Replace(option.Text), Origin: e.locateOffset(option.Offset)}
			e.reportFinding(option.Offset, newUnverifiedFinding(written, target.Release))
		}
	}
}

// isVendorFlag reports whether option is a flag that no OpenJDK release has, but the target's vendor may have added.
func isVendorFlag(target hotspot.Target, option extract.Option) bool {
	if !isExtendedBuild(target) {
		return false
	}
	name := jvm.Option{Text: option.Text}.FlagName()
	return name != "" && flagdb.FindFlagName(name) == ""
}

// reportVendorFlags reports the flags that cannot be checked because they may be the vendor's.
func (e *evaluation) reportVendorFlags(group extract.Group, target hotspot.Target) {
	for _, option := range group.Options {
		if option.HasUnresolvedValue() || !isVendorFlag(target, option) {
			continue
		}
		e.reportFinding(option.Offset, newVendorFlagFinding(jvm.Option{Text: option.Text, Origin: e.locateOffset(option.Offset)}, target.Vendor))
	}
}

// ltsReleases are the long-term support releases, in ascending order.
var ltsReleases = []int{8, 11, 17, 21, 25}

// evaluateOnAllReleases reports the findings that are common to all LTS releases, and adds an info
// finding if the result depends on the release.
func (e *evaluation) evaluateOnAllReleases(group extract.Group, target hotspot.Target) {
	counts := map[reportKey]int{}
	for _, major := range ltsReleases {
		target.Build = flagdb.Build{Release: flagdb.NewestUpdate(major), VM: flagdb.HotSpot, Vendor: target.Vendor}
		l := e.newCommandLine(group, target)
		for _, finding := range l.collectFindings() {
			id := reportKey{rule: finding.Rule, offset: l.offsetOf(finding)}
			switch counts[id]++; {
			case major != ltsReleases[len(ltsReleases)-1]:
			case counts[id] >= len(ltsReleases):
				e.reportGroupFinding(finding, l)
			case finding.Severity > advisor.Info:
				e.reportFinding(group.Offset, newUnknownJDKFinding(e.locateOffset(group.Offset)))
			}
		}
	}
}

func (e *evaluation) reportGroupFinding(finding advisor.Finding, l *commandLine) {
	offset, origin := l.offsetOf(finding), finding.Option.Origin
	if id := (ruleHitKey{optionUse{offset, l.Container}, finding.Rule}); l.optionAt(origin) != nil && !l.hasDiagnostic(origin) {
		// A finding about an accepted option must occur in every branch. A default that one branch overrides is not reported.
		if e.hitCounts[id]++; e.hitCounts[id] < e.useCounts[id.optionUse] {
			return
		}
	}
	e.reportFinding(offset, l.resolveFinding(finding))
}

// positionalRules are the rules whose findings have no option, but are reported at each position.
var positionalRules = []ruleid.ID{ruleid.ImageJDK, ruleid.MisquotedOption, ruleid.RemovedJDKFile, ruleid.VersionCheck, ruleid.ShellEntrypoint}

func (e *evaluation) reportFinding(offset int, finding advisor.Finding) {
	id := reportKey{rule: finding.Rule, offset: offset}
	if finding.Option.Text == "" && !slices.Contains(positionalRules, finding.Rule) {
		id = reportKey{rule: finding.Rule, message: finding.Message.String()}
	}
	switch {
	case slices.ContainsFunc(e.directives, func(s extract.IgnoreDirective) bool { return s.Covers(offset, string(finding.Rule)) }):
		e.suppressed[offset] = e.suppressed[offset] || finding.Option.Text != ""
	case !e.reported[id]:
		e.reported[id], e.findingKeys[findingKey{finding.Rule, finding.Option.Text}] = true, true
		e.findings = append(e.findings, finding)
	}
}
