// Package rules is the ordered registry of every rule. Each rule is one file in a subpackage.
package rules

import (
	"slices"

	"jvet/advisor"
	"jvet/rules/bytecode"
	"jvet/rules/files"
	"jvet/rules/gc"
	"jvet/rules/host"
	"jvet/rules/lifecycle"
	"jvet/rules/memory"
	"jvet/rules/options"
)

// All returns every rule except those with the given IDs. The order is the precedence: if two findings of
// equal severity change the same option, the earlier rule's fix is used.
func All(except ...string) []advisor.Rule {
	return slices.DeleteFunc(slices.Concat(listPreflightRules(), listFileRules(), listBytecodeRules(), listRuntimeRules()), func(rule advisor.Rule) bool {
		return slices.Contains(except, string(rule.ID))
	})
}

// listPreflightRules returns the rules that need only the options, the JDK and the limits.
func listPreflightRules() []advisor.Rule {
	return []advisor.Rule{
		// Options that the JVM rejects or warns about.
		options.MisquotedOption(), options.UnknownOption(), options.RemovedFlag(), options.DeprecatedFlag(),
		options.LegacyGCLogging(), options.UnavailableFlag(), options.BadValue(), options.LockedFlag(),
		options.TwoCollectors(), options.ConflictingFlags(), options.BadLogging(), options.BadModule(),
		options.BadProperty(), options.MissingPath(), options.UncheckedOption(),
		// Options that the JVM accepts, with an unintended effect.
		options.WrongUnit(), options.SwitchedOff(), options.OptionAfterProgram(), options.UnreadVariable(),
		options.IgnoredOption(), options.OverriddenOption(), options.OtherCollector(), options.DangerousOption(),
		// Ergonomics.
		host.ContainerUnseen(), memory.HeapExceedsLimit(), options.SerialChosen(), options.SilentChange(),
	}
}

func listFileRules() []advisor.Rule {
	return []advisor.Rule{
		files.UnreadableFile(), files.UnknownSyntax(), files.UnevaluatedCondition(), files.VersionCheck(), files.ImageJDK(), files.BuildTool(),
		files.RemovedJDKFile(), files.ShellEntrypoint(), files.ManualRepair(), files.UnknownRule(),
	}
}

// listBytecodeRules returns the rules about the application's jars and classes.
func listBytecodeRules() []advisor.Rule {
	return []advisor.Rule{
		bytecode.LinkageError(), bytecode.ClassVersion(), bytecode.MissingModule(), bytecode.RemovedAPI(), bytecode.NewerAPI(),
		bytecode.EncapsulatedAPI(), bytecode.ChangedAPI(), bytecode.OldBytecodeLibrary(), bytecode.RestrictedAPI(), bytecode.UnreadableArchive(),
	}
}

// listRuntimeRules returns the rules that diagnose a GC log or a monitored process.
func listRuntimeRules() []advisor.Rule {
	return []advisor.Rule{
		// Memory exhaustion, past or imminent.
		memory.KernelOOMKill(), memory.MetaspaceExhausted(), memory.OutOfMemory(), memory.EpsilonExhausted(),
		host.JVMCrash(), memory.GCDeathSpiral(), memory.NearLimit(), memory.ClassLoaderLeak(), memory.HeapLeak(),
		host.ThreadLimit(), memory.ThreadLeak(), memory.CodeCacheFull(),
		memory.NativeMemoryGrowth(), host.LimitsNotSeen(), memory.DirectMemoryLimit(),
		// A collector that cannot keep up with allocation.
		gc.CMSConcurrentModeFailure(), gc.AllocationStalls(), gc.ShenandoahDegenerated(), gc.G1Humongous(),
		memory.HeapTooSmall(), gc.CMSPromotionFailure(), gc.CMSBackToBack(), gc.G1EvacuationFailure(), gc.G1FullGC(),
		gc.ClassicHandleThrashing(), gc.ClassicFinalizers(),
		// Avoidable pauses.
		gc.ExplicitGC(), memory.MetaspaceCollections(), gc.YoungTooSmall(), gc.G1PauseGoal(), gc.TooManyGCThreads(),
		gc.SerialPauses(), gc.CollectorForGoal(), gc.ForcedPromotion(), gc.SurvivorOverflow(), gc.PrematurePromotion(),
		gc.HeapResizing(), gc.Overhead(), gc.CMSLongRemark(), gc.CMSTooFewCPUs(), gc.CMSIncremental(),
		gc.ToolCollections(), gc.Locker(),
		// Delays outside the collector.
		host.CPUThrottled(), host.GCStarved(), host.GCSystemTime(), host.SafepointTime(),
		// Oversizing, and insufficient data.
		memory.HeapTooLarge(), memory.CompressedPointersLost(), gc.TooLittleToJudge(),
		// Earlier runs and start-up.
		lifecycle.RestartLoop(), lifecycle.Regression(), lifecycle.SlowStartup(),
	}
}
