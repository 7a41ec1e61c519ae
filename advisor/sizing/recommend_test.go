package sizing

import (
	"math/rand/v2"
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// newServiceInput returns a healthy hour with a live set of 200 MB in a heap of 2 GB and a container of 4 GB.
func newServiceInput() Input {
	return Input{
		RunCount: 1, Elapsed: units.Hour, LongestRun: units.Hour, CollectionCount: 500,
		LiveSet: 200 * units.MB, MinLiveSet: 100 * units.MB, NonHeap: 200 * units.MB, AllocationRate: 50 << 20, YoungPause: 5 * units.Millisecond, PeakCPU: 0.5,
		Limit: 4 * units.GB, CPUs: 4, MaxHeap: 2 * units.GB, AdvisedHeap: 2 * units.GB, Collector: jvm.G1,
	}
}

func setHeapAndLimit(in *Input, heapMB, limitMB units.Bytes) {
	in.MaxHeap, in.AdvisedHeap, in.Limit = heapMB*units.MB, heapMB*units.MB, limitMB*units.MB
}

func TestRecommend(t *testing.T) {
	for _, c := range []struct {
		name            string
		mutate          func(*Input)
		basis           Basis
		heapMB, limitMB units.Bytes
	}{
		{"oversized", func(*Input) {}, Measured, 400, 736},
		{"no whole-heap collection", func(in *Input) { in.MinLiveSet = 0 }, Measured, 352, 672},
		{"no container", func(in *Input) { in.Limit = 0 }, Measured, 400, 736},
		{"high allocation rate", func(in *Input) { in.AllocationRate *= 100 }, Measured, 864, 1280},
		{"allocation limited by pauses", func(in *Input) { in.AllocationRate, in.StallRatio = 50*in.AllocationRate, 0.5 }, Measured, 864, 1280},
		{"goal of speed", func(in *Input) { in.AllocationRate, in.PrefersSpeed = 20*in.AllocationRate, true }, Measured, 864, 1280},
		{"allocation never grows a healthy heap", func(in *Input) { in.AllocationRate *= 1000 }, Measured, 2048, 2560},
		{"growing live set", func(in *Input) { in.LiveSetGrowth = 200 * units.MB }, Measured, 800, 1152},
		{"humongous objects", func(in *Input) { in.Humongous = 400 * units.MB }, Measured, 800, 1152},
		{"ZGC", func(in *Input) { in.Collector, in.LongestCycle = jvm.ZGC, 1 }, Measured, 800, 1152},
		{"small saving", func(in *Input) { setHeapAndLimit(in, 600, 981) }, Measured, 600, 981},
		{"large enough saving", func(in *Input) { setHeapAndLimit(in, 600, 982) }, Measured, 400, 736},
		{"heap above the limit", func(in *Input) { setHeapAndLimit(in, 2048, 800) }, Measured, 400, 800},
		{"little non-heap headroom", func(in *Input) { setHeapAndLimit(in, 400, 640) }, Measured, 400, 736},
		{"upper bound of the live set", func(in *Input) { setHeapAndLimit(in, 256, 576) }, Measured, 256, 576},
		{"confirmed live set", func(in *Input) { setHeapAndLimit(in, 299, 640); in.MinLiveSet = in.LiveSet }, Measured, 400, 736},
		{"confirmed live set that fits", func(in *Input) { setHeapAndLimit(in, 300, 640); in.MinLiveSet = in.LiveSet }, Measured, 300, 640},
		{"heap pressure", func(in *Input) { setHeapAndLimit(in, 512, 832); in.HasHeapPressure = true }, Measured, 768, 1152},
		{"raised metaspace limit", func(in *Input) { in.ExtraNonHeap = 200 * units.MB }, Measured, 400, 992},
		{"unused direct memory", func(in *Input) { in.UnusedDirectMemory = 200 * units.MB }, Measured, 400, 992},
		{"unused direct memory above the limit", func(in *Input) { setHeapAndLimit(in, 400, 736); in.UnusedDirectMemory = units.GB }, Measured, 400, 736},

		{"exhausted heap", func(in *Input) { setHeapAndLimit(in, 256, 512); in.IsHeapExhausted = true }, LowerBound, 512, 832},
		{"exhausted heap in a large container", func(in *Input) { setHeapAndLimit(in, 256, 4096); in.IsHeapExhausted = true }, LowerBound, 512, 4096},
		{"killed", func(in *Input) { setHeapAndLimit(in, 384, 512); in.IsOOMKilled = true }, LowerBound, 400, 736},
		{"killed during the warm-up", func(in *Input) { setHeapAndLimit(in, 384, 512); in.IsOOMKilled, in.Elapsed = true, 59 }, LowerBound, 400, 864},
		{"killed after the warm-up", func(in *Input) { setHeapAndLimit(in, 384, 512); in.IsOOMKilled, in.Elapsed = true, 60 }, LowerBound, 400, 736},
		{"killed by non-heap memory", func(in *Input) { setHeapAndLimit(in, 128, 300); in.IsOOMKilled, in.LiveSet = true, 20*units.MB }, LowerBound, 128, 544},
		{"killed without a log", func(in *Input) { in.IsOOMKilled, in.Obstacle = true, "there is no GC log" }, LowerBound, 0, 6144},
		{"warning without a fix", func(in *Input) {
			in.HasFailed, in.Required = true, Container{MemoryLimit: 5 * units.GB, Heap: 4 * units.GB}
		}, LowerBound, 4096, 5120},

		{"leak", func(in *Input) { in.IsLeaking = true }, Growing, 0, 4096},
		{"other failure", func(in *Input) { in.HasFailed = true }, Insufficient, 0, 4096},
		{"too short", func(in *Input) { in.Elapsed = 2.9 }, Insufficient, 0, 4096},
		{"long enough", func(in *Input) { in.Elapsed = 3 }, Measured, 400, 736},
		{"idle", func(in *Input) { in.PeakCPU = 0.009 }, Insufficient, 0, 4096},
		{"little allocation", func(in *Input) { in.IsNearlyIdle = true }, Insufficient, 0, 4096},
		{"not idle", func(in *Input) { in.PeakCPU = 0.01 }, Measured, 400, 736},
		{"too few collections", func(in *Input) { in.CollectionCount = 2 }, Insufficient, 0, 4096},
		{"enough collections", func(in *Input) { in.CollectionCount = 3 }, Measured, 400, 736},
	} {
		in := newServiceInput()
		c.mutate(&in)
		r := Recommend(in)
		if r.Basis != c.basis || r.Heap != c.heapMB*units.MB || r.MemoryLimit != c.limitMB*units.MB {
			t.Errorf("%s: got %s, heap %s, limit %s; want %s, %d MB, %d MB", c.name, r.Basis, r.Heap, r.MemoryLimit, c.basis, c.heapMB, c.limitMB)
		}
		if in.Limit > 0 && r.MemoryLimit != in.Limit-r.Saved+r.Missing {
			t.Errorf("%s: limit %s does not match %s saved and %s missing", c.name, r.MemoryLimit, r.Saved, r.Missing)
		}
	}
}

// The second run has the recommended size, and measurements that differ by up to 10%.
func TestRecommendConvergence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vary := func(size units.Bytes) units.Bytes { return size.Times(0.9 + 0.2*random.Float64()) }
	for range 2000 {
		in := newServiceInput()
		in.Collector = []jvm.Collector{jvm.Serial, jvm.Parallel, jvm.G1, jvm.ZGC}[random.IntN(4)]
		in.LiveSet, in.NonHeap = units.Bytes(5+random.IntN(2000))*units.MB, units.Bytes(40+random.IntN(1000))*units.MB
		setHeapAndLimit(&in, 16<<10, 24<<10)
		in.MinLiveSet = in.LiveSet.Times(float64(random.IntN(2)))
		first := Recommend(in)
		in.MaxHeap, in.Limit, in.LiveSet, in.NonHeap = first.Heap, first.MemoryLimit, vary(in.LiveSet), vary(in.NonHeap)
		in.MinLiveSet = in.LiveSet
		if second := Recommend(in); second.Heap != first.Heap || second.MemoryLimit != first.MemoryLimit {
			t.Fatalf("%+v is followed by %+v", first, second)
		}
	}
}

