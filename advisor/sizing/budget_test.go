package sizing

import (
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

func TestLimitForInvertsMaxHeap(t *testing.T) {
	for heap := MinHeap; heap < units.TB; heap = RoundUp(heap.Times(1.3)) {
		budget := Budget{NonHeap: 200 * units.MB, Collector: jvm.G1}
		if budget.Limit = budget.LimitFor(heap); budget.MaxHeap() < heap || budget.Limit > (heap+budget.NonHeap).Times(1.2) {
			t.Errorf("LimitFor(%s) = %s, whose MaxHeap is %s", heap, budget.Limit, budget.MaxHeap())
		}
	}
}

func TestMaxCompressedHeapMatchesHotSpotLimit(t *testing.T) {
	for _, collector := range []jvm.Collector{jvm.Serial, jvm.Parallel, jvm.CMS, jvm.G1, jvm.Shenandoah} {
		if limit := hotspot.CompressedOopsLimit(flagdb.Newest(), collector); limit-limit%units.GB != MaxCompressedHeap {
			t.Errorf("%s: the limit is %s, and MaxCompressedHeap is %s", collector, limit, MaxCompressedHeap)
		}
	}
}
