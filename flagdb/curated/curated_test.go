package curated

import (
	"slices"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

func TestFlagNamesExistInDatabase(t *testing.T) {
	m, r := semantics.parse(semanticsText), deprecations.parse(deprecationsText)
	names := slices.Clone(m.Ergonomic)
	for _, group := range m.Collector {
		names = append(names, group.Flags...)
	}
	for _, flags := range m.Units {
		names = append(names, flags...)
	}
	for _, d := range m.Dependency {
		names = slices.Concat(names, d.Flags, d.EnablingFlags)
	}
	for _, d := range m.Hazard {
		names = append(names, d.Requires...)
	}
	for _, entry := range r.Deprecation {
		if !entry.IsVendorSpecific { // other JVMs have these
			names = append(names, entry.Options...)
		}
	}
	for _, entry := range r.Logging {
		names = append(names, entry.Options...)
	}
	for _, change := range changes.parse(changesText).Change {
		names = slices.Concat(names, change.Requires, change.Excludes)
	}
	// These flags predate the database, or have no effect in its oldest release.
	known := append(flagdb.FlagNames(), "CMSPermGenSweepingEnabled", "UseCompressedStrings", "UseSpinning", "PreBlockSpin")
	for _, name := range names {
		if !strings.HasPrefix(name, "-") && !slices.ContainsFunc(known, Names{name}.Contains) {
			t.Errorf("no release has %s", name)
		}
	}
}

func TestReplacementsAreValid(t *testing.T) {
	var options []string
	for _, entry := range deprecations.parse(deprecationsText).Deprecation {
		if !strings.HasSuffix(entry.Reason, ".") {
			t.Errorf("%v: reason is not a sentence", entry.Options)
		}
		options = append(options, entry.Replacements...)
	}
	for _, entry := range deprecations.parse(deprecationsText).Logging {
		for _, selector := range entry.Selectors {
			options = append(options, "-Xlog:"+selector+"::"+entry.Decorator)
		}
	}
	for _, option := range options {
		if !isAcceptedByAnyRelease(strings.ReplaceAll(option, "{value}", "1")) && !isAcceptedByAnyRelease(strings.ReplaceAll(option, "{value}", "64m")) {
			t.Errorf("no release accepts %s without a warning", option)
		}
	}
}

func isAcceptedByAnyRelease(option string) bool {
	return slices.ContainsFunc([]int{11, 17, 25, flagdb.Newest().Major}, func(major int) bool {
		target := hotspot.Target{Release: flagdb.NewestUpdate(major), VM: flagdb.HotSpot}
		return hotspot.Evaluate(target, jvm.NewOptions(option)).Verdict == flagdb.Starts
	})
}

func TestSplitOption(t *testing.T) {
	for option, want := range map[string][2]string{
		"-XX:+UseG1GC": {"UseG1GC", ""}, "-XX:MaxRAM=1g": {"MaxRAM", "1g"}, "-Xmx1g": {"-Xmx", "1g"},
		"-Xloggc:a=b.log": {"-Xloggc", "a=b.log"}, "-Da.b=c:d": {"-Da.b", "c:d"}, "-server": {"-server", ""},
	} {
		if name, value := SplitOption(jvm.Option{Text: option}); [2]string{name, value} != want {
			t.Errorf("SplitOption(%s) = %q, %q", option, name, value)
		}
	}
}

func TestChangesBetweenExcludesSourceRelease(t *testing.T) {
	matching := ChangesBetween(flagdb.Release{Major: 16, Update: 2}, flagdb.Release{Major: 18})
	if len(matching) == 0 || slices.ContainsFunc(matching, func(c Change) bool { return c.Since.Major != 18 }) {
		t.Errorf("got %v", matching)
	}
}
