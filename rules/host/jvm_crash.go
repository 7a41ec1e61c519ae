package host

import (
	"cmp"
	"fmt"
	"strings"

	"jvet/advisor"
	"jvet/advisor/crashlog"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
)

// JVMCrash returns the rule jvm-crash.
func JVMCrash() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.JVMCrash,
		Title: "The JVM crashed",
		Explanation: "A fatal error in native code, in the JVM or in a library, terminates the process, as does a failure to allocate " +
			"native memory. The JVM first writes an hs_err file, from which the rule reports the signal, the failing frame, its " +
			"library and the thread. \"jvet analyze\" reads such a file too.",
		Check: checkJVMCrash,
	}
}

func checkJVMCrash(facts *advisor.Facts) (findings []advisor.Finding) {
	for _, crash := range facts.Crashes {
		message, r := classifyCrash(crash)
		findings = append(findings, advisor.Finding{Severity: advisor.Error, Message: message, Detail: evidence.Join(describeCrashContext(crash), r.Text,
			evidence.Format("The full report is %s, which contains the environment and the command line.", evidence.Name("error_file", crash.File)))})
	}
	if len(findings) > 0 || !facts.Has(advisor.Process) || !facts.Run.Crashed() {
		return findings
	}
	errorFile := cmp.Or(facts.Outcome.Setting("ErrorFile").Value, fmt.Sprintf("hs_err_pid%d.log", facts.Run.PID))
	return []advisor.Finding{*remediation.Manual("jvet found no %s: native code called abort(), or the JVM could not write the file.", evidence.Name("error_file", errorFile)).
		Fail("the JVM crashed", "It was terminated by %s after %s.", evidence.Name("signal", facts.Run.Signal), evidence.Seconds("elapsed", facts.Run.Elapsed))}
}

func classifyCrash(crash crashlog.Crash) (message evidence.Text, r remediation.Remediation) {
	signal := evidence.Name("signal", crash.Signal)
	switch {
	case crash.Allocation.Call != "":
		return describeFailedAllocation(crash.Allocation), remediation.Manual("The operating system rejected the request, so a larger heap would make it worse. " +
			"Lower -Xmx, or check the host's free memory, ulimit -v and -d, vm.overcommit_memory and vm.max_map_count.")
	case strings.HasPrefix(crash.Reason, "OutOfMemory encountered"):
		return evidence.Format("the JVM aborted on an OutOfMemoryError (%s)", evidence.Name("reason", strings.TrimPrefix(crash.Reason, "OutOfMemory encountered: "))),
			remediation.Manual("-XX:+CrashOnOutOfMemoryError requests that. The GC log shows whether the application leaks.")
	case crash.InternalError != "":
		return evidence.Format("the JVM crashed: internal error at %s", evidence.Name("internal_error", crash.InternalError)),
			remediation.Manual("%s", evidence.Join(describeIfSet("The reason was: %s.", "reason", crash.Reason), updateJDK(crash).Text))
	case crash.IsSignalExternal:
		return evidence.Format("the JVM crashed: a process sent it %s", signal), remediation.Manual("The code that was running is not the cause.")
	case crash.Signal == "":
		return evidence.Literal("the JVM crashed"), remediation.Manual("The file ends before it names a cause.")
	}
	return evidence.Format("the JVM crashed: %s%s", signal, describeFrame(crash.Frame)), investigateFrame(crash)
}

func describeFailedAllocation(allocation crashlog.Allocation) evidence.Text {
	if allocation.Size == 0 {
		return evidence.Format("the JVM ran out of native memory%s", describeIfSet(" for %s", "purpose", allocation.Purpose))
	}
	return evidence.Format("the JVM ran out of native memory: %s of %s failed%s", evidence.Name("call", allocation.Call),
		evidence.Bytes("requested", allocation.Size), describeIfSet(" (%s)", "purpose", allocation.Purpose))
}

func describeFrame(frame crashlog.Frame) evidence.Text {
	if frame.Symbol == "" {
		return describeIfSet(" in %s", "library", frame.Library)
	}
	return evidence.Format(" in %s%s", evidence.Name("symbol", frame.Symbol), describeIfSet(" (%s)", "library", frame.Library))
}

func describeCrashContext(crash crashlog.Crash) evidence.Text {
	if crash.ThreadName == "" {
		return evidence.Text{}
	}
	uptime, caller := evidence.Text{}, evidence.Text{}
	if crash.Uptime > 0 {
		uptime = evidence.Format(" after %s", evidence.Seconds("elapsed", crash.Uptime))
	}
	if crash.Caller != crash.JavaMethod {
		caller = describeIfSet(", called from %s", "caller", crash.Caller)
	}
	return evidence.Format("The thread \"%s\" failed%s%s%s%s.", evidence.Name("thread", crash.ThreadName), uptime,
		describeIfSet(" while it compiled %s", "compile_task", crash.CompiledName), describeIfSet(" in %s", "java_method", crash.JavaMethod), caller)
}

// describeIfSet formats value as the evidence name, or returns nothing if it is empty.
func describeIfSet(format, name, value string) evidence.Text {
	if value == "" {
		return evidence.Text{}
	}
	return evidence.Format(format, evidence.Name(name, value))
}

func investigateFrame(crash crashlog.Crash) remediation.Remediation {
	switch {
	case crash.Signal == "SIGBUS":
		return remediation.Manual("SIGBUS usually means that a memory-mapped file, such as a jar, was truncated or replaced, or that its file system is full.")
	case strings.Contains(crash.JavaMethod, ".Unsafe.") || strings.HasPrefix(crash.Frame.Symbol, "Unsafe_"):
		return remediation.Manual("The caller passed an invalid address to Unsafe, for example that of a buffer that was freed or unmapped.")
	case crash.Frame.Kind == crashlog.NativeFrame:
		return remediation.Manual("The fault is in native code outside the JVM: check the library that made the call. -Xcheck:jni detects incorrect JNI calls.")
	}
	return updateJDK(crash)
}

func updateJDK(crash crashlog.Crash) remediation.Remediation {
	if crash.CompiledName != "" {
		return remediation.Manual("Try the latest update of this JDK; until then, %s avoids that compilation.",
			evidence.Name("workaround", "-XX:CompileCommand=exclude,"+crash.CompiledName))
	}
	return remediation.Manual("Try the latest update of this JDK. If it recurs, a native library or Unsafe may be corrupting memory.")
}