func TestComputeCPURequest(t *testing.T) {
	for _, c := range [][3]float64{{0, 4, 0}, {0.01, 4, 0.1}, {0.5, 4, 0.7}, {1.9, 2, 2}, {1.9, 0, 2.4}} {
		if got := computeCPURequest(c[0], c[1]); got != c[2] {
			t.Errorf("computeCPURequest(%g, %g) = %g, want %g", c[0], c[1], got, c[2])
		}
	}
}

func TestMerge(t *testing.T) {
	recommend := func(mutate func(*Input)) Recommendation {
		in := newServiceInput()
		mutate(&in)
		return Recommend(in)
	}
	normal := recommend(func(*Input) {})
	largeHeap := recommend(func(in *Input) { in.LiveSet *= 2 })
	largeNonHeap := recommend(func(in *Input) { in.NonHeap, in.PeakCPU = 3*in.NonHeap, 2 })
	idle := recommend(func(in *Input) { in.CollectionCount = 0 })
	killed := recommend(func(in *Input) { setHeapAndLimit(in, 384, 512); in.IsOOMKilled = true })
	leak := recommend(func(in *Input) { in.IsLeaking = true })
	for _, c := range []struct {
		name     string
		runs     []Recommendation
		basis    Basis
		limitMB  units.Bytes
		runCount int
	}{
		{"peaks of different runs", []Recommendation{largeNonHeap, largeHeap}, Measured, 1728, 2},
		{"idle replica", []Recommendation{idle, normal}, Measured, 736, 1},
		{"only idle replicas", []Recommendation{idle, idle}, Insufficient, 4096, 2},
		{"confirmed lower bound", []Recommendation{killed, normal}, Measured, 736, 2},
		{"unconfirmed lower bound", []Recommendation{recommend(func(in *Input) { in.LiveSet /= 2 }), killed}, LowerBound, 736, 2},
		{"leak", []Recommendation{normal, leak}, Growing, 4096, 2},
	} {
		if r := Merge(c.runs); r.Basis != c.basis || r.MemoryLimit != c.limitMB*units.MB || r.Evidence.RunCount != c.runCount {
			t.Errorf("%s: got %s, %s from %d runs; want %s, %d MB from %d", c.name, r.Basis, r.MemoryLimit, r.Evidence.RunCount, c.basis, c.limitMB, c.runCount)
		}
	}
	if got := Merge([]Recommendation{largeNonHeap, normal}).CPURequest; got != 2.5 {
		t.Errorf("CPURequest = %g, want 2.5", got)
	}
}
