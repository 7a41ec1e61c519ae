package history

import (
	"slices"
	"strings"

	"jvet/flagdb/curated"
	"jvet/flagdb/jvm"
)

// maxChangeCount bounds the changes of all contexts together. One context has at most 12.
const maxChangeCount = 30

// ChangeKind distinguishes the two independent sequences of changes in a context.
type ChangeKind string

// The kinds.
const (
	AdviceChange  ChangeKind = "advice"  // from the findings of a run
	StartupChange ChangeKind = "startup" // compiler and collector settings for short runs
)

// Status is the state of a change.
type Status string

// The statuses.
const (
	OnTrial    Status = "on_trial"
	Kept       Status = "kept"
	RolledBack Status = "rolled_back"
	Extended   Status = "extended" // it did not suffice, and the next change includes it
)

// Change is one experiment with the options.
type Change struct {
	Context string     `json:"context"`
	Kind    ChangeKind `json:"kind"`
	// Patch applies to the user's options. An advice change includes the kept ones before it.
	Patch  jvm.Patch `json:"patch"`
	Reason string    `json:"reason"`
	Status Status    `json:"status"`
	Result string    `json:"result,omitempty"` // the measurement behind Status
	// Baseline is the run against which the change is measured.
	Baseline Run `json:"baseline"`
}

// Selection is what a launch applies.
type Selection struct {
	Patch          jvm.Patch
	StartupOptions []string
	Reasons        []string // one for each applied change, with its status
}

// SelectAdvice returns the advice that a launch in context applies.
func (h *History) SelectAdvice(context string) Selection {
	if change := h.findActiveChange(context, AdviceChange); change != nil && isLearnablePatch(change.Patch) {
		return Selection{Patch: change.Patch, Reasons: []string{change.describeReason()}}
	}
	return Selection{}
}

// AddStartupOptions adds the start-up options for next to selection. Context, Workload and HasArchive of next must be set.
func (h *History) AddStartupOptions(selection Selection, next Run) Selection {
	next.Learned = selection.Patch
	for _, change := range slices.Backward(h.listChanges(next.Context, StartupChange)) {
		// A trial alternates with the change before it, so that drift in machine speed affects both sides equally.
		with, without := h.listSamples(&change, next)
		if isLearnablePatch(change.Patch) && (change.Status == Kept || change.Status == OnTrial && len(with) < len(without)) {
			selection.StartupOptions, selection.Reasons = change.Patch.Add, append(selection.Reasons, change.describeReason())
			break
		}
	}
	return selection
}

// RollBackActive rolls back every active change of context, because the options cannot be used for reason.
func (h *History) RollBackActive(context, reason string) {
	for index, change := range h.Changes {
		if change.Context == context && change.IsActive() {
			h.Changes[index].Status, h.Changes[index].Result = RolledBack, reason
		}
	}
}

// IsActive reports whether launches may apply the change.
func (c Change) IsActive() bool { return c.Status == OnTrial || c.Status == Kept }

func (c Change) describeReason() string {
	if c.Status == OnTrial {
		return "on trial, for " + c.Reason
	}
	return c.Reason + "; " + c.Result
}

// findActiveChange returns the latest active change, or nil.
func (h *History) findActiveChange(context string, kind ChangeKind) *Change {
	for index, change := range slices.Backward(h.Changes) {
		if change.Context == context && change.Kind == kind && change.IsActive() {
			return &h.Changes[index]
		}
	}
	return nil
}

func (h *History) listChanges(context string, kind ChangeKind) []Change {
	return slices.DeleteFunc(slices.Clone(h.Changes), func(change Change) bool { return change.Context != context || change.Kind != kind })
}

// startTrial appends change. It makes room by removing the oldest other context as a whole, so that no context forgets a rollback.
func (h *History) startTrial(change Change) {
	change.Status = OnTrial
	h.Changes = append(h.Changes, change)
	if index := slices.IndexFunc(h.Changes, func(other Change) bool { return other.Context != change.Context }); len(h.Changes) > maxChangeCount && index >= 0 {
		oldest := h.Changes[index].Context
		h.Changes = slices.DeleteFunc(h.Changes, func(other Change) bool { return other.Context == oldest })
	}
}

func (h *History) learnFrom(run Run) {
	h.evaluateStartupChanges(run)
	// Findings that the start-up options caused must not lead to advice.
	if len(run.StartupOptions) == 0 {
		h.evaluateAdviceChange(run)
	}
	h.proposeStartupChange(run)
}

// learnableFlags are the heap, collector and compiler flags that belong to no particular collector.
const learnableFlags = `MaxHeapSize InitialHeapSize MinHeapSize SoftMaxHeapSize NewSize MaxNewSize OldSize NewRatio SurvivorRatio TargetSurvivorRatio
	MaxTenuringThreshold InitialTenuringThreshold MinHeapFreeRatio MaxHeapFreeRatio AlwaysTenure NeverTenure
	MaxRAM MaxRAMPercentage MinRAMPercentage InitialRAMPercentage MaxRAMFraction MinRAMFraction InitialRAMFraction
	MetaspaceSize MaxMetaspaceSize PermSize MaxPermSize CompressedClassSpaceSize MaxDirectMemorySize AlwaysPreTouch
	ParallelGCThreads ConcGCThreads MaxGCPauseMillis GCTimeRatio DisableExplicitGC ExplicitGCInvokesConcurrent UnlockExperimentalVMOptions
	ReservedCodeCacheSize TieredStopAtLevel Tier4InvocationThreshold Tier4MinInvocationThreshold Tier4CompileThreshold Tier4BackEdgeThreshold`

// isLearnable reports whether option is a heap, collector or compiler setting, with no part that could be a secret.
func isLearnable(option string) bool {
	flags := jvm.Option{Text: option}.Flags()
	return len(flags) > 0 && jvm.Mask(option) == option && !slices.ContainsFunc(flags, func(flag string) bool {
		isCollectorSetting := len(curated.CollectorsOf(flag)) > 0 && !strings.Contains(flag, "Print") && !strings.Contains(flag, "Log")
		return !slices.Contains(strings.Fields(learnableFlags), flag) && !slices.Contains(jvm.CollectorFlags(), flag) && !isCollectorSetting
	})
}

// FilterLearnable returns the heap, collector and compiler settings in patch.
func FilterLearnable(patch jvm.Patch) jvm.Patch {
	isOther := func(option string) bool { return !isLearnable(option) }
	return jvm.Patch{Remove: slices.DeleteFunc(slices.Clone(patch.Remove), isOther), Add: slices.DeleteFunc(slices.Clone(patch.Add), isOther)}
}

// isLearnablePatch guards against a stored patch that was edited.
func isLearnablePatch(patch jvm.Patch) bool { return isSamePatch(FilterLearnable(patch), patch) }

func isSamePatch(a, b jvm.Patch) bool {
	return slices.Equal(a.Remove, b.Remove) && slices.Equal(a.Add, b.Add)
}
