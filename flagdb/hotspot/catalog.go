package hotspot

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"jvet/flagdb"
)

// catalog provides the flags of one JVM.
type catalog struct {
	Target
	measured flagdb.ReleaseView
}

func (t Target) newCatalog() catalog { return catalog{t, flagdb.FlagTable.ForRelease(t.Release)} }

// Flag looks a flag up by its exact name.
func (t Target) Flag(name string) flagdb.Flag {
	if !t.isModeled() {
		return flagdb.Flag{Name: name, Status: flagdb.StatusUnknown}
	}
	return applyDeprecationRules(t.newCatalog().lookupFlag(name), t.Release)
}

// isModeled reports whether the database covers this VM family and release.
func (t Target) isModeled() bool { return t.VM == flagdb.HotSpot && t.Release.Major >= oldestMajor }

const oldestMajor = 7

// isNewerThanDatabase reports whether the JVM is newer than any that was measured.
func (c catalog) isNewerThanDatabase() bool { return !c.measured.After.Known() }

func (c catalog) lookupFlag(name string) flagdb.Flag {
	if c.Installed != "" {
		for row := range flagdb.Table(c.Installed).Rows(name) {
			return flagdb.DecodeFlag(name, strings.Join(row, "\t"))
		}
		return flagdb.DecodeFlag(name, "")
	}
	encoded, certain := c.measured.Lookup(name)
	flag := flagdb.DecodeFlag(name, encoded)
	if feature, isVendorSpecific := c.findFeature(name); isVendorSpecific {
		flag, certain = feature.lookupFlag(name, c.Vendor)
	}
	if !certain {
		flag.Status = flagdb.StatusUnknown
	}
	return flag
}

// lookupCachedFlag is lookupFlag with a cache. name must come from the code or the model, not from user input, to
// bound the cache.
func (c catalog) lookupCachedFlag(name string) flagdb.Flag {
	if c.Installed != "" {
		return c.lookupFlag(name)
	}
	return flagCache.Get(flagCacheKey{c.Build, name}, func() flagdb.Flag { return c.lookupFlag(name) })
}

type flagCacheKey struct {
	flagdb.Build
	name string
}

var flagCache flagdb.Cache[flagCacheKey, flagdb.Flag]

// feature is a group of flags that only some vendors' builds of a release have.
type feature struct {
	name                               string
	supportingVendors, omittingVendors []string       // substrings of vendor names; "*" matches any other or unknown vendor
	referenceBuild                     flagdb.Release // a measured build that has it
}

func (c catalog) findFeature(flag string) (feature, bool) {
	for line := range flagdb.VendorTable.LinesWithPrefix(flag[:min(len(flag), 1)]) {
		row := strings.Split(line, "\t")
		if matched, _ := path.Match(row[0], flag); matched && flagdb.Span(row[1]).Contains(c.Release) {
			f := feature{row[2], strings.Fields(row[3]), strings.Fields(row[4]), cmp.Or(flagdb.ParseReleaseName(row[5]), c.Release)}
			return f, !flagdb.FlagTable.ForRelease(f.referenceBuild).IsAbsent(flag)
		}
	}
	return feature{}, false
}

func (f feature) lookupFlag(name, vendor string) (flag flagdb.Flag, certain bool) {
	isVendor := func(part string) bool { return strings.Contains(vendor, part) }
	if slices.ContainsFunc(f.omittingVendors, isVendor) {
		return flagdb.DecodeFlag(name, ""), true
	}
	encoded, certain := flagdb.FlagTable.ForRelease(f.referenceBuild).Lookup(name)
	return flagdb.DecodeFlag(name, encoded), certain && (slices.ContainsFunc(f.supportingVendors, isVendor) || slices.Contains(f.supportingVendors, "*"))
}

// applyDeprecationRules marks flag as deprecated if a model rule says so. HotSpot hard-codes those warnings, so
// probing misses them.
func applyDeprecationRules(flag flagdb.Flag, release flagdb.Release) flagdb.Flag {
	if flag.Status != flagdb.Accepted {
		return flag
	}
	for _, rule := range findRules(flag.Name, release) {
		if rule.kind == flagdb.Deprecated && strings.TrimPrefix(rule.when, "set ") == flag.Name {
			flag.Status = flagdb.AcceptedWarning
		}
	}
	return flag
}
