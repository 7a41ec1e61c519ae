package rewrite

import (
	"testing"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
)

func TestTraceEdgeBoundary(t *testing.T) {
	for edgeCount, expected := range map[int]int{2_000_000: 0, 2_000_001: 1} {
		assessor := NewAssessor(dataflow.New("start.sh", "", nil), &extract.Document{}, Environment{})
		assessor.edgeCount = edgeCount
		if actual := len(assessor.usageOf(dataflow.Edge{}).Restrictions); actual != expected {
			t.Errorf("after %d edges, a value has %d restrictions; expected %d", edgeCount, actual, expected)
		}
	}
}
