package jvm

import (
	"slices"

	"jvet/flagdb/units"
)

// Collector is a garbage collector, without its variant.
type Collector string

// The collectors.
const (
	Serial           Collector = "Serial"
	Parallel         Collector = "Parallel"
	CMS              Collector = "CMS"
	G1               Collector = "G1"
	ZGC              Collector = "ZGC"
	Shenandoah       Collector = "Shenandoah"
	Epsilon          Collector = "Epsilon"
	OpenJ9           Collector = "OpenJ9"
	Classic          Collector = "Classic"
	UnknownCollector Collector = "unknown"
)

// collectorFlags lists the flags that select each HotSpot collector, its primary flag first.
var collectorFlags = [...]struct {
	collector Collector
	flags     []string
}{
	{Serial, []string{"UseSerialGC"}},
	{Parallel, []string{"UseParallelGC", "UseParallelOldGC"}},
	{CMS, []string{"UseConcMarkSweepGC", "UseParNewGC"}},
	{G1, []string{"UseG1GC"}},
	{ZGC, []string{"UseZGC"}},
	{Shenandoah, []string{"UseShenandoahGC"}},
	{Epsilon, []string{"UseEpsilonGC"}},
}

// CollectorFlags returns the names of all -XX flags that select a collector.
func CollectorFlags() []string {
	var names []string
	for _, entry := range collectorFlags {
		names = append(names, entry.flags...)
	}
	return names
}

// CollectorSelectedBy returns the collector that the -XX flag selects, or UnknownCollector if it selects none.
func CollectorSelectedBy(flag string) Collector {
	for _, entry := range collectorFlags {
		if slices.Contains(entry.flags, flag) {
			return entry.collector
		}
	}
	return UnknownCollector
}

// Flag returns the name of the primary -XX flag that selects c, or "" if c is not a HotSpot collector.
func (c Collector) Flag() string {
	for _, entry := range collectorFlags {
		if entry.collector == c {
			return entry.flags[0]
		}
	}
	return ""
}

// Option is one JVM or launcher option. An option of two arguments is stored as one string: --add-opens=X.
func (c Collector) Option() string { return "-XX:+" + c.Flag() }

// Ergonomics is the configuration that the JVM selects from its options and the resources that it detects.
type Ergonomics struct {
	Collector    Collector   `json:"collector"`
	Generational bool        `json:"generational,omitempty"` // set for ZGC and Shenandoah only
	MaxHeap      units.Bytes `json:"max_heap_bytes,omitempty"`
	InitialHeap  units.Bytes `json:"initial_heap_bytes,omitempty"`
	Memory       units.Bytes `json:"memory_bytes,omitempty"` // the memory size that the JVM detects
	CPUs         int         `json:"cpus,omitempty"`
	GCThreads    int         `json:"parallel_gc_threads,omitempty"`
	// LimitDetectionError explains why this JVM cannot detect its container's limits. It is empty if it can, or if there
	// are none.
	LimitDetectionError string `json:"blind,omitempty"`
	// Each reason completes "… because".
	CollectorReason string `json:"collector_reason,omitempty"`
	HeapReason      string `json:"heap_reason,omitempty"`
	CPUReason       string `json:"cpus_reason,omitempty"`
}
