package gclog

import (
	"math/bits"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// regionCounts contains G1's region counts for the open pause. The fields of each Change are counts, not bytes.
type regionCounts struct{ eden, survivor, old, humongous Change }

// selectDetailPause returns the pause that the current detail line refers to.
func (p *unifiedParser) selectDetailPause() *Pause {
	if p.pauses.hasEnded && p.pauses.endedID == p.gcID && p.pauses.ended.MovesObjects() {
		return &p.pauses.ended
	}
	return &p.pauses.open
}

// parseDetail parses a numbered line with details of a pause, and reports whether c is one.
func (p *unifiedParser) parseDetail(c cursor) bool {
	r := &p.regions
	switch c.peek() {
	case 'e':
		return c.skipText("eden regions: ") && parseRegionCounts(c, &r.eden)
	case 's':
		return c.skipText("survivor regions: ") && parseRegionCounts(c, &r.survivor)
	case 'o':
		return c.skipText("old regions: ") && parseRegionCounts(c, &r.old) || p.standalone.parseLine(c, nil)
	case 'h':
		return c.skipText("humongous regions: ") && parseRegionCounts(c, &r.humongous)
	case 'm':
		return c.skipText("metaspace: ") && p.parseMetaspace(c)
	case 'u':
		if c.skipText("using ") {
			if workers := c.readInteger(); c.skipText(" workers of ") && !hasSuffix(c.text, "marking") {
				p.selectDetailPause().Workers = int(workers)
			}
		}
	case 'd', '-', 'a', 'g':
		if !c.skipText("defnew: ") {
			return p.standalone.parseLine(c, nil)
		}
		p.jvm.setCollectorIfUnknown(jvm.Serial)
		p.parseYoungSizes(c)
	case 'p':
		return p.parseParallelDetail(c)
	case 'c':
		if !c.skipText("cms: ") {
			return p.standalone.parseLine(c, nil)
		}
		p.jvm.setCollector(jvm.CMS)
		p.selectDetailPause().Old, _ = c.readChange()
	case 't':
		if c.skipText("tenured: ") {
			p.jvm.setCollector(jvm.Serial)
			p.selectDetailPause().Old, _ = c.readChange()
		} else if c.skipText("to-space exhausted") {
			p.selectDetailPause().Failures |= EvacuationFailure
		}
	default:
		return false
	}
	return true
}

func (p *unifiedParser) parseParallelDetail(c cursor) bool {
	switch {
	case c.skipText("psyounggen: "):
		p.jvm.setCollector(jvm.Parallel)
		p.parseYoungSizes(c)
	case c.skipText("parnew: "):
		p.jvm.setCollector(jvm.CMS)
		p.parseYoungSizes(c)
	case c.skipText("paroldgen: "), c.skipText("psoldgen: "):
		p.selectDetailPause().Old, _ = c.readChange()
	case c.skipText("promotion failed") && c.isAtEnd():
		p.selectDetailPause().Failures |= PromotionFailure
	default:
		return false
	}
	return true
}

func (p *unifiedParser) parseYoungSizes(c cursor) {
	pause := p.selectDetailPause()
	if pause.Young, _ = c.readChange(); c.skipText(" eden: ") {
		if pause.Eden, _ = c.readChange(); c.skipText(" from: ") {
			pause.Survivor, _ = c.readChange()
		}
	}
}

// parseRegionCounts parses "6->0(7)" into counts.
func parseRegionCounts(c cursor, counts *Change) bool {
	const maxRegionCount = 1 << 20
	counts.Before = units.Bytes(min(c.readInteger(), maxRegionCount))
	c.skipArrow()
	counts.After = units.Bytes(min(c.readInteger(), maxRegionCount))
	if c.skipByte('(') {
		counts.Capacity = units.Bytes(min(c.readInteger(), maxRegionCount))
	}
	return true
}

// parseMetaspace parses "78K(320K)->78K(320K)", ZGC's "2M used, 2M committed", or the older "4033K->4033K(1056768K)",
// whose third size is reserved address space and is ignored.
func (p *unifiedParser) parseMetaspace(c cursor) bool {
	before, ok := c.readSize()
	if !ok {
		return false
	}
	space := &p.selectDetailPause().Metaspace
	if c.skipText(" used") {
		*space = Change{Before: before, After: before}
		if c.skipPast("capacity,") || c.skipByte(',') {
			space.Capacity, _ = c.readSize()
		}
		return true
	}
	committed := c.peek() == '('
	if change, hasArrow := c.readChangeFrom(before); hasArrow {
		if *space = change; !committed {
			space.Capacity = 0
		}
	}
	return true
}

// setHeapSizes sets pause.Heap to heap, which the JVM rounds down to megabytes, or to the exact sum of the generations
// if that matches. For G1 it converts the region counts to bytes.
func (p *unifiedParser) setHeapSizes(pause *Pause, heap Change) {
	r := &p.regions
	if pause.Heap = heap; pause.Young.Known() && pause.Old.Known() {
		if sum := pause.Young.add(pause.Old); sum.After/units.MB == heap.After/units.MB {
			pause.Heap = sum
		}
	}
	if !r.eden.Known() && !r.old.Known() {
		return
	}
	p.jvm.setCollector(jvm.G1)
	size := p.jvm.RegionSize
	if size == 0 {
		// The log has no header. The region size is a power of two, and used regions are nearly full.
		used := r.eden.Before + r.survivor.Before + r.old.Before + r.humongous.Before
		size = units.MB << max(0, bits.Len64(uint64(heap.Before*3/2/max(1, used)/units.MB))-1)
	}
	size = min(size, 512*units.MB)
	inBytes := func(c Change) Change { return Change{c.Before * size, c.After * size, c.Capacity * size} }
	pause.Eden, pause.Survivor, pause.Humongous = inBytes(r.eden), inBytes(r.survivor), inBytes(r.humongous)
	pause.Old = inBytes(r.old.add(r.humongous))
	pause.Old.Capacity = max(pause.Old.After, heap.Capacity-pause.Eden.Capacity-pause.Survivor.After)
	*r = regionCounts{}
}
