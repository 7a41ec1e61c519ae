package extract

import (
	"slices"
	"strings"

	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// Option is one JVM option in a file.
type Option struct {
	// Text contains a jvm.Placeholder for each of UnresolvedValues.
	Text             string
	Offset           int // the offset of its first byte, which identifies it
	Source           jvm.Source
	Releases         ReleaseRange     // the releases to which it applies
	ToolPrefix       string           // "-J" if a JDK tool forwards it
	Words            []sourcemap.Text // two for --add-opens X
	UnresolvedValues []UnresolvedValue
}

// ReleaseRange is an inclusive range of major releases. A zero bound is unbounded.
type ReleaseRange struct{ From, To int }

// Contains reports whether the release lies in the range.
func (m ReleaseRange) Contains(major int) bool {
	return major >= m.From && (m.To == 0 || major <= m.To)
}

// HasVariableValue reports whether part of the option comes from a variable, which may have another value at run time.
func (o Option) HasVariableValue() bool {
	return slices.ContainsFunc(o.Words, func(word sourcemap.Text) bool {
		return word.HasKind(sourcemap.Expanded) || word.HasKind(sourcemap.Unknown)
	})
}

// Args returns the one or two arguments that form the option.
func (o Option) Args() []string {
	if len(o.Words) == 1 {
		return []string{o.Text}
	}
	return strings.SplitN(o.Text, "=", 2)
}

// NewOption returns the option that consists of words: one word, or a name and its value.
func (d *Document) NewOption(words ...sourcemap.Text) Option {
	option := Option{Offset: words[0][0].Start, Source: jvm.CommandLine, Words: words}
	var builder strings.Builder
	for i, word := range words {
		if i > 0 {
			builder.WriteByte('=')
		}
		// A repair merges the logging options, and must preserve their variable references instead of the current values.
		symbolic := strings.HasPrefix(word[0].Value, "-Xlog") || strings.Contains(word[0].Value, "GCLog")
		for _, p := range word {
			if p.Kind == sourcemap.Unknown || p.Kind == sourcemap.Expanded && symbolic {
				placeholder := jvm.NewPlaceholder(p.Start, strings.Contains(p.Value, ":"))
				option.UnresolvedValues = append(option.UnresolvedValues, UnresolvedValue{placeholder, d.Source[p.Start:p.End]})
				p.Value = string(placeholder)
			}
			builder.WriteString(p.Value)
		}
	}
	option.Text = builder.String()
	if strings.HasPrefix(option.Text, "-J-") {
		option.ToolPrefix, option.Text = "-J", option.Text[2:]
	}
	return option
}

// IsContiguous reports whether the option's segments are adjacent in the source, apart from quotes.
func (o Option) IsContiguous() bool {
	const maxGap = len(`\"\"`) + len("\\\r\n")
	for _, word := range o.Words {
		for i := 1; i < len(word); i++ {
			if gap := word[i].Start - word[i-1].End; gap < 0 || gap > maxGap {
				return false
			}
		}
	}
	return true
}

// HasVariableName reports whether the flag name contains a variable, as in -XX:+Use${GC}GC.
func (o Option) HasVariableName() bool {
	name, _, _ := o.Words[0].CutAssignment()
	return strings.HasPrefix(o.Text, "-XX:") && o.Words[0].Slice(0, len(name)).HasKind(sourcemap.Expanded)
}
