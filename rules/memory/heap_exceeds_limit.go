package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
)

// HeapExceedsLimit returns the rule heap-exceeds-limit.
func HeapExceedsLimit() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.HeapExceedsLimit,
		Title: "The heap does not fit in the container",
		Explanation: "The memory limit covers the whole process: the heap, metaspace, the code cache, thread stacks and the " +
			"collector's data structures. Over time a JVM uses its whole heap, and is then OOM-killed without an " +
			"OutOfMemoryError or a heap dump. The rule reports a heap that leaves less non-heap memory than even a small " +
			"program needs. The JVM does start, so this is never an error.",
		ReportLive: true,
		Check:      checkHeapExceedsLimit,
	}
}

func checkHeapExceedsLimit(f *advisor.Facts) []advisor.Finding {
	limit, heap := f.Target.Machine.ContainerMemory(), f.Outcome.Ergonomics.MaxHeap
	isLimitUndetected := f.Outcome.Ergonomics.LimitDetectionError != "" && !f.Outcome.Setting("MaxHeapSize").Explicit() // container-unseen reports that
	if limit == 0 || heap == 0 || isLimitUndetected || !f.Budget.Overflows(heap) {
		return nil
	}
	option := f.Editor.FindHeapOption()
	if option.Text == "" {
		return nil
	}
	raise := evidence.Format("the container's limit to %s", advisor.RequiredMemory(f.Budget.LimitFor(heap)))
	r, alternative := remediation.Manual("Raise %s.", raise), evidence.Format("raise %s", raise)
	if f.Sizing != nil {
		alternative = evidence.Format("apply the sizing for a limit of %s", advisor.RequiredMemory(f.Sizing.MemoryLimit))
		r = remediation.Manual("To avoid that, %s.", alternative)
	}
	if size := f.Budget.MaxHeap(); size > 0 && size >= f.MinSafeHeap {
		r = remediation.New(f.Editor.SetHeap(size), "Use -Xmx%s, or %s.", size.FormatOption(), alternative)
	}
	return []advisor.Finding{{
		Severity: advisor.Warning, Option: option, Fix: r.Fix,
		Message: evidence.Format("a heap of %s does not fit in a container of %s", evidence.Bytes("max_heap", heap), evidence.Bytes("memory_limit", limit)),
		Detail: evidence.Format("The JVM also needs non-heap memory, so the kernel will probably %s it once the heap fills. %s",
			describeLimitAction(f.Target.Machine), r.Text),
	}}
}
