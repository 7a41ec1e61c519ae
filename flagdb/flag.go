package flagdb

import (
	"slices"
	"strings"
)

// Status is how one release treats a flag.
type Status string

// The statuses.
const (
	Accepted        Status = "accepted"
	AcceptedWarning Status = "deprecated" // has an effect, with a warning
	Ignored         Status = "obsolete"   // has no effect, with a warning
	Absent          Status = "absent"     // rejected
	StatusUnknown   Status = "unknown"    // the database does not know, or it depends on the build
)

// The options that unlock flags.
const (
	UnlockDiagnostic   = "-XX:+UnlockDiagnosticVMOptions"
	UnlockExperimental = "-XX:+UnlockExperimentalVMOptions"
	UnlockCommercial   = "-XX:+UnlockCommercialFeatures" // in Oracle's builds of 7 to 10
)

// Flag describes a -XX flag in one release. A field that is unknown or does not apply is empty.
type Flag struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Type     string `json:"type,omitempty"`    // as HotSpot names it: bool, intx, size_t, double, ccstr
	Default  string `json:"default,omitempty"` // on linux-x64, before ergonomics
	Min      string `json:"min,omitempty"`
	Max      string `json:"max,omitempty"`
	Unlock   string `json:"unlock,omitempty"`    // the option that must come first
	AliasFor string `json:"alias_for,omitempty"` // another flag's name, or an -Xlog option
}

// HasEffect reports whether setting the flag has an effect.
func (f Flag) HasEffect() bool { return f.Status == Accepted || f.Status == AcceptedWarning }

// Encode returns the database representation of every field except Name.
func (f Flag) Encode() string {
	unlock := strings.TrimPrefix(f.Unlock, UnlockPrefix)
	return strings.TrimRight(strings.Join([]string{string(f.Status), f.Type, f.Default, unlock, f.Min, f.Max, f.AliasFor}, "\t"), "\t")
}

// UnlockPrefix is the common prefix of the unlock options.
const UnlockPrefix = "-XX:+Unlock"

// DecodeFlag parses the output of Encode. An empty string denotes an absent flag.
func DecodeFlag(name, encoded string) Flag {
	if encoded == "" {
		return Flag{Name: name, Status: Absent}
	}
	f := append(strings.Split(encoded, "\t"), make([]string, 6)...)
	if f[3] != "" {
		f[3] = UnlockPrefix + f[3]
	}
	return Flag{Name: name, Status: Status(f[0]), Type: f[1], Default: f[2], Unlock: f[3], Min: f[4], Max: f[5], AliasFor: f[6]}
}

// FlagList is the serialized list of the flags and modules that an installed JVM reports.
type FlagList string

const moduleKey = "module "

// NewFlagList serializes flags and modules.
func NewFlagList(flags []Flag, modules ...string) FlagList {
	var lines []string
	for _, flag := range flags {
		lines = append(lines, flag.Name+"\t"+flag.Encode()+"\n")
	}
	for _, module := range modules {
		lines = append(lines, moduleKey+module+"\t\n")
	}
	slices.Sort(lines)
	return FlagList(strings.Join(lines, ""))
}

// HasModule reports whether the list contains the module name. known is false if the list has no modules.
func (l FlagList) HasModule(name string) (has, known bool) {
	modules := slices.Collect(Table(l).Keys(moduleKey))
	return slices.Contains(modules, moduleKey+name), len(modules) > 0
}

// IsString reports whether the flag has a string type (ccstr or ccstrlist).
func (f Flag) IsString() bool { return strings.HasPrefix(f.Type, "ccstr") }

// IsLogAlias reports whether the JVM translates the flag to an -Xlog option.
func (f Flag) IsLogAlias() bool { return strings.HasPrefix(f.AliasFor, "-Xlog") }

// LastEffectiveFlag returns the flag from the newest build in which it had an effect.
func LastEffectiveFlag(name string) Flag {
	flag, newest := DecodeFlag(name, ""), Release{}
	for row := range FlagTable.Rows(name) {
		candidate := DecodeFlag(name, strings.Join(row[1:], "\t"))
		if from, _ := Span(row[0]).Bounds(); candidate.HasEffect() && from.Compare(newest) > 0 {
			flag, newest = candidate, from
		}
	}
	return flag
}

// IsJDKModule reports whether any release has a module of that name.
func IsJDKModule(name string) bool {
	first, _ := ModuleTable.FindReleaseRange(name)
	return first.Known()
}
