package hotspot

import (
	"cmp"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

const (
	// MaxDefaultRegionSize is the largest region that G1 or Shenandoah selects by itself.
	// Before JDK 18 it also limits -XX:G1HeapRegionSize.
	MaxDefaultRegionSize = 32 * units.MB
	// targetRegionCount is the number of regions from which G1 and Shenandoah derive the region size.
	targetRegionCount = 2048

	defaultObjectAlignment = 8
	maxObjectAlignment     = 256
)

// DefaultG1RegionSize returns the region size that G1 selects without -XX:G1HeapRegionSize,
// or 0 if maxHeap is unknown. An unknown release counts as the newest. initialHeap matters only up to JDK 14.
func DefaultG1RegionSize(release flagdb.Release, initialHeap, maxHeap units.Bytes) units.Bytes {
	release = cmp.Or(release, flagdb.Newest())
	if maxHeap == 0 {
		return 0
	}
	heap := maxHeap
	if release.Major <= 14 {
		heap = (initialHeap + maxHeap) / 2
	}
	return roundG1RegionSize(release, min(heap/targetRegionCount, MaxDefaultRegionSize))
}

// roundG1RegionSize rounds size to a power of two in G1's range: up from JDK 15, and down before.
func roundG1RegionSize(release flagdb.Release, size units.Bytes) units.Bytes {
	if release.Major >= 15 {
		size = 2*size - 1
	}
	return min(max(size, units.MB).FloorPowerOfTwo(), maxG1RegionSize(release))
}

// CompressedOopsLimit returns the largest heap that keeps compressed oops under collector, with the default
// object alignment and region size. It returns 0 for ZGC, which never compresses oops.
// An unknown release counts as the newest.
func CompressedOopsLimit(release flagdb.Release, collector jvm.Collector) units.Bytes {
	return computeCompressedOopsLimit(cmp.Or(release, flagdb.Newest()), collector, false, defaultObjectAlignment)
}

func computeCompressedOopsLimit(release flagdb.Release, collector jvm.Collector, hasExplicitRegionSize bool, objectAlignment units.Bytes) units.Bytes {
	reserved := 2 * units.MB // the null page, padded to the largest alignment that the collector may need
	switch {
	case collector == jvm.ZGC:
		return 0
	case collector == jvm.G1 && (release.Major < 25 || hasExplicitRegionSize): // JDK-8354145 lowered the default in 25
		reserved = maxG1RegionSize(release)
	case collector == jvm.G1, collector == jvm.Shenandoah:
		reserved = MaxDefaultRegionSize
	}
	return 4*units.GB*min(objectAlignment, maxObjectAlignment) - reserved
}

func maxG1RegionSize(release flagdb.Release) units.Bytes {
	if release.Major >= 18 {
		return 512 * units.MB
	}
	return MaxDefaultRegionSize
}
