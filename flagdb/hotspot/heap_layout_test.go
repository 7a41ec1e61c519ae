package hotspot_test

import (
	"strconv"
	"testing"

	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

func TestDefaultG1RegionSizeMatchesJVM(t *testing.T) {
	const initialHeap = 32 * units.MB
	jdks.ForEachMajor(t, func(t *testing.T, _ int, java string) {
		release := newInstalledTarget(t, java).Release
		for _, maxHeap := range []units.Bytes{2 * units.GB, 3 * units.GB, 9 * units.GB} {
			final := readFinalFlags(t, java, "-XX:+UseG1GC", "-Xms"+initialHeap.FormatOption(), "-Xmx"+maxHeap.FormatOption())
			got := hotspot.DefaultG1RegionSize(release, initialHeap, maxHeap)
			if want := final["G1HeapRegionSize"]; strconv.FormatInt(int64(got), 10) != want {
				t.Errorf("maximum heap %s: got %d, want %s", maxHeap, got, want)
			}
		}
	})
}

func TestCompressedOopsLimitMatchesJVM(t *testing.T) {
	jdks.ForEachMajor(t, func(t *testing.T, _ int, java string) {
		for _, collector := range []jvm.Collector{jvm.Serial, jvm.G1} {
			limit := hotspot.CompressedOopsLimit(newInstalledTarget(t, java).Release, collector)
			for maxHeap, want := range map[units.Bytes]string{limit: "true", limit + units.MB: "false"} {
				final := readFinalFlags(t, java, collector.Option(), "-Xms32m", "-Xmx"+maxHeap.FormatOption())
				if got := final["UseCompressedOops"]; got != want {
					t.Errorf("%s with -Xmx%s: UseCompressedOops is %s, want %s", collector, maxHeap.FormatOption(), got, want)
				}
			}
		}
	})
}
