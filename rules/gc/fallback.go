package gc

import (
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// All are heuristics.
const (
	// A concurrent collector's stop-the-world fallbacks are reported from this total, whatever the run's length,
	// or from this count if they exceed the overhead threshold.
	minFallbackTotal = units.Second
	minFallbackCount = 3
)

// areFallbacksSignificant reports whether count fallback pauses that took total justify a finding.
func areFallbacksSignificant(w *window.Window, count int, total units.Seconds) bool {
	return total >= minFallbackTotal || count >= minFallbackCount && w.ExceedsAttributedOverhead(total)
}
