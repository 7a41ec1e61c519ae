// Package config loads jvet's settings from flags, JVET_ variables and jvet.toml.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/launcher"
	"jvet/launcher/debuglog"
	"jvet/rules"
)

// Settings is the merged configuration. The fields are exported so that it can be sent to an observer as JSON.
type Settings struct {
	Java   string
	Mode   launcher.Mode
	Show   monitor.Show
	Format report.Format
	monitor.Config
	Fix, Size, Learn, Cache     bool
	History                     bool
	Application, StateDirectory string
	Strict, DryRun              bool
	DebugPath                   string
	GCLog                       bool
	Ignore                      []string

	File    string        // the jvet.toml that was read, if any
	Options []OptionGroup // from that file
}

// EnabledRules returns the rules that JVET_IGNORE does not suppress.
func (s Settings) EnabledRules() []advisor.Rule { return rules.All(s.Ignore...) }

// EnableDebugLog starts the JVET_DEBUG log, if one is configured.
func (s Settings) EnableDebugLog() error {
	if s.DebugPath == "" {
		return nil
	}
	if err := debuglog.Enable(s.DebugPath); err != nil {
		return fmt.Errorf("cannot write the debug log %s: %w; set JVET_DEBUG to a writable file", s.DebugPath, monitor.RootCause(err))
	}
	return nil
}

// Declaration declares one setting: a flag of "jvet run", a variable, a key of jvet.toml and a row of the manual.
type Declaration struct {
	Name         string // the flag's name
	DefaultValue string // in the user's syntax; empty for none
	IsList       bool   // the flag may be repeated
	Usage        string // contains the value's placeholder in backquotes, unless the setting is boolean
	// parse stores value in s, or leaves s unchanged if value is invalid.
	// The error text follows `JVET_NAME: "value" `.
	parse func(s *Settings, value string) error
}

// Placeholder returns the name of the value in the usage text, or "" for a boolean setting.
func (d Declaration) Placeholder() string {
	_, rest, _ := strings.Cut(d.Usage, "`")
	name, _, _ := strings.Cut(rest, "`")
	return name
}

// Key returns the setting's key in jvet.toml.
func (d Declaration) Key() string { return strings.ReplaceAll(d.Name, "-", "_") }

// Variable returns the name of the setting's environment variable.
func (d Declaration) Variable() string { return VariablePrefix + strings.ToUpper(d.Key()) }

// VariablePrefix starts the name of every environment variable of jvet.
const VariablePrefix = "JVET_"

