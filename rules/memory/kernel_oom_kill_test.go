package memory

import (
	"testing"

	"jvet/advisor/nativemem"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// killAtLimit sets an OOM kill in a container of 1000 ruletest.MB, with the given heap sizes.
func killAtLimit(f *ruletest.Fixture, maxHeapMB, residentMB, liveMB float64) {
	f.SetHeap(maxHeapMB)
	f.SetLiveSet(ruletest.Constant(liveMB))
	f.SetExitCode(137)
	f.Target.Machine.MemoryLimit, f.Run.OOMKilled, f.GC.Heap.Peak, f.GC.Metaspace.Peak = ruletest.MB(1000), true, ruletest.MB(residentMB), ruletest.MB(10)
}

func TestKernelOOMKillFromHeap(t *testing.T) {
	r := ruletest.NewTester(t, KernelOOMKill(), 21, jvm.Serial)
	r.Assert("SIGKILL without an OOM kill", ruletest.NoFinding, func(f *ruletest.Fixture) { f.SetExitCode(137) })
	r.AssertBoundary("resident heap", 660, 640, "heap is too large", func(f *ruletest.Fixture, x float64) { killAtLimit(f, 900, x, 100) })
	r.Assert("heap below the budget", "-Xmx576m", func(f *ruletest.Fixture) { killAtLimit(f, 680, 680, 100) })
	r.AssertBoundary("live set", 345, 355, "-Xmx576m", func(f *ruletest.Fixture, x float64) { killAtLimit(f, 680, 680, x) })
	r.AssertBoundary("live set with little headroom", 390, 380, "little headroom", func(f *ruletest.Fixture, x float64) {
		killAtLimit(f, 680, 680, x)
		f.GC.Collector = jvm.G1
	})
}

func TestKernelOOMKillFromNonHeapMemory(t *testing.T) {
	r := ruletest.NewTester(t, KernelOOMKill(), 21, jvm.Serial)
	r.Assert("heap halved", "-Xmx256m -XX:MaxDirectMemorySize=512m", func(f *ruletest.Fixture) { killAtLimit(f, 512, 500, 10) })
	r.Assert("heap from the live set", "-Xmx400m -XX:MaxDirectMemorySize=448m", func(f *ruletest.Fixture) { killAtLimit(f, 512, 500, 100) })
	r.Assert("minimum heap", "-Xmx64m", func(f *ruletest.Fixture) { killAtLimit(f, 80, 80, 1); f.AddOptions("-XX:MaxDirectMemorySize=2g") })
	r.AssertBoundary("metaspace", 170, 160, "Class metadata", func(f *ruletest.Fixture, x float64) {
		killAtLimit(f, 512, 500, 10)
		f.GC.Metaspace.Peak = ruletest.MB(x)
	})
	r.AssertBoundary("direct memory limit", 230, 220, "parts: direct buffers", func(f *ruletest.Fixture, x float64) {
		killAtLimit(f, 512, 500, 10)
		f.AddOptionf("-XX:MaxDirectMemorySize=%gm", x)
	})
	r.AssertBoundary("live set that leaves room for buffers", 350, 370, "MaxDirectMemorySize", func(f *ruletest.Fixture, x float64) { killAtLimit(f, 900, 600, x) })
	r.AssertBoundary("resident heap with a class-loader leak", 260, 240, "-Xmx", func(f *ruletest.Fixture, x float64) {
		killAtLimit(f, 512, x, 10)
		f.SetMetaspace(ruletest.Linear(50, 500))
	})
}

func TestKernelOOMKillWithBreakdown(t *testing.T) {
	r := ruletest.NewTester(t, KernelOOMKill(), 21, jvm.Serial, func(f *ruletest.Fixture) { killAtLimit(f, 256, 200, 10) })
	// fillWith sets a breakdown in which the parts that getParts returns for a size follow curve.
	fillWith := func(f *ruletest.Fixture, curve ruletest.Curve, getParts func(units.Bytes) nativemem.Breakdown) {
		f.SetBreakdown(func(progress float64) float64 { return 10 * curve(progress) }, func(progress float64) nativemem.Breakdown {
			parts := getParts(ruletest.MB(curve(progress)))
			parts.Heap, parts.Metaspace = ruletest.MB(200), ruletest.MB(80)
			return parts
		})
	}
	growing, constant := ruletest.Linear(10, 700), ruletest.Constant(700)
	threads := func(size units.Bytes) nativemem.Breakdown {
		return nativemem.Breakdown{ThreadStacks: size / 3, Kernel: size * 2 / 3}
	}
	malloc := func(size units.Bytes) nativemem.Breakdown { return nativemem.Breakdown{Malloc: size} }
	r.Assert("thread leak", `a thread leak filled.*to 7000 threads.*98% of them are named pool-\*.*add\[\]`, func(f *ruletest.Fixture) {
		fillWith(f, growing, threads)
		f.Run.Threads.CommonName, f.Run.Threads.CommonNameRatio = "pool-*", 0.98
	})
	r.Assert("large thread pool", "threads filled.*of 7000 threads use 700 MB.*-Xmx128m", func(f *ruletest.Fixture) { fillWith(f, constant, threads) })
	r.Assert("malloc leak", `malloc filled.*cannot explain.*add\[\]`, func(f *ruletest.Fixture) { fillWith(f, growing, malloc) })
	r.AssertBoundary("direct memory limit", 420, 400, "JVET_DIAGNOSE=1.*add.*MaxDirectMemorySize", func(f *ruletest.Fixture, x float64) {
		fillWith(f, constant, malloc)
		f.AddOptionf("-XX:MaxDirectMemorySize=%gm", x)
	})
	r.Assert("malloc without direct buffers", `excludes the 0 B of direct buffers.*add\[\]`, func(f *ruletest.Fixture) {
		fillWith(f, growing, malloc)
		f.AddOptions("-XX:MaxDirectMemorySize=2g")
		f.Run.NativeMemory.HasDirectBuffers = true
	})
	r.Assert("direct buffers", "direct buffers filled.*direct buffers: 700 MB.*MaxDirectMemorySize", func(f *ruletest.Fixture) {
		fillWith(f, constant, func(size units.Bytes) nativemem.Breakdown { return nativemem.Breakdown{DirectBuffers: size} })
	})
	r.Assert("other processes", "other processes filled", func(f *ruletest.Fixture) {
		fillWith(f, constant, func(size units.Bytes) nativemem.Breakdown { return nativemem.Breakdown{OtherProcesses: size} })
	})
	r.AssertBoundary("memory at the last sample", 390, 410, "could not measure its parts", func(f *ruletest.Fixture, x float64) { fillWith(f, ruletest.Constant(x), malloc) })
}
