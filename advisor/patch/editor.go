// Package patch builds and merges changes to a JVM's options.
package patch

import (
	"slices"

	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Editor builds patches for one list of options. Its methods do not modify it.
type Editor struct {
	Target    hotspot.Target
	Options   []jvm.Option
	Outcome   hotspot.Outcome // of evaluating Options on Target
	Collector jvm.Collector   // the collector in use
}

// NewEditor evaluates options on target.
func NewEditor(target hotspot.Target, options []jvm.Option) Editor {
	outcome := hotspot.Evaluate(target, options)
	return Editor{Target: target, Options: options, Outcome: outcome, Collector: outcome.Ergonomics.Collector}
}

// Apply returns the editor for the options with fix applied.
func (e Editor) Apply(fix jvm.Patch) Editor { return NewEditor(e.Target, fix.Apply(e.Options)) }

// FindSetters returns the options that set any of flags, in the order in which the JVM parses them.
func (e Editor) FindSetters(flags ...string) []jvm.Option {
	var setters []jvm.Option
	for _, option := range e.Options {
		if intersects(option.Flags(), flags) {
			setters = append(setters, option)
		}
	}
	return setters
}

// FindLastSetter returns the last option that sets any of flags, or the zero Option.
func (e Editor) FindLastSetter(flags ...string) jvm.Option {
	if setters := e.FindSetters(flags...); len(setters) > 0 {
		return setters[len(setters)-1]
	}
	return jvm.Option{}
}

// IsSet reports whether an option sets any of flags.
func (e Editor) IsSet(flags ...string) bool { return len(e.FindSetters(flags...)) > 0 }

// FindHeapOption returns the option that determines the maximum heap size, or the zero Option.
func (e Editor) FindHeapOption() jvm.Option {
	for _, flag := range []string{"MaxHeapSize", "InitialHeapSize", "MaxRAMPercentage", "MaxRAMFraction", "MaxRAM"} {
		setting := e.Outcome.Setting(flag)
		if len(setting.SetBy) > 0 && (flag != "InitialHeapSize" || setting.Bytes() >= e.Outcome.Ergonomics.MaxHeap) {
			return setting.SetBy[len(setting.SetBy)-1]
		}
	}
	return jvm.Option{}
}

// HasExplicitHeap reports whether an option sets the maximum heap size, directly or not.
func (e Editor) HasExplicitHeap() bool { return e.IsSet(maxHeapFlags...) }

// HasExplicitCollector reports whether an option selects a collector or tunes the one in use.
func (e Editor) HasExplicitCollector() bool {
	return e.IsSet(slices.Concat(jvm.CollectorFlags(), YoungFlags())...) || slices.ContainsFunc(e.Options, func(option jvm.Option) bool {
		return slices.Contains(curated.CollectorsOf(option.FlagName()), e.Collector)
	})
}

// Exceeds reports whether an option sets flag to more than size.
func (e Editor) Exceeds(flag string, size units.Bytes) bool {
	setting := e.Outcome.Setting(flag)
	return setting.Explicit() && setting.Bytes() > size
}

// Unset returns the patch that removes every option that sets any of flags.
func (e Editor) Unset(flags ...string) jvm.Patch {
	var fix jvm.Patch
	for _, option := range e.FindSetters(flags...) {
		fix.Remove = appendUnique(fix.Remove, option.Text)
	}
	return fix
}

// Set returns the patch that adds options and removes those that set the same flags.
func (e Editor) Set(options ...string) jvm.Patch {
	var fix jvm.Patch
	for _, option := range options {
		if replaced := e.Unset(listFlags(option)...).Remove; !slices.Equal(replaced, []string{option}) {
			fix = Join(fix, jvm.Patch{Remove: replaced, Add: []string{option}})
		}
	}
	return fix
}

// SetHeap returns the patch that sets the maximum heap to size, and lowers or removes the sizes that no longer fit.
func (e Editor) SetHeap(size units.Bytes) jvm.Patch {
	fix := Join(e.Set("-Xmx"+size.FormatOption()), e.Unset("MaxRAMPercentage", "MaxRAMFraction", "MinRAMPercentage", "MinRAMFraction"))
	if e.Exceeds("InitialHeapSize", size) || e.Exceeds("MinHeapSize", size) {
		fix = Join(fix, e.Set("-Xms"+size.FormatOption()))
	}
	if e.Exceeds("NewSize", size/2) || e.Exceeds("MaxNewSize", size/2) {
		fix = Join(fix, e.Unset("NewSize", "MaxNewSize"))
	}
	for _, flag := range []string{"SoftMaxHeapSize", "OldSize"} {
		if e.Exceeds(flag, size) {
			fix = Join(fix, e.Unset(flag))
		}
	}
	return fix
}

// SetFixedHeap is like SetHeap, but also sets the initial heap to size, so that the JVM never pauses to expand it.
func (e Editor) SetFixedHeap(size units.Bytes) jvm.Patch {
	return Join(e.Set("-Xms"+size.FormatOption()), e.SetHeap(size))
}

// SwitchCollector returns the patch that selects collector. It removes the previous selection, the flags that
// collector ignores and, if collector sizes its young generation adaptively, the options that fix that size.
// SupportsCollector reports whether the JDK accepts the result.
func (e Editor) SwitchCollector(collector jvm.Collector) jvm.Patch {
	var fix jvm.Patch
	for _, option := range e.Options {
		if option.Text != collector.Option() && (intersects(option.Flags(), jvm.CollectorFlags()) || !appliesTo(option, collector)) {
			fix.Remove = appendUnique(fix.Remove, option.Text)
		}
	}
	if collector != e.Collector {
		fix = Join(fix, e.Unset("ConcGCThreads")) // its meaning and range differ between collectors
		if collector == jvm.G1 || collector == jvm.ZGC || collector == jvm.Shenandoah {
			fix = Join(fix, e.Unset(YoungFlags()...), e.Unset("SurvivorRatio"))
		}
	}
	selection := e.Set(collector.Option())
	if unlock := e.Target.Flag(jvm.Option{Text: collector.Option()}.FlagName()).Unlock; unlock != "" && len(selection.Add) > 0 {
		selection.Add = []string{unlock, collector.Option()}
	}
	if collector == jvm.ZGC && HasOptInGenerationalZGC(e.Target.Release) {
		selection = Join(selection, e.Set("-XX:+ZGenerational"))
	}
	return Join(fix, selection)
}

// HasOptInGenerationalZGC reports whether generational ZGC exists in release but requires -XX:+ZGenerational.
func HasOptInGenerationalZGC(release flagdb.Release) bool {
	return release.Major == 21 || release.Major == 22
}

// SupportsCollector reports whether target starts with collector, without a warning.
func SupportsCollector(target hotspot.Target, collector jvm.Collector) bool {
	empty := Editor{Target: target}
	return empty.Apply(empty.SwitchCollector(collector)).Outcome.Verdict == flagdb.Starts
}
