package crashlog

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const segmentationFault = `#
# A fatal error has been detected by the Java Runtime Environment:
#
#  SIGSEGV (0xb) at pc=0x00007f0d889505d0, pid=7201, tid=7202
#
# JRE version: OpenJDK Runtime Environment (21.0.10+7) (build 21.0.10+7-LTS)
# Problematic frame:
# C  [libstore.so+0xf505d0]  store::Index::find(char const*)+0xa0
#
---------------  S U M M A R Y ------------
Command Line: -Dpassword=hunter2 Main
Time: Fri Jan  8 03:05:46 2027 UTC elapsed time: 12,5 seconds (0d 0h 0m 12s)
---------------  T H R E A D  ---------------
Current thread (0x00007f0d800193d0):  JavaThread "worker-1"             [_thread_in_native, id=7202]
j  java.util.zip.Inflater.inflate([BII)I+0 java.base@21.0.10
J 1234 c2 com.example.Store.read(I)[B (12 bytes) @ 0x00007f0d6fd38cc6 [0x00007f0d6fd38c00+0x00000000000000c6]
j  com.example.Main.main([Ljava/lang/String;)V+29
siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x0000000000000000
---------------  P R O C E S S  ---------------
Environment Variables:
Current thread (0x0):  JavaThread "hunter2"
`

func parseText(t *testing.T, text string) Crash {
	t.Helper()
	crash, err := Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return crash
}

func TestParseSignal(t *testing.T) {
	want := Crash{
		PID: 7201, JavaVersion: "21.0.10", Uptime: 12.5, Signal: "SIGSEGV", Frame: Frame{NativeFrame, "libstore.so", "store::Index::find"},
		ThreadName: "worker-1", JavaMethod: "java.util.zip.Inflater.inflate", Caller: "com.example.Store.read",
	}
	for _, text := range []string{segmentationFault, "Crash on host 7\r\n\r\n" + strings.ReplaceAll(segmentationFault, "\n", "\r\n\r\n")} {
		if diff := cmp.Diff(want, parseText(t, text)); diff != "" || !HasHeader([]byte(text)) {
			t.Error(diff)
		}
	}
}

func TestParseTruncatedFile(t *testing.T) {
	for length := range segmentationFault {
		if crash := parseText(t, segmentationFault[:length]); crash.Signal != "" && crash.Signal != "SIGSEGV" {
			t.Fatalf("after %d bytes the signal is %q", length, crash.Signal)
		}
	}
}

func TestParseHeaderVariants(t *testing.T) {
	for text, want := range map[string]Crash{
		"# Problematic frame:\n# V  [libjvm.so+0xb16f4c]":                    {Frame: Frame{VMFrame, "libjvm.so", ""}},
		"# Problematic frame:\n# C  0x0000000000000000":                      {Frame: Frame{Kind: NativeFrame}},
		"# Problematic frame:\n# v  ~StubRoutines::jbyte_arraycopy 0x7f0d":   {Frame: Frame{StubFrame, "", "StubRoutines::jbyte_arraycopy"}},
		"# Problematic frame:\n# J 77% C2 a.B.c(J)V (9 bytes) @ 0x7f":        {Frame: Frame{JavaFrame, "", "a.B.c"}},
		"#  EXCEPTION_ACCESS_VIOLATION (0xc0000005) at pc=0x1, pid=4, tid=5": {PID: 4, Signal: "EXCEPTION_ACCESS_VIOLATION"},
		"#  Internal Error (/src/share/node.cpp:271), pid=4, tid=5\n#  guarantee(n != NULL) failed: no node\n" +
			"Current CompileTask:\nC2:  1200 34 !  4  a.B::c (210 bytes)": {PID: 4, InternalError: "node.cpp:271", Reason: "guarantee(n != NULL) failed: no node", CompiledName: "a.B::c"},
		"# Native memory allocation (malloc) failed to allocate 32744 bytes for ChunkPool::allocate":               {Allocation: Allocation{"malloc", 32744, "ChunkPool::allocate"}},
		"# Native memory allocation (mmap) failed to map 65536 bytes. Error detail: committing reserved memory.":   {Allocation: Allocation{"mmap", 65536, "committing reserved memory"}},
		"# There is insufficient memory for the Java Runtime Environment to continue.\n# Cannot create GC thread.": {Allocation: Allocation{"native", 0, "a thread"}},
		"siginfo: si_signo: 11 (SIGSEGV), si_code: 0 (SI_USER), si_pid: 9":                                         {IsSignalExternal: true},
	} {
		if diff := cmp.Diff(want, parseText(t, text)); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestThreadNameMasking(t *testing.T) {
	for name, want := range map[string]string{
		"http-nio-8080-exec-1": "http-nio-8080-exec-1", "OkHttp https://host/hunter2": "OkHttp https://***",
		"GET /login?token=hunter2": "GET /login***", "pool user:hunter2@db": "pool ***",
	} {
		if got := maskThreadName(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
