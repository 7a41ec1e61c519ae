package gclog

import (
	"bytes"
	"strconv"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// maxOptions bounds Header.Options. It is far above the option count of a real JVM.
const maxOptions = 2000

// parseHeaderLine parses one of the lines that JDK 7 and 8 print at the start of each file, and reports whether c is
// one.
func (p *legacyParser) parseHeaderLine(c cursor) bool {
	switch {
	case (c.skipText("java hotspot(tm) ") || c.skipText("openjdk ")) && c.skipPast(" vm (") && isDigit(c.peek()):
		if !p.jvm.isRotating {
			p.recordLaunch()
		}
		p.jvm.isRotating, p.isRecognized = false, true
		p.jvm.VM, p.jvm.Release = flagdb.HotSpot, parseLegacyRelease(c)
	case c.skipText("memory: ") && c.skipPast("page, physical "):
		p.jvm.Memory, _ = c.readSize()
	case c.skipText("commandline flags:"):
		p.jvm.Options, p.isRecognized = nil, true
		p.parseFlags(c.rest())
	case hasPrefix(c.rest(), "-xx:") && (p.line.number == p.jvm.flagLine+1 || !p.jvm.hasEvents && p.jvm.Options == nil):
		p.parseFlags(c.rest()) // wrapped, or from PrintCommandLineFlags
	case c.skipText("gc log file created"):
		p.jvm.isRotating = true
	default:
		return false
	}
	return true
}

// parseLegacyRelease parses "25.162-b12) for linux-amd64 JRE (1.8.0_162-b12)". If the JRE version is truncated it uses
// the HotSpot version: HotSpot 24 and 25 have the update numbers of JDK 7 and 8.
func parseLegacyRelease(c cursor) flagdb.Release {
	hotSpot := c.readInteger()
	c.skipByte('.')
	update := c.readInteger()
	if c.skipPast("(1.") {
		version, _ := c.readUntil(')')
		if release, err := flagdb.ParseVersion("1." + string(version)); err == nil {
			return release
		}
	}
	if hotSpot == 24 || hotSpot == 25 {
		return flagdb.Release{Major: int(hotSpot) - 17, Update: int(update)}
	}
	return flagdb.Release{}
}

// parseFlags splits text at "-XX:" instead of at spaces, because the JVM does not quote values that contain spaces.
func (p *legacyParser) parseFlags(text []byte) {
	p.jvm.flagLine = p.line.number
	for flag := range bytes.SplitSeq(text, []byte("-xx:")) {
		if flag = bytes.TrimSpace(flag); len(flag) == 0 || len(p.jvm.Options) == maxOptions {
			continue
		}
		p.jvm.applyFlag(string(flag))
		// Flag names are case-sensitive, so an option that was converted to one case is omitted.
		if option := p.line.restoreCase(flag); option != string(flag) && option != strings.ToUpper(option) {
			p.jvm.Options = append(p.jvm.Options, "-XX:"+option)
		}
	}
}

func (j *jvmState) applyFlag(flag string) {
	name, text, _ := strings.Cut(flag, "=")
	value, _ := strconv.ParseUint(text, 10, 48)
	switch name {
	case "maxheapsize":
		j.MaxHeap = units.Bytes(value)
	case "initialheapsize":
		j.InitialHeap = units.Bytes(value)
	case "g1heapregionsize":
		j.RegionSize = units.Bytes(value)
	case "parallelgcthreads":
		j.ParallelWorkers = int(value)
	case "concgcthreads":
		j.ConcurrentWorkers = int(value)
	case "-usecompressedoops":
		j.NoCompressedOops = true
	case "+cmsincrementalmode":
		j.variant = VariantIncremental
	case "+useparalleloldgc":
		j.collector = jvm.Parallel
	}
	for _, collector := range [...]jvm.Collector{jvm.Serial, jvm.Parallel, jvm.CMS, jvm.G1, jvm.Shenandoah} {
		if strings.EqualFold(collector.Option(), "-XX:"+flag) {
			j.collector, j.isCollectorInHeader = collector, true
		}
	}
}
