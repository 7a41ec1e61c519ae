package patch

import (
	"slices"

	"jvet/flagdb/curated"
	"jvet/flagdb/jvm"
)

// maxHeapFlags together determine the maximum heap size.
var maxHeapFlags = []string{"MaxHeapSize", "MaxRAMPercentage", "MaxRAMFraction", "MinRAMPercentage", "MinRAMFraction", "MaxRAM", "AggressiveHeap"}

// YoungFlags returns the flags that constrain the size of the young generation.
func YoungFlags() []string {
	return []string{"NewSize", "MaxNewSize", "NewRatio", "G1NewSizePercent", "G1MaxNewSizePercent"}
}

// listFlags returns the -XX flags that options set.
func listFlags(options ...string) []string {
	var flags []string
	for _, option := range jvm.NewOptions(options...) {
		flags = append(flags, option.Flags()...)
	}
	return flags
}

// listAffectedFlags returns the flags that options set, and those that determine the same property.
func listAffectedFlags(options ...string) []string {
	flags := listFlags(options...)
	for _, group := range [][]string{maxHeapFlags, jvm.CollectorFlags()} {
		if intersects(flags, group) {
			flags = append(flags, group...)
		}
	}
	return flags
}

// appliesTo reports whether option has an effect under collector.
func appliesTo(option jvm.Option, collector jvm.Collector) bool {
	collectors := curated.CollectorsOf(option.FlagName())
	return collectors == nil || slices.Contains(collectors, collector)
}

func appendUnique(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func intersects(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}

// SizingFlags returns the flags that determine how a JVM divides a container's resources.
func SizingFlags() []string {
	return slices.Concat(maxHeapFlags, YoungFlags(), jvm.CollectorFlags(),
		[]string{"InitialHeapSize", "InitialRAMPercentage", "ZGenerational", "MaxDirectMemorySize", "ActiveProcessorCount"})
}

// Diff returns the patch that changes the options from into the options to.
func Diff(from, to []jvm.Option) jvm.Patch {
	findMissing := func(options, others []jvm.Option) (texts []string) {
		for _, option := range options {
			if !slices.ContainsFunc(others, func(other jvm.Option) bool { return other.Text == option.Text }) {
				texts = appendUnique(texts, option.Text)
			}
		}
		return texts
	}
	return jvm.Patch{Remove: findMissing(from, to), Add: findMissing(to, from)}
}
