// Package ruletest provides the fixtures and assertions for the tests of runtime rules.
package ruletest

import (
	"fmt"
	"slices"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/nativemem"
	"jvet/advisor/patch"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// Fixture is the input of a rule, which a test modifies.
type Fixture struct{ advisor.Input }

// NewService returns a healthy JVM that has run for 10 hours in a container of 4 GB and 4 CPUs, with a live set of
// 300 MB in a heap of 2 GB, an RSS of 1400 MB, and 2000 young pauses of 20 ms.
func NewService(major int, collector jvm.Collector, options ...string) *Fixture {
	const heap = 2 * units.GB
	f := &Fixture{}
	f.Target = hotspot.Target{
		VM: flagdb.HotSpot, Release: flagdb.NewestUpdate(major),
		Machine: jvm.Machine{HostMemory: 64 * units.GB, HostCPUs: 16, MemoryLimit: 4 * units.GB, CPUQuota: 4, Cgroup: 1},
	}
	f.AddOptions(slices.Concat(patch.Editor{Target: f.Target}.SwitchCollector(collector).Add, []string{"-Xmx2g"}, options)...)
	f.Run = &advisor.Run{PID: 7, Elapsed: 10 * units.Hour}
	f.GC = &stats.Summary{
		Collector: collector, Elapsed: 10 * units.Hour, Allocated: units.TB,
		Heap:      stats.Space{Peak: MB(1200), FirstCapacity: heap, MeanCapacity: heap, PeakCapacity: heap},
		Metaspace: stats.Space{Peak: MB(80)},
	}
	f.AddPauses(gclog.Young, gclog.CauseAllocationFailure, 2000, 0.02)
	f.SetLiveSet(Constant(300))
	f.SetRSS(Constant(1400))
	return f
}

// Facts returns the facts for the fixture's current state.
func (f *Fixture) Facts() *advisor.Facts { return advisor.NewFacts(f.Input) }

// Window returns the window of the whole run.
func (f *Fixture) Window() *window.Window { return window.New(f.Facts(), f.GC) }

// AddOptions appends options to the command line.
func (f *Fixture) AddOptions(options ...string) {
	f.CommandLine.Options = append(f.CommandLine.Options, jvm.NewOptions(options...)...)
}

// AddOptionf appends one formatted option to the command line.
func (f *Fixture) AddOptionf(format string, args ...any) { f.AddOptions(fmt.Sprintf(format, args...)) }

// SetHeap sets -Xmx and the committed heap to megabytes, with half of it in use at the peak.
func (f *Fixture) SetHeap(megabytes float64) {
	size := MB(megabytes)
	f.AddOptions("-Xmx" + size.FormatOption())
	f.GC.Heap = stats.Space{Peak: size / 2, FirstCapacity: size, MeanCapacity: size, PeakCapacity: size}
}

// SetElapsed sets the length of the run and of its log. It does not rescale the series.
func (f *Fixture) SetElapsed(seconds float64) {
	f.GC.Elapsed, f.Run.Elapsed = units.Seconds(seconds), units.Seconds(seconds)
}

// SetExitCode ends the run.
func (f *Fixture) SetExitCode(code int) { f.Run.Ended, f.Run.ExitCode = true, &code }

// NewGroup returns count events that take seconds each.
func NewGroup(count, seconds float64) stats.Group {
	return stats.Group{Count: int(count), Total: units.Seconds(count * seconds), Max: units.Seconds(seconds)}
}

// ClearPauses removes all pauses from the log's totals.
func (f *Fixture) ClearPauses() {
	f.GC.ByKind, f.GC.ByCause, f.GC.PauseCount, f.GC.PauseTotal, f.GC.PauseMax = nil, nil, 0, 0, 0
}

// AddPauses adds count pauses that take seconds each to the log's totals.
func (f *Fixture) AddPauses(kind gclog.Kind, cause gclog.Cause, count, seconds float64) {
	added := NewGroup(count, seconds)
	if kind == gclog.Full {
		added.FullGCCount, added.FullTotal = added.Count, added.Total
	}
	addTo := func(groups *[]stats.Group, name string) {
		i := slices.IndexFunc(*groups, func(group stats.Group) bool { return group.Name == name })
		if i < 0 {
			i, *groups = len(*groups), append(*groups, stats.Group{Name: name})
		}
		sum := &(*groups)[i]
		sum.Count, sum.Total, sum.Max = sum.Count+added.Count, sum.Total+added.Total, max(sum.Max, added.Max)
		sum.FullGCCount, sum.FullTotal = sum.FullGCCount+added.FullGCCount, sum.FullTotal+added.FullTotal
	}
	addTo(&f.GC.ByKind, string(kind))
	addTo(&f.GC.ByCause, string(cause))
	f.GC.PauseCount, f.GC.PauseTotal, f.GC.PauseMax = f.GC.PauseCount+added.Count, f.GC.PauseTotal+added.Total, max(f.GC.PauseMax, added.Max)
}

// AddYoungGCs is AddPauses for young collections caused by allocation.
func (f *Fixture) AddYoungGCs(count, seconds float64) {
	f.AddPauses(gclog.Young, gclog.CauseAllocationFailure, count, seconds)
}

// AddFullGCs is AddPauses for full GCs caused by heap exhaustion.
func (f *Fixture) AddFullGCs(count, seconds float64) {
	f.AddPauses(gclog.Full, gclog.CauseErgonomics, count, seconds)
}

// AddHighOverhead adds young pauses that take a ninth of the default run.
func (f *Fixture) AddHighOverhead() { f.AddYoungGCs(400000, 0.01) }

// AddThrashing appends count consecutive intervals of 2 s, each with a full GC of pauseSeconds that leaves heapMB.
func (f *Fixture) AddThrashing(count int, pauseSeconds, heapMB float64) {
	for range count {
		f.GC.Timeline = append(f.GC.Timeline, stats.Bucket{
			Start: f.GC.Elapsed, End: f.GC.Elapsed + 2, PauseCount: 1, FullGCCount: 1,
			PauseTotal: units.Seconds(pauseSeconds), MinHeapAfterGC: MB(heapMB), HeapPeak: MB(heapMB + 10),
		})
		f.GC.Elapsed += 2
	}
	f.Run.Elapsed = f.GC.Elapsed
}

// SetLiveSet replaces the timeline. Up to 180 MB of garbage accumulates between whole-heap collections.
func (f *Fixture) SetLiveSet(live Curve) {
	const bucketCount, bucketsPerSample = 400, 10
	f.GC.Timeline, f.GC.Live = nil, nil
	for i := range bucketCount {
		progress := float64(i) / bucketCount
		uptime, heap := f.GC.Elapsed*units.Seconds(progress), MB(live(progress)+float64(i%bucketsPerSample*20))
		f.GC.Timeline = append(f.GC.Timeline, stats.Bucket{
			Start: uptime, End: uptime, PauseCount: 5, PauseTotal: 0.1,
			MinHeapAfterGC: heap, HeapPeak: heap + MB(500), Metaspace: MB(80), Committed: 2 * units.GB,
		})
		if i%bucketsPerSample == 0 {
			f.GC.Live, f.GC.LiveSet = append(f.GC.Live, stats.Sample{Uptime: uptime, Heap: heap, Allocated: f.GC.Allocated.Times(progress)}), heap
		}
	}
}

// SetMetaspace replaces the metaspace usage in the timeline.
func (f *Fixture) SetMetaspace(usage Curve) {
	for i := range f.GC.Timeline {
		f.GC.Timeline[i].Metaspace = MB(usage(float64(i) / float64(len(f.GC.Timeline))))
	}
}

// SetRSS replaces the memory samples of the process and of its cgroup.
func (f *Fixture) SetRSS(rss Curve) {
	const intervalCount = 100
	f.Run.Memory = nil
	for i := range intervalCount + 1 {
		progress := float64(i) / intervalCount
		f.Run.PeakRSS = MB(rss(progress))
		f.Run.Memory = append(f.Run.Memory, advisor.MemorySample{Uptime: f.Run.Elapsed * units.Seconds(progress), RSS: f.Run.PeakRSS, CgroupUsage: f.Run.PeakRSS})
	}
}

// Curve returns a size in MB for the progress of a run, which is between 0 and 1.
type Curve func(progress float64) float64

// Constant returns the curve that stays at megabytes.
func Constant(megabytes float64) Curve { return Linear(megabytes, megabytes) }

// Linear returns the straight line between two sizes in MB.
func Linear(from, to float64) Curve {
	return func(progress float64) float64 { return from + (to-from)*progress }
}

// MB converts megabytes to bytes.
func MB(megabytes float64) units.Bytes { return units.MB.Times(megabytes) }

// SetBreakdown replaces the memory breakdown with that of getParts, and the RSS with its total. threads is the thread count.
func (f *Fixture) SetBreakdown(threads Curve, getParts func(progress float64) nativemem.Breakdown) {
	const intervalCount = 100
	var usage nativemem.Usage
	for i := range intervalCount + 1 {
		progress := float64(i) / intervalCount
		usage.Add(nativemem.Sample{Uptime: f.Run.Elapsed * units.Seconds(progress), Breakdown: getParts(progress), ThreadCount: int(threads(progress))})
	}
	f.Run.NativeMemory = usage.Snapshot()
	f.Run.Threads.Count, f.Run.Threads.PeakCount = usage.Last.ThreadCount, usage.Last.ThreadCount
	f.SetRSS(func(progress float64) float64 { return float64(getParts(progress).Total()) / float64(units.MB) })
}
