package stats

import (
	"math"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// periodTracker recognizes the full GCs that a timer requests, in a log that prints no causes.
type periodTracker struct {
	start, duration units.Seconds // of the previous full GC, or the start of the run
	period          units.Seconds // before it; 0 unless it was a whole number of minutes
}

// isPeriodic records the full GC p, and reports whether a timer probably requested it. occupancy is that of the space
// whose exhaustion would have triggered it.
func (t *periodTracker) isPeriodic(p *gclog.Pause, occupancy units.Ratio) bool {
	// A timer runs from the start of the previous collection or, like RMI's, from its end.
	var period units.Seconds
	for _, interval := range [...]units.Seconds{p.Uptime - t.start, p.Uptime - t.start - t.duration} {
		minutes := units.Seconds(math.Round(float64(interval/units.Minute))) * units.Minute
		if max(interval-minutes, minutes-interval) <= min(maxTimerDelay, minutes*maxTimerDelayRatio) {
			period = minutes
		}
	}
	isRepeated := period > 0 && period == t.period && occupancy > 0 && occupancy <= maxPeriodicOccupancy
	*t = periodTracker{p.Uptime, p.Duration, period}
	return period == rmiPeriod || isRepeated
}

// inferCause sets the cause of a full GC that has none and follows a timer.
func (e *aggregator) inferCause(p *gclog.Pause) {
	if p.Kind != gclog.Full {
		return
	}
	space := e.selectTriggerSpace(p)
	if e.period.isPeriodic(p, space.Before.RatioTo(space.Capacity)) && p.Cause == "" && p.Failures == 0 {
		p.Cause = gclog.CausePeriodic
	}
}
