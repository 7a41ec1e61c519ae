package gclog

import (
	"slices"
	"strings"
)

// Cause is the reason for a collection, as HotSpot prints it. A log may contain causes that have no constant.
type Cause string

// The causes that the parser, the monitor or a rule tests for.
const (
	CauseAllocationFailure   Cause = "Allocation Failure"
	CauseCMSInitialMark      Cause = "CMS Initial Mark"
	CauseCMSFinalRemark      Cause = "CMS Final Remark"
	CauseErgonomics          Cause = "Ergonomics"
	CauseGCLocker            Cause = "GCLocker Initiated GC"
	CauseHumongousAllocation Cause = "G1 Humongous Allocation"
	CauseSystemGC            Cause = "System.gc()"

	CauseDiagnosticCommand Cause = "Diagnostic Command"
	CauseHeapDump          Cause = "Heap Dump Initiated GC"
	CauseHeapInspection    Cause = "Heap Inspection Initiated GC"
	CauseJVMTI             Cause = "JvmtiEnv ForceGarbageCollection"

	CauseMetadataThreshold     Cause = "Metadata GC Threshold"
	CauseMetadataClearSoftRefs Cause = "Metadata GC Clear Soft References"
	CauseLastDitch             Cause = "Last ditch collection"
	CausePermGenFull           Cause = "Permanent Generation Full"

	// These collections return memory to the operating system while the JVM is idle.
	CauseG1Periodic Cause = "G1 Periodic Collection"
	CauseVMIdle     Cause = "VM Idle" // OpenJ9's -XX:+IdleTuningGcOnIdle

	// CausePeriodic never appears in a log. It is inferred for a full GC that has no cause and follows a timer.
	CausePeriodic Cause = "Periodic (inferred)"
	// CauseNoGC never appears in a log. It is the value of hsperfdata's sun.gc.lastCause during a collection.
	CauseNoGC Cause = "No GC"
)

// ToolCauses returns the causes of the collections that jcmd, jmap or a JVMTI agent requests.
func ToolCauses() []Cause {
	return []Cause{CauseHeapDump, CauseHeapInspection, CauseDiagnosticCommand, CauseJVMTI}
}

// MetaspaceCauses returns the causes of the collections that metaspace or the permanent generation triggers.
func MetaspaceCauses() []Cause {
	return []Cause{CauseMetadataThreshold, CauseMetadataClearSoftRefs, CauseLastDitch, CausePermGenFull}
}

// IdleCauses returns the causes of the collections that a JVM starts because it is idle.
func IdleCauses() []Cause { return []Cause{CauseG1Periodic, CauseVMIdle} }

// IsExplicit reports whether the application or a tool requested the collection.
func (c Cause) IsExplicit() bool {
	return c == CauseSystemGC || c == CausePeriodic || slices.Contains(ToolCauses(), c)
}

// knownCauses lists the causes whose letter case and spacing normalizeName restores.
var knownCauses = [...]Cause{
	CauseAllocationFailure, CauseCMSInitialMark, CauseCMSFinalRemark, CauseErgonomics, CauseGCLocker, CauseHumongousAllocation,
	CauseSystemGC, CauseDiagnosticCommand, CauseHeapDump, CauseHeapInspection, CauseJVMTI,
	CauseMetadataThreshold, CauseMetadataClearSoftRefs, CauseLastDitch, CausePermGenFull,
	"Allocation Rate", "Allocation Stall", "CodeCache GC Aggressive", "CodeCache GC Threshold", "G1 Compaction Pause",
	"G1 Evacuation Pause", CauseG1Periodic, "G1 Preventive Collection", "High Usage", "Proactive", "Timer", "Warmup",
}

// normalizeName returns the JVM's spelling of a known cause, whatever the letter case and spacing of name.
// It returns OtherName if name is not printable ASCII, and any other name unchanged.
func normalizeName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' }) {
		return OtherName
	}
	withoutSpaces := strings.ReplaceAll(name, " ", "")
	if strings.EqualFold(withoutSpaces, "System") { // JDK 6 and 7
		return string(CauseSystemGC)
	}
	for _, cause := range knownCauses {
		if strings.EqualFold(withoutSpaces, strings.ReplaceAll(string(cause), " ", "")) {
			return string(cause)
		}
	}
	return name
}
