package memory

import (
	"slices"
	"testing"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// setLastFullGCs ends the log with count full GCs that reduce the heap from beforeMB to afterMB.
func setLastFullGCs(f *ruletest.Fixture, count int, beforeMB, afterMB float64) {
	full := stats.Collection{Uptime: f.GC.Elapsed, Kind: gclog.Full, Heap: gclog.Change{Before: ruletest.MB(beforeMB), After: ruletest.MB(afterMB)}}
	f.GC.Last = slices.Repeat([]stats.Collection{full}, count)
}

func TestOutOfMemory(t *testing.T) {
	r := ruletest.NewTester(t, OutOfMemory(), 21, jvm.G1, func(f *ruletest.Fixture) { f.SetExitCode(1) })
	r.Assert("application error", ruletest.NoFinding, func(*ruletest.Fixture) {})
	r.AssertBoundary("full GC count with a heap dump", 2, 1, ruletest.Error, func(f *ruletest.Fixture, x float64) {
		setLastFullGCs(f, int(x), 1000, 1000)
		f.Run.HeapDump = "a.hprof"
	})
	r.AssertBoundary("reclaimed size", 102, 103, ruletest.Error, func(f *ruletest.Fixture, x float64) { setLastFullGCs(f, 1, 1900+x, 1900) })
	r.AssertBoundary("occupancy after one full GC", 1850, 1840, ruletest.Error, func(f *ruletest.Fixture, x float64) { setLastFullGCs(f, 1, x, x) })
	r.AssertBoundary("allocation between full GCs", 0.9, 1, ruletest.Error, func(f *ruletest.Fixture, x float64) { setLastFullGCs(f, 2, 1000+x, 1000) })
	r.AssertBoundary("exit delay", 59, 61, ruletest.Error, func(f *ruletest.Fixture, x float64) {
		setLastFullGCs(f, 2, 2000, 2000)
		f.Run.Elapsed += units.Seconds(x)
	})
	r.AssertBoundary("occupancy", 1530, 1540, "one large allocation", func(f *ruletest.Fixture, x float64) { setLastFullGCs(f, 2, x, x) })
	r.AssertBoundary("full GC count in a saved log", 3, 2, ruletest.Error, func(f *ruletest.Fixture, x float64) {
		setLastFullGCs(f, int(x), 2000, 2000)
		f.Run, f.GC.Exited = nil, true
	})
}

func TestCaughtOutOfMemoryError(t *testing.T) {
	r := ruletest.NewTester(t, OutOfMemory(), 21, jvm.G1)
	failed := stats.FailedAllocations{Count: 2, First: 60, Last: 120, HeapAfter: ruletest.MB(300)}
	r.Assert("inferred", "^warning: probable.*one large allocation.*first after 60.*JVET_DIAGNOSE=1.*-Xmx", func(f *ruletest.Fixture) { f.GC.Failures.Allocations = failed })
	r.Assert("refuted by the exception log", ruletest.NoFinding, func(f *ruletest.Fixture) {
		f.GC.Failures.Allocations, f.Run.Diagnosis = failed, &advisor.Diagnosis{HasExceptionLog: true}
	})
	for kind, pattern := range map[advisor.OOMKind]string{
		advisor.HeapOOM: "^error: OutOfMemoryError.*threw it after 5", advisor.ArraySizeOOM: `^warning.*maximum length.*add\[\]`,
		advisor.OtherOOM: "^warning.*library", advisor.ThreadOOM: ruletest.NoFinding, advisor.MetaspaceOOM: ruletest.NoFinding, advisor.DirectBufferOOM: ruletest.NoFinding,
	} {
		r.Assert(string(kind), pattern, func(f *ruletest.Fixture) { f.Run.OOMErrors = []advisor.OOMError{{Kind: kind, First: 5, Last: 5}} })
	}
	r.Assert("growing classes", `grew most: a.Session by 90 MB \(to 7 instances\)\. No`, func(f *ruletest.Fixture) {
		f.SetLiveSet(ruletest.Constant(1900))
		f.Run.OOMErrors = []advisor.OOMError{{Kind: advisor.HeapOOM}}
		f.Run.Diagnosis = &advisor.Diagnosis{Interval: 60, Classes: []advisor.ClassUsage{
			{Name: "a.Session", InstanceCount: 7, Growth: ruletest.MB(90)}, {Name: "byte[]", Growth: ruletest.MB(4)},
		}}
	})
}
