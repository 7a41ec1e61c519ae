package monitor

import (
	"time"

	"jvet/flagdb/units"
)

// Class loading has reached its plateau if the count grows by at most maxPlateauGrowthRatio for minPlateauDuration, and for
// half of the uptime so far. Heuristics: a starting service waits for a database or a port for shorter periods.
const (
	maxPlateauGrowthRatio = 0.03
	minPlateauDuration    = 3 * time.Second
)

// startupDetector finds the uptime at which class loading reaches its plateau.
type startupDetector struct {
	plateauStart time.Duration
	classCount   int // at plateauStart
	isFinished   bool
}

// update records that classCount classes have been loaded by uptime now. It returns the start-up time, or 0 until that is known.
func (d *startupDetector) update(now time.Duration, classCount int) units.Seconds {
	switch {
	case d.isFinished:
	case float64(classCount) > float64(d.classCount)*(1+maxPlateauGrowthRatio):
		d.plateauStart, d.classCount = now, classCount
	case classCount > 0:
		d.isFinished = now-d.plateauStart >= max(minPlateauDuration, d.plateauStart/2)
	}
	if !d.isFinished {
		return 0
	}
	return units.SecondsOf(d.plateauStart)
}

func (m *Monitor) sampleCounters(now time.Duration) {
	if !m.Capture.HotSpot {
		return
	}
	if counters, found := m.counters.Read(); found {
		m.lastCounters, m.run.LoadedClassCount, m.run.ClassLoadTime = counters, counters.LoadedClassCount, counters.ClassLoadTime
		m.run.Startup = m.startup.update(now, counters.LoadedClassCount)
	}
}

// closeCounters reads the final values. The JVM has deleted the file, so a run that was never polled has none.
func (m *Monitor) closeCounters(now time.Duration) {
	if m.sampledAt > 0 {
		m.sampleCounters(now)
	}
	if m.run.Startup == 0 && m.run.LoadedClassCount > 0 {
		m.run.Startup = units.SecondsOf(m.startup.plateauStart) // the run ended before the plateau was confirmed
	}
	m.counters.Close()
}
