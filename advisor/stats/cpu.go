package stats

import (
	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

type cpuAccumulator struct {
	CPU
	measurableCPU, measurableReal units.Seconds // of pauses of at least minMeasurablePause
}

func (t *cpuAccumulator) add(p *gclog.Pause) {
	t.Workers = max(t.Workers, p.Workers)
	if !p.HasCPUTimes {
		return
	}
	t.User += p.User
	t.Sys += p.Sys
	t.Real += p.Real
	if p.Real < minMeasurablePause {
		return
	}
	t.measurableCPU += p.User + p.Sys
	t.measurableReal += p.Real
	if p.Real >= minCPUAnomaly && p.Real > starvationFactor*(p.User+p.Sys) {
		t.StarvedPauses.add(p.Duration)
	}
	if p.Sys >= minCPUAnomaly && p.Sys > p.User {
		t.HighSysPauses.add(p.Duration)
	}
}

func (t *cpuAccumulator) buildCPU() CPU {
	c := t.CPU
	if c.Real >= minTotalRealTime {
		c.Parallelism = float64(roundToNanos((c.User + c.Sys) / c.Real))
	} else if t.measurableReal > 0 {
		c.Parallelism = float64(roundToNanos(t.measurableCPU / t.measurableReal))
	}
	c.User, c.Sys, c.Real, c.StarvedPauses, c.HighSysPauses = roundToNanos(c.User), roundToNanos(c.Sys), roundToNanos(c.Real), c.StarvedPauses.roundTotals(), c.HighSysPauses.roundTotals()
	return c
}
