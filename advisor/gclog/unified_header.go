package gclog

import (
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// parseHeaderLine parses one of the lines that JDK 9 and later print at startup, and reports whether c is one.
func (p *unifiedParser) parseHeaderLine(c cursor) bool {
	switch {
	case c.skipText("using "):
		return p.parseCollectorBanner(c.rest())
	case c.skipText("initializing the z garbage collector"):
		p.recordLaunch()
		p.jvm.setCollector(jvm.ZGC)
	case c.skipText("version: ") && (hasSuffix(c.text, "(release)") || hasSuffix(c.text, "debug)")):
		p.recordLaunch()
		p.jvm.VM = flagdb.HotSpot
		p.jvm.Release, _ = flagdb.ParseVersion(string(c.rest()))
	case c.skipText("heap region size: "):
		p.recordLaunch()
		p.jvm.RegionSize, _ = c.readSize()
	default:
		return !p.jvm.hasEvents && p.clock.hasLaunch && p.jvm.parseSetting(c)
	}
	return true
}

// collectorBanners lists the name that each collector prints after "Using".
var collectorBanners = [...]struct {
	name      string
	collector jvm.Collector
}{
	{"serial", jvm.Serial}, {"parallel", jvm.Parallel}, {"concurrent mark sweep", jvm.CMS}, {"g1", jvm.G1},
	{"the z garbage collector", jvm.ZGC}, {"shenandoah", jvm.Shenandoah}, {"epsilon", jvm.Epsilon},
}

func (p *unifiedParser) parseCollectorBanner(name []byte) bool {
	for _, banner := range collectorBanners {
		if banner.name == string(name) {
			p.recordLaunch()
			p.jvm.collector, p.jvm.isCollectorInHeader, p.jvm.VM = banner.collector, true, flagdb.HotSpot
			return true
		}
	}
	return false
}

func (j *jvmState) parseSetting(c cursor) bool {
	switch {
	case c.skipText("cpus: ") && hasSuffix(c.text, " available"):
		j.TotalCPUs = int(c.readInteger())
		c.skipPast(",")
		j.CPUs = int(c.readInteger())
	case c.skipText("memory: "):
		size, ok := c.readSize()
		if !ok || !c.isAtEnd() || j.Memory > 0 {
			return false
		}
		j.Memory = size
	case c.skipText("heap max capacity: "), c.skipText("max capacity: "):
		j.MaxHeap, _ = c.readSize()
	case c.skipText("heap address: ") && c.skipPast("size: "):
		j.MaxHeap, _ = c.readSize()
	case c.skipText("heap initial capacity: "), c.skipText("initial capacity: "):
		j.InitialHeap, _ = c.readSize()
	case c.skipText("minimum heap ") && c.skipPast("initial heap"):
		j.InitialHeap = units.Bytes(c.readInteger())
		c.skipPast("maximum heap")
		j.MaxHeap = units.Bytes(c.readInteger())
	case c.skipText("parallel workers: "):
		j.ParallelWorkers = int(c.readInteger())
	case c.skipText("concurrent workers: "), c.skipText("gc workers: "), c.skipText("gc workers max: "):
		j.ConcurrentWorkers = int(c.readInteger())
	case c.skipText("compressed oops: "):
		j.NoCompressedOops = c.skipText("disabled")
	case c.skipText("mode: generational"), c.skipText("gc workers for old generation"):
		j.variant = VariantGenerational
	default:
		return false
	}
	return true
}