// Declarations lists the settings in the order of the manual.
var Declarations = []Declaration{
	{
		Name:  "java",
		Usage: "the `PATH` of the java or JDK to run; by default a shim's own JDK, the first java on PATH that is not jvet, then JAVA_HOME",
		parse: func(s *Settings, value string) error { s.Java = expandHome(value); return nil },
	},
	{
		Name: "mode", DefaultValue: "auto",
		Usage: "the launch `MODE`: auto, supervise (java is jvet's child), exec (java replaces jvet and keeps its pid) or off (exec without monitoring)",
		parse: func(s *Settings, value string) error {
			return parseChoice(&s.Mode, value, launcher.Auto, launcher.Supervise, launcher.ExecMode, launcher.Off)
		},
	},
	{
		Name: "show", DefaultValue: "always",
		Usage: "`WHEN` to report on stderr: always, findings (after a warning or an error; the default when named java) or never",
		parse: func(s *Settings, value string) error {
			return parseChoice(&s.Show, value, monitor.ShowAlways, monitor.ShowFindings, monitor.ShowNever)
		},
	},
	{
		Name: "format", DefaultValue: "text",
		Usage: "the `FORMAT` on stderr: text, or json with one object per line",
		parse: func(s *Settings, value string) error {
			err := parseChoice(&s.Format, value, report.Text, report.JSON)
			if s.Format == report.JSON {
				s.Format = report.JSONLine
			}
			return err
		},
	},
	{
		Name: "report", IsList: true,
		Usage: "`FILES` to write the report to, separated by commas: .txt, .json, .html or .prom; %p is the JVM's pid",
		parse: func(s *Settings, value string) error {
			files, unknown := partition(splitList(value), func(file string) bool { _, known := report.FormatOf(file); return known })
			s.ReportPaths = nil
			for _, file := range files {
				s.ReportPaths = append(s.ReportPaths, expandHome(file))
			}
			return newInvalidItemsError(unknown, "does not end in .txt, .json, .html or .prom")
		},
	},
	{
		Name: "goal", DefaultValue: "balanced",
		Usage: "the `GOAL` of the advice: balanced, latency, throughput or footprint",
		parse: func(s *Settings, value string) error {
			return parseChoice(&s.Goal, value, advisor.Balanced, advisor.Latency, advisor.Throughput, advisor.Footprint)
		},
	},
	{
		Name:  "max-pause",
		Usage: "the maximum acceptable GC pause, a `TIME` like 50ms or 1s",
		parse: func(s *Settings, value string) error { return parsePause(&s.MaxPause, value) },
	},
	{
		Name: "apply", IsList: true,
		Usage: "`CHANGES` to make at launch, separated by commas: fix (repair the options), size (heap and collector from the limits), learn (from earlier runs), cache (a start-up archive), auto (all four) or none",
		parse: func(s *Settings, value string) error {
			changes, unknown := partition(splitNames(value), func(name string) bool {
				return slices.Contains([]string{"fix", "size", "learn", "cache", "auto", "none"}, name)
			})
			isSelected := func(name string) bool { return slices.Contains(changes, name) || slices.Contains(changes, "auto") }
			s.Fix, s.Size, s.Learn, s.Cache = isSelected("fix"), isSelected("size"), isSelected("learn"), isSelected("cache")
			return newInvalidItemsError(unknown, "is not fix, size, learn, cache, auto or none")
		},
	},
	{
		Name: "strict", DefaultValue: "false",
		Usage: "do not start java if the preflight finds an error",
		parse: func(s *Settings, value string) error { return parseBool(&s.Strict, value) },
	},
	{
		Name: "dry-run", DefaultValue: "false",
		Usage: "print the command on stdout and run nothing",
		parse: func(s *Settings, value string) error { return parseBool(&s.DryRun, value) },
	},
	{
		Name: "ignore", IsList: true,
		Usage: "`RULES` to suppress, separated by commas",
		parse: func(s *Settings, value string) error {
			all := rules.All()
			names, unknown := partition(splitNames(value), func(name string) bool {
				return slices.ContainsFunc(all, func(rule advisor.Rule) bool { return string(rule.ID) == name })
			})
			s.Ignore = names
			return newInvalidItemsError(unknown, "is not a rule id; each finding shows its id in brackets")
		},
	},
	{
		Name: "gc-log", DefaultValue: "true",
		Usage: "add the GC logging options; if false, jvet reads only the JVM's counters",
		parse: func(s *Settings, value string) error { return parseBool(&s.GCLog, value) },
	},
	{
		Name:  "keep-log",
		Usage: "a `FILE` to append the whole GC log to; %p is the JVM's pid",
		parse: func(s *Settings, value string) error {
			if parseBool(new(bool), value) == nil {
				return errors.New("is not a file name, like gc.log")
			}
			if value == "-" || value == "/dev/stdout" || strings.HasSuffix(value, "/fd/1") {
				return errors.New("is the application's output, which jvet does not write to; name a file or /dev/stderr")
			}
			s.LogCopyPath = expandHome(value)
			return nil
		},
	},
	{
		Name: "diagnose", DefaultValue: "false",
		Usage: "add the measurements that have a cost: direct buffers, every OutOfMemoryError, and class histograms as the heap fills",
		parse: func(s *Settings, value string) error { return parseBool(&s.Diagnose, value) },
	},
	{
		Name: "end-spiral", DefaultValue: "false",
		Usage: "terminate a JVM in GC thrashing (a GC death spiral), so that its supervisor can restart it",
		parse: func(s *Settings, value string) error { return parseBool(&s.TerminateOnThrashing, value) },
	},
	{
		Name: "termination-log", DefaultValue: "/dev/termination-log",
		Usage: "the `FILE` for the Kubernetes termination message; written only if it exists",
		parse: func(s *Settings, value string) error { s.TerminationLog = value; return nil },
	},
	{
		Name: "history", DefaultValue: "true",
		Usage: "record runs that fail or last at least 5 s",
		parse: func(s *Settings, value string) error { return parseBool(&s.History, value) },
	},
	{
		Name:  "state-dir",
		Usage: "the `DIRECTORY` for history and start-up archives; by default your state and cache directories",
		parse: func(s *Settings, value string) error { s.StateDirectory = expandHome(value); return nil },
	},
	{
		Name:  "app",
		Usage: "the application's `NAME` in history and reports; by default that of the jar, without its version, or the main class",
		parse: func(s *Settings, value string) error { s.Application = value; return nil },
	},
	{
		Name:  "debug",
		Usage: "a `FILE` to append jvet's own log to, with the stack of any recovered panic; 1 means stderr",
		parse: func(s *Settings, value string) error {
			s.DebugPath = expandHome(value)
			if isEnabled := false; parseBool(&isEnabled, value) == nil {
				s.DebugPath = map[bool]string{true: "/dev/stderr"}[isEnabled]
			}
			return nil
		},
	},
}
