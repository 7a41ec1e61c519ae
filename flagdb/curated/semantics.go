package curated

import (
	_ "embed" // for the TOML
	"slices"

	"jvet/flagdb/jvm"
)

//go:embed semantics.toml
var semanticsText string

var semantics lazyFile[struct {
	Collector []struct {
		Flags      Names
		Collectors []jvm.Collector
	}
	Ergonomic  Names
	Units      map[Unit]Names
	Dependency []Dependency
	Hazard     []Hazard
}]

// CollectorsOf returns the collectors that use a -XX flag, or nil if it applies to all. The flags that select a
// collector return nil.
func CollectorsOf(flag string) []jvm.Collector {
	for _, group := range semantics.parse(semanticsText).Collector {
		if group.Flags.Contains(flag) {
			return group.Collectors
		}
	}
	return nil
}

// IsErgonomic reports whether the JVM computes the flag's value at startup, so that its listed default is not the
// effective one.
func IsErgonomic(flag string) bool { return semantics.parse(semanticsText).Ergonomic.Contains(flag) }

// Unit is the unit of a numeric flag.
type Unit string

// The units that are commonly confused.
const (
	Milliseconds Unit = "milliseconds"
	Seconds      Unit = "seconds"
	Kilobytes    Unit = "kilobytes"
	Bytes        Unit = "bytes"
	Percent      Unit = "percent"
)

// UnitOf returns the unit of a -XX flag, and "" if it is not listed.
func UnitOf(flag string) Unit {
	for unit, flags := range semantics.parse(semanticsText).Units {
		if flags.Contains(flag) {
			return unit
		}
	}
	return ""
}

// Dependency describes flags that have no effect unless one of EnablingFlags is enabled.
type Dependency struct {
	Flags         Names
	EnablingFlags []string `toml:"enabling_flags"` // boolean flags, the most common first
	Consequence   string   // the consequence, as a sentence
}

// FindDependency returns the dependency of a -XX flag.
func FindDependency(flag string) (Dependency, bool) {
	return findFirst(semantics.parse(semanticsText).Dependency, func(d Dependency) bool { return d.Flags.Contains(flag) })
}

// Hazard describes an option that the JVM accepts but that is harmful.
type Hazard struct {
	Options  []string // the exact option texts
	Requires Names    // if not empty, the hazard also requires one of these options
	Effect   string   // completes "OPTION …"
	Reason   string
	IsMinor  bool `toml:"minor"` // it has legitimate uses, so the severity is info
}

// FindHazard returns the hazard of an option.
func FindHazard(option jvm.Option) (Hazard, bool) {
	return findFirst(semantics.parse(semanticsText).Hazard, func(d Hazard) bool { return slices.Contains(d.Options, option.Text) })
}
