package patch

import (
	"slices"
	"strings"

	"jvet/advisor/sizing"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Join returns the union of parts, which must not conflict.
func Join(parts ...jvm.Patch) jvm.Patch {
	var joined jvm.Patch
	for _, part := range parts {
		joined.Remove = appendUnique(joined.Remove, part.Remove...)
		joined.Add = appendUnique(joined.Add, part.Add...)
	}
	return joined
}

// Covers reports whether merged adds any of options, or another value for a property that they determine.
func Covers(merged jvm.Patch, options []string) bool {
	return intersects(options, merged.Add) || intersects(listAffectedFlags(options...), listFlags(merged.Add...))
}

// AddsDiagnostic reports whether after has a definite diagnostic that before does not have.
func AddsDiagnostic(before, after hotspot.Outcome) bool {
	return slices.ContainsFunc(after.Diagnostics, func(added hotspot.Diagnostic) bool {
		return added.Verdict != flagdb.Unknown && !slices.ContainsFunc(before.Diagnostics, func(old hotspot.Diagnostic) bool {
			return old.Kind == added.Kind && old.Option.Text == added.Option.Text && old.Verdict == added.Verdict
		})
	})
}

// Merger combines fixes that may conflict into one patch that is valid for the JDK, fits the memory limit, and leaves
// room for what the run needed.
type Merger struct {
	Editor   Editor
	Budget   sizing.Budget
	MaxHeap  units.Bytes // before any fix
	NonHeap  units.Bytes // measured; 0 if unknown
	Observed Observed
}

// Result is the effect of one fix on the merged patch.
type Result struct {
	Rejection Rejection
	NewHeap   units.Bytes // the maximum heap size, if the fix changed it
}

// Merge adds fixes to base, and returns a Result for each. An earlier fix takes precedence.
func (m Merger) Merge(base jvm.Patch, fixes []jvm.Patch) (jvm.Patch, []Result) {
	var decidedFlags []string
	results := make([]Result, len(fixes))
	for i, fix := range fixes {
		if fix = dropDecidedFlags(fix, decidedFlags); fix.IsZero() {
			continue
		}
		merged, fits := m.reconcilePatch(m.composePatches(base, fix))
		if results[i].Rejection = ExceedsLimit; fits {
			results[i].Rejection = m.validatePatch(base, merged)
		}
		if results[i].Rejection != 0 {
			continue
		}
		if heap := m.computeLayout(merged).heap; heap != m.computeLayout(base).heap {
			results[i].NewHeap = heap
		}
		base = merged
		decidedFlags = append(decidedFlags, listAffectedFlags(slices.Concat(fix.Add, fix.Remove)...)...)
	}
	return base, results
}

// dropDecidedFlags returns fix without the options that set decidedFlags. A change of collector is kept or dropped as a whole.
func dropDecidedFlags(fix jvm.Patch, decidedFlags []string) jvm.Patch {
	if intersects(listFlags(fix.Add...), jvm.CollectorFlags()) && intersects(decidedFlags, jvm.CollectorFlags()) {
		return jvm.Patch{}
	}
	isDecided := func(option string) bool { return intersects(listFlags(option), decidedFlags) }
	return jvm.Patch{Remove: slices.DeleteFunc(slices.Clone(fix.Remove), isDecided), Add: slices.DeleteFunc(slices.Clone(fix.Add), isDecided)}
}

// reconcilePatch removes the options that the resulting collector ignores, and clamps the heap to the budget.
// fits is false if merged sets the maximum heap and the budget allows none.
func (m Merger) reconcilePatch(merged jvm.Patch) (reconciled jvm.Patch, fits bool) {
	next, budget := m.Editor.Apply(merged), m.Budget
	if next.Collector != "" && intersects(listFlags(merged.Add...), jvm.CollectorFlags()) {
		budget.Collector = next.Collector
		merged.Add = slices.DeleteFunc(merged.Add, func(option string) bool { return !appliesTo(jvm.Option{Text: option}, next.Collector) })
	}
	addedFlags := listFlags(merged.Add...)
	if !intersects(addedFlags, []string{"MaxHeapSize", "InitialHeapSize", "NewSize"}) && budget.Collector == m.Budget.Collector {
		return merged, true
	}
	heap, heapSetting := m.MaxHeap, next.Outcome.Setting("MaxHeapSize")
	if heapSetting.Explicit() {
		heap = heapSetting.Bytes()
	}
	clamped := heap
	// A host's margin is for other processes, and is no reason to lower a heap that has already run there.
	isKept := budget.IsHostMemory && heap <= m.MaxHeap && !budget.Overflows(heap)
	if budget.Limit > 0 && !isKept && !m.lowersDirectMemoryLimit(next) {
		if clamped = min(heap, budget.MaxHeap()); clamped == 0 {
			return merged, !slices.Contains(addedFlags, "MaxHeapSize")
		}
	}
	if clamped < heap || heapSetting.Explicit() && (next.Exceeds("InitialHeapSize", clamped) || next.Exceeds("NewSize", clamped-1)) {
		merged = m.composePatches(merged, next.SetHeap(clamped))
	}
	return merged, true
}

// lowersDirectMemoryLimit reports whether next lowers MaxDirectMemorySize, which frees memory that the budget counts as used.
func (m Merger) lowersDirectMemoryLimit(next Editor) bool {
	limit := next.Outcome.Setting("MaxDirectMemorySize")
	return limit.Explicit() && limit.Bytes() < min(m.Editor.Outcome.Setting("MaxDirectMemorySize").Bytes(), m.NonHeap)
}

// composePatches returns the patch that is equivalent to applying first and then second.
func (m Merger) composePatches(first, second jvm.Patch) jvm.Patch {
	retained := slices.DeleteFunc(slices.Clone(first.Add), func(option string) bool {
		isReplaced := !strings.HasPrefix(option, "-XX:+Unlock") && intersects(listAffectedFlags(option), listFlags(second.Add...))
		return isReplaced || slices.Contains(second.Remove, option)
	})
	removed := slices.DeleteFunc(slices.Clone(second.Remove), func(text string) bool {
		return !slices.ContainsFunc(m.Editor.Options, func(option jvm.Option) bool { return option.Text == text })
	})
	return Join(jvm.Patch{Remove: first.Remove, Add: retained}, jvm.Patch{Remove: removed, Add: second.Add})
}
