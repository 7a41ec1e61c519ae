package gclog

import (
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Header contains the JVM properties that a log states. A field that the log omits is zero.
type Header struct {
	flagdb.Build
	// Options are as the JVM printed them, secrets included.
	Options []string `json:"-"`

	CPUs        int         `json:"cpus,omitempty"`       // available to the JVM
	TotalCPUs   int         `json:"total_cpus,omitempty"` // the host's
	Memory      units.Bytes `json:"memory_bytes,omitempty"`
	InitialHeap units.Bytes `json:"initial_heap_bytes,omitempty"`
	MaxHeap     units.Bytes `json:"max_heap_bytes,omitempty"`
	RegionSize  units.Bytes `json:"region_bytes,omitempty"`

	ParallelWorkers   int  `json:"parallel_workers,omitempty"`
	ConcurrentWorkers int  `json:"concurrent_workers,omitempty"`
	NoCompressedOops  bool `json:"no_compressed_oops,omitempty"`
}

// The collector variants that Parser.Collector returns for HotSpot. For OpenJ9 it returns the GC policy.
const (
	VariantGenerational = "generational"
	VariantIncremental  = "incremental"
	VariantParNew       = "ParNew"
)

// jvmState contains the known properties of the current run's JVM.
type jvmState struct {
	Header
	collector           jvm.Collector
	isCollectorInHeader bool // the header names the collector, so later lines do not override it
	variant             string
	hasPermGen          bool
	firstDate           units.Seconds // the first in the log

	hasEvents  bool // the run has at least one event
	isRotating bool // the next header is repeated after a rotation, and starts no run
	flagLine   int  // the last line of "CommandLine flags"
}

// Header returns the header of the last run. Options aliases the parser's slice.
func (p *Parser) Header() Header { return p.state.jvm.Header }

// Collector returns the collector of the last run and its variant, which may be empty.
func (p *Parser) Collector() (collector jvm.Collector, variant string) {
	if p.state.jvm.collector == "" {
		return jvm.UnknownCollector, ""
	}
	return p.state.jvm.collector, p.state.jvm.variant
}

// HasPermGen reports whether the Metaspace sizes of events are those of a permanent generation.
func (p *Parser) HasPermGen() bool { return p.state.jvm.hasPermGen }

// setCollector records a line that only collector writes. A collector named in the header takes precedence.
func (j *jvmState) setCollector(collector jvm.Collector) {
	if !j.isCollectorInHeader {
		j.collector = collector
	}
}

// setCollectorIfUnknown records a line that suggests collector but does not prove it.
func (j *jvmState) setCollectorIfUnknown(collector jvm.Collector) {
	if j.collector == "" {
		j.setCollector(collector)
	}
}

// recordTenuredGeneration records Serial's old generation, which JDK 8 and earlier can combine with ParNew.
func (j *jvmState) recordTenuredGeneration() {
	if j.collector == jvm.CMS {
		j.variant = VariantParNew
	}
	j.setCollector(jvm.Serial)
}
