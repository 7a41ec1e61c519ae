package hotspot

import (
	"fmt"
	"slices"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// rejectFlag reports a flag that this JVM does not have, classified by cause: the build, the release or an unknown
// name.
func (e *evaluator) rejectFlag(option jvm.Option, name string) {
	entries := slices.DeleteFunc(FlagHistory(name), func(s HistoryEntry) bool { return !s.HasEffect() && s.Status != flagdb.Ignored })
	laterIndex := slices.IndexFunc(entries, func(s HistoryEntry) bool { return s.HasEffect() && s.From.Compare(e.Release) > 0 })
	feature, isVendorSpecific := e.findFeature(name)
	switch {
	case isVendorSpecific:
		e.reportError(flagdb.NotInBuild, option, fmt.Sprintf("This build does not include %s; other builds of JDK %d do.", feature.name, e.Release.Major))
	case e.Installed != "" && !e.isNewerThanDatabase() && !e.measured.IsAbsent(name):
		e.reportError(flagdb.NotInBuild, option, fmt.Sprintf("This build does not include the flag; other builds of JDK %d do.", e.Release.Major))
	case laterIndex >= 0:
		e.reportError(flagdb.TooNew, option, fmt.Sprintf("The option requires JDK %s or later.", entries[laterIndex].From))
	case len(entries) > 0:
		e.reportError(flagdb.Removed, option, "The flag was removed."+e.describeLastSupport(name))
	default:
		e.reportError(flagdb.Unrecognized, option, "No release has a flag of this name.")
	}
}

func (e *evaluator) reportUnknownFlag(option jvm.Option, name string) {
	detail := fmt.Sprintf("The database does not record whether JDK %s has this flag.", e.Release)
	if feature, isVendorSpecific := e.findFeature(name); isVendorSpecific {
		detail = fmt.Sprintf("Only some builds of JDK %d have %s.", e.Release.Major, feature.name)
	}
	e.reportUnknown(option, detail+" Check against the JDK itself, with --java.")
}

// describeLastSupport returns a sentence, with a leading space, that names the last release in which the flag had an
// effect.
func (e *evaluator) describeLastSupport(name string) string {
	for _, entry := range slices.Backward(FlagHistory(name)) {
		if entry.HasEffect() && entry.From.Compare(e.Release) <= 0 {
			return fmt.Sprintf(" It last worked in JDK %d.", entry.To.Major)
		}
	}
	return ""
}

// describeRemoval returns a sentence, with a leading space, that names the first later release that rejects the flag.
func (e *evaluator) describeRemoval(name string) string {
	for _, entry := range FlagHistory(name) {
		if entry.Status == flagdb.Absent && entry.From.Compare(e.Release) > 0 {
			return fmt.Sprintf(" JDK %s rejects it.", entry.From)
		}
	}
	return ""
}

// rejectOption is the counterpart of rejectFlag for an option that is not a -XX flag.
func (e *evaluator) rejectOption(option jvm.Option) {
	var first, last flagdb.Release
	for _, known := range flagdb.MatchOptions(option.Text) {
		if known.IsLauncherOption && !option.Origin.Source.IsReadByLauncher() && known.Releases.Contains(e.Release) {
			if !e.ignoresUnrecognized {
				e.reportError(flagdb.Unrecognized, option, fmt.Sprintf("Only the java launcher accepts this option, and the launcher does not read %s.", option.Origin.Source))
			}
			return
		}
		if from, to := known.Releases.Bounds(); known.Verdict == flagdb.Fails {
			continue
		} else if from.Compare(e.Release) > 0 && (!first.Known() || from.Compare(first) < 0) {
			first = from
		} else if to.Compare(e.Release) < 0 && to.Compare(last) > 0 {
			last = to
		}
	}
	switch {
	case e.ignoresUnrecognized:
	case first.Known():
		e.reportError(flagdb.TooNew, option, fmt.Sprintf("The option requires JDK %s or later.", first))
	case last.Known():
		e.reportError(flagdb.Removed, option, fmt.Sprintf("The option was removed. JDK %d was the last to accept it.", last.Major))
	case e.isNewerThanDatabase():
		e.reportUnknown(option, fmt.Sprintf("No release up to JDK %d, the newest in the database, has this option.", flagdb.Newest().Major))
	default:
		e.reportError(flagdb.Unrecognized, option, "No release has this option.")
	}
}

// describeAvailability returns a sentence, with a leading space, that names a release that has key, a module, package
// or log name.
func describeAvailability(m flagdb.ReleaseView, key string) string {
	first, last := m.FindReleaseRange(key)
	for row := range flagdb.SpanTable.Rows(key) {
		first, last = flagdb.Span(row[0]).Bounds()
	}
	switch {
	case !first.Known():
		return ""
	case first.Compare(m.Release) > 0:
		return fmt.Sprintf(" JDK %d has it.", first.Major)
	case last.Compare(m.Release) < 0:
		return fmt.Sprintf(" JDK %d still had it.", last.Major)
	}
	return ""
}
