package host

import (
	"testing"

	"jvet/advisor/crashlog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestJVMCrash(t *testing.T) {
	r := ruletest.NewTester(t, JVMCrash(), 21, jvm.G1)
	r.Assert("SIGTERM", ruletest.NoFinding, func(f *ruletest.Fixture) { f.Run.Signal = "SIGTERM" })
	r.Assert("SIGSEGV", "^error.*SIGSEGV.*hs_err_pid7.log", func(f *ruletest.Fixture) { f.Run.Signal = "SIGSEGV" })
	r.Assert("ErrorFile", "crash.log", func(f *ruletest.Fixture) { f.Run.Signal = "SIGABRT"; f.AddOptions("-XX:ErrorFile=crash.log") })
}

func TestJVMCrashFromErrorFile(t *testing.T) {
	r := ruletest.NewTester(t, JVMCrash(), 21, jvm.G1, func(f *ruletest.Fixture) { f.SetExitCode(1) })
	native := crashlog.Frame{Kind: crashlog.NativeFrame, Library: "libzip.so", Symbol: "newEntry"}
	for pattern, crash := range map[string]crashlog.Crash{
		`SIGSEGV in newEntry \(libzip.so\).*"main" failed in a.B.c, called from d.E.f.*-Xcheck:jni`: {Signal: "SIGSEGV", Frame: native, ThreadName: "main", JavaMethod: "a.B.c", Caller: "d.E.f"},
		"SIGBUS in newEntry.*truncated":        {Signal: "SIGBUS", Frame: native},
		"a process sent it SIGSEGV":            {Signal: "SIGSEGV", IsSignalExternal: true, Frame: native},
		"invalid address to Unsafe":            {Signal: "SIGSEGV", JavaMethod: "sun.misc.Unsafe.getInt"},
		"exclude,a.B::c":                       {Signal: "SIGSEGV", Frame: crashlog.Frame{Kind: crashlog.VMFrame}, CompiledName: "a.B::c"},
		"internal error at a.cpp:1.*was: fail": {InternalError: "a.cpp:1", Reason: "fail"},
		`OutOfMemoryError \(Metaspace\)`:       {InternalError: "debug.cpp:1", Reason: "OutOfMemory encountered: Metaspace"},
		`malloc of 2 MB failed \(Chunk::new\)`: {Allocation: crashlog.Allocation{Call: "malloc", Size: 2 << 20, Purpose: "Chunk::new"}},
		"ends before it names a cause":         {},
	} {
		r.Assert(pattern, "^error.*"+pattern, func(f *ruletest.Fixture) { f.Crashes = []crashlog.Crash{crash} })
	}
}
