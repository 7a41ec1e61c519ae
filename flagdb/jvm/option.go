// Package jvm defines the types that describe a JVM launch (options, patches, the machine and the
// collector), and masks secrets in options.
package jvm

import (
	"fmt"
	"slices"
	"strings"

	"jvet/flagdb"
)

// Source identifies how an option reaches the JVM.
type Source string

// The sources, lowest priority first.
const (
	FlagsFile       Source = "-XX:Flags"
	ToolOptions     Source = "JAVA_TOOL_OPTIONS"
	JDKOptions      Source = "JDK_JAVA_OPTIONS"
	CommandLine     Source = "command line"
	OverrideOptions Source = "_JAVA_OPTIONS"
)

// Origin is the location at which an option was specified.
type Origin struct {
	Source Source // how it reaches the JVM
	// The position of an option in an @file, an options file, jvet.toml or a scanned file.
	File         string
	Line, Column int
}

func (o Origin) String() string {
	switch {
	case o.Line > 0:
		return fmt.Sprintf("%s:%d", o.File, o.Line)
	case o.File != "":
		return o.File
	}
	return string(o.Source)
}

// Option is one JVM or launcher option. An option of two arguments is stored as one string: --add-opens=X.
type Option struct {
	Text   string // unmasked; use String for output
	Origin Origin
}

// String returns the option with its secrets masked.
func (o Option) String() string { return Mask(o.Text) }

// NewOptions returns a command-line option for each of texts.
func NewOptions(texts ...string) []Option {
	options := make([]Option, len(texts))
	for i, text := range texts {
		options[i] = Option{Text: text, Origin: Origin{Source: CommandLine}}
	}
	return options
}

// Patch is a change to a list of options: delete every option equal to one in Remove, then append Add.
type Patch struct {
	Remove []string `json:"remove,omitempty"`
	Add    []string `json:"add,omitempty"`
}

// IsZero reports whether the patch changes nothing.
func (p Patch) IsZero() bool { return len(p.Remove)+len(p.Add) == 0 }

// Apply returns the patched options. Added options go at the end of the command line, which the JVM parses before
// _JAVA_OPTIONS.
func (p Patch) Apply(options []Option) []Option {
	remaining := slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return slices.Contains(p.Remove, o.Text) })
	end := slices.IndexFunc(remaining, func(o Option) bool { return o.Origin.Source == OverrideOptions })
	if end < 0 {
		end = len(remaining)
	}
	return slices.Insert(remaining, end, NewOptions(p.Add...)...)
}

// Invert returns the patch that undoes p.
func (p Patch) Invert() Patch { return Patch{Remove: p.Add, Add: p.Remove} }

// FlagOption is a parsed -XX option: +Name, -Name, Name=value or Name:=value.
type FlagOption struct {
	Sign, Name, Operator, Value string
}

// SplitFlag parses text, the part of an option after "-XX:".
func SplitFlag(text string) FlagOption {
	var parsed FlagOption
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		parsed.Sign, text = text[:1], text[1:]
	}
	var assigned bool
	if parsed.Name, parsed.Value, assigned = strings.Cut(text, "="); assigned {
		parsed.Operator = "="
		if name, replaces := strings.CutSuffix(parsed.Name, ":"); replaces {
			parsed.Name, parsed.Operator = name, ":="
		}
	}
	return parsed
}

// IsReadByLauncher reports whether options from this source pass through the java launcher on their way to the JVM.
func (s Source) IsReadByLauncher() bool {
	return s != ToolOptions && s != OverrideOptions && s != FlagsFile
}

// FlagName returns the name in a -XX option, or "" for any other option.
func (o Option) FlagName() string {
	if rest, isFlag := strings.CutPrefix(o.Text, "-XX:"); isFlag {
		return SplitFlag(rest).Name
	}
	return ""
}

// Flags returns the names of the -XX flags that the option sets: MaxHeapSize for -Xmx1g.
func (o Option) Flags() []string {
	if name := o.FlagName(); name != "" && !strings.Contains(name, ":") { // -XX:StartFlightRecording:disk=true
		return []string{name}
	}
	var names []string
	for _, known := range flagdb.FlagSettingOptions() {
		if !known.Matches(o.Text) {
			continue
		}
		for _, assignment := range known.Sets {
			if name, _, _ := strings.Cut(assignment, "="); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
