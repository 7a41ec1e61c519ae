package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/lazyinit"
)

// model is the content of a file in flagdb/model. The comments at the top of those files describe the keys.
type model struct {
	LastUpdates []string `toml:"last_updates"`
	Option      []struct {
		diagnosticSpec
		Names, Sets     []string
		Launcher        bool
		Platform, Value string
	}
	Rule []struct {
		diagnosticSpec
		When string
		Each []string
	}
	Default []struct {
		Releases        flagdb.Span
		Collector, When string
		Values          map[string]string
	}
	Span []struct {
		Names    []string
		Releases flagdb.Span
	}
	Feature []struct {
		Name              string
		ReferenceBuild    string   `toml:"reference_build"`
		SupportingVendors []string `toml:"supporting_vendors"`
		OmittingVendors   []string `toml:"omitting_vendors"`
		Flags             []string
		Releases          flagdb.Span
	}
}

// diagnosticSpec contains the keys that options and rules share.
type diagnosticSpec struct {
	Releases                    flagdb.Span
	Verdict, Kind, Sink, Detail string
	Replacements                []string
}

// compiler converts the model to tables and collects validation errors.
type compiler struct {
	flagNames []string
	lines     map[string][]string // by file
	errors    []error
}

func compileModel(dir string, db database) (map[string]string, error) {
	c := compiler{flagNames: db.flags.listKeys(), lines: map[string][]string{}}
	topLevel, _ := filepath.Glob(filepath.Join(dir, "*.toml"))
	rules, _ := filepath.Glob(filepath.Join(dir, "rules", "*.toml"))
	for _, path := range append(topLevel, rules...) {
		var m model
		lazyinit.TOML.Init()
		meta, err := toml.DecodeFile(path, &m)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		c.checkInvariant(len(meta.Undecoded()) == 0, "unknown keys %v", meta.Undecoded())
		c.addOptions(m)
		c.addRules(m)
		c.addBuilds(m)
		if len(c.errors) > 0 {
			return nil, fmt.Errorf("%s: %w", path, errors.Join(c.errors...))
		}
	}
	files := map[string]string{}
	for name, lines := range c.lines {
		files[name] = joinSorted(lines)
	}
	return files, nil
}

func (c *compiler) checkInvariant(ok bool, format string, args ...any) {
	if !ok {
		c.errors = append(c.errors, fmt.Errorf(format, args...))
	}
}

func (c *compiler) addRow(file string, fields ...string) {
	c.checkInvariant(!strings.ContainsAny(strings.Join(fields, ""), "\t\n"), "%q contains a tab or a line break", fields)
	c.lines[file] = append(c.lines[file], strings.Join(fields, "\t"))
}

// checkSpan validates span and returns its table form. An empty span denotes all releases.
func (c *compiler) checkSpan(span flagdb.Span) string {
	const release = `(\d+(u\d+|\.0\.\d+)?)?`
	for part := range strings.FieldsSeq(string(span)) {
		c.checkInvariant(regexp.MustCompile(`^`+release+`(-`+release+`)?$`).MatchString(part), "%q is not a span of releases", span)
	}
	return cmp.Or(string(span), "-")
}

