package sizing

import (
	"cmp"
	"slices"
)

// Merge returns one recommendation that covers each of runs, which are of the same application. CurrentLimit
// comes from the last of them. A run with insufficient evidence counts only if all are such. runs must not be empty.
func Merge(runs []Recommendation) Recommendation {
	usable := slices.DeleteFunc(slices.Clone(runs), func(r Recommendation) bool { return r.Basis == Insufficient })
	if len(usable) == 0 {
		usable = runs
	}
	// The options come from one run, because those of different collectors cannot be combined.
	merged := slices.MaxFunc(usable, func(a, b Recommendation) int {
		return cmp.Or(cmp.Compare(a.Heap, b.Heap), cmp.Compare(a.MemoryLimit, b.MemoryLimit))
	})
	merged.Evidence = Evidence{}
	base, largest := merged, usable[0]
	for _, run := range usable {
		merged.Evidence = mergeEvidence(merged.Evidence, run.Evidence)
		merged.CPURequest, merged.NonHeap = max(merged.CPURequest, run.CPURequest), max(merged.NonHeap, run.NonHeap)
		// A run that survived at a limit confirms the lower bound that led to it.
		if run.MemoryLimit > largest.MemoryLimit || run.MemoryLimit == largest.MemoryLimit && run.Basis == Measured {
			largest = run
		}
	}
	merged.MemoryLimit, merged.Basis, merged.Reason, merged.Confidence = largest.MemoryLimit, largest.Basis, largest.Reason, largest.Confidence
	if merged.Heap > 0 && merged.NonHeap > base.NonHeap {
		merged.MemoryLimit = max(merged.MemoryLimit, Budget{NonHeap: merged.NonHeap, Collector: merged.Collector}.LimitFor(merged.Heap))
	}
	if i := slices.IndexFunc(usable, func(r Recommendation) bool { return r.Basis == Growing }); i >= 0 {
		merged.Basis, merged.Reason, merged.Confidence = Growing, usable[i].Reason, None
	}
	if merged.Basis == Measured {
		merged.Confidence = merged.Evidence.RateConfidence()
	}
	merged.setCurrentLimit(runs[len(runs)-1].CurrentLimit)
	return merged
}

func mergeEvidence(a, b Evidence) Evidence {
	return Evidence{
		RunCount: a.RunCount + b.RunCount, Elapsed: a.Elapsed + b.Elapsed, CollectionCount: a.CollectionCount + b.CollectionCount,
		LongestRun: max(a.LongestRun, b.LongestRun), LiveSet: max(a.LiveSet, b.LiveSet), MinLiveSet: max(a.MinLiveSet, b.MinLiveSet),
		LiveSetGrowth: max(a.LiveSetGrowth, b.LiveSetGrowth), Humongous: max(a.Humongous, b.Humongous),
		AllocationRate: max(a.AllocationRate, b.AllocationRate), YoungPause: max(a.YoungPause, b.YoungPause),
		LongestCycle: max(a.LongestCycle, b.LongestCycle), NonHeap: max(a.NonHeap, b.NonHeap),
		PageCache: max(a.PageCache, b.PageCache), PeakCPU: max(a.PeakCPU, b.PeakCPU),
	}
}