// checkName verifies that name is a known flag, unless its prefix marks an option, a property or a host feature.
func (c *compiler) checkName(name string) string {
	_, isFlag := slices.BinarySearch(c.flagNames, name)
	c.checkInvariant(isFlag || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@"), "no release has the flag %q", name)
	return name
}

func (c *compiler) checkCondition(when string) []string {
	condition, err := hotspot.ParseCondition(when)
	c.checkInvariant(err == nil, "%v", err)
	for _, name := range condition.Names() {
		c.checkName(name)
	}
	return condition.Names()
}

// encodeDiagnostic validates spec and returns its verdict, kind and sink fields.
func (c *compiler) encodeDiagnostic(subject string, spec diagnosticSpec, defaultVerdict flagdb.Verdict) []string {
	verdict := cmp.Or(flagdb.Verdict(spec.Verdict), defaultVerdict)
	kind := cmp.Or(flagdb.DiagnosticKind(spec.Kind), flagdb.Constraint)
	if verdict == flagdb.Unknown {
		kind = flagdb.KindUnknown
	}
	c.checkInvariant(slices.Contains([]flagdb.Verdict{flagdb.Starts, flagdb.Warns, flagdb.Fails, flagdb.Unknown}, verdict), "%s: unknown verdict %q", subject, verdict)
	c.checkInvariant(slices.Contains([]flagdb.DiagnosticKind{flagdb.Removed, flagdb.NotInBuild, flagdb.Obsolete, flagdb.Deprecated, flagdb.Locked,
		flagdb.BadSyntax, flagdb.BadValue, flagdb.Constraint, flagdb.BadLogging, flagdb.BadProperty, flagdb.BadPath, flagdb.KindUnknown}, kind),
		"%s: unknown diagnostic kind %q", subject, kind)
	c.checkInvariant(verdict == flagdb.Starts || strings.HasSuffix(spec.Detail, "."), "%s: the detail must be a sentence", subject)
	return []string{string(verdict), string(kind), spec.Sink}
}

func (c *compiler) addOptions(m model) {
	for _, option := range m.Option {
		for _, assignment := range option.Sets {
			name, _, _ := strings.Cut(assignment, "=")
			c.checkName(name)
		}
		for _, name := range option.Names {
			c.addRow("options.tsv", slices.Concat([]string{name, c.checkSpan(option.Releases)}, c.encodeDiagnostic(name, option.diagnosticSpec, flagdb.Starts),
				[]string{strconv.FormatBool(option.Launcher), option.Value, strings.Join(option.Sets, " "), strings.Join(option.Replacements, " "), option.Detail, option.Platform})...)
		}
	}
}

// addRules indexes each rule by every name that can trigger it. A collector flag triggers a rule only as its first
// term.
func (c *compiler) addRules(m model) {
	collector := regexp.MustCompile(`^Use(Serial|Parallel|ConcMarkSweep|G1|Z|Shenandoah|Epsilon)GC$`)
	for _, rule := range m.Rule {
		if rule.Each == nil {
			rule.Each = []string{"$"}
		}
		for _, each := range rule.Each {
			expand := strings.NewReplacer("$", each).Replace
			for i, name := range c.checkCondition(expand(rule.When)) {
				if i == 0 || !collector.MatchString(name) && !strings.HasPrefix(name, "@") {
					c.addRow("rules.tsv", slices.Concat([]string{name, c.checkSpan(rule.Releases), expand(rule.When)}, c.encodeDiagnostic(rule.When, rule.diagnosticSpec, flagdb.Fails),
						[]string{expand(strings.Join(rule.Replacements, " ")), expand(rule.Detail)})...)
				}
			}
		}
	}
	for _, defaults := range m.Default {
		if defaults.When != "" {
			c.checkCondition(defaults.When)
		}
		for name, value := range defaults.Values {
			c.addRow("defaults.tsv", cmp.Or(defaults.Collector, "any"), c.checkSpan(defaults.Releases), c.checkName(name), value, defaults.When)
		}
	}
}

func (c *compiler) addBuilds(m model) {
	if m.LastUpdates != nil {
		c.addRow("spans.tsv", "#last", strings.Join(m.LastUpdates, " "))
	}
	for _, span := range m.Span {
		for _, name := range span.Names {
			c.addRow("spans.tsv", name, c.checkSpan(span.Releases))
		}
	}
	for _, feature := range m.Feature {
		for _, pattern := range feature.Flags {
			c.addRow("vendors.tsv", pattern, c.checkSpan(feature.Releases), feature.Name, strings.Join(feature.SupportingVendors, " "), strings.Join(feature.OmittingVendors, " "), feature.ReferenceBuild)
		}
	}
}
