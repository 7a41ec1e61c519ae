package monitor

import (
	"math"
	"slices"
	"time"

	"jvet/advisor"
	"jvet/flagdb/units"
	"jvet/launcher/limits"
	"jvet/launcher/procfs"
)

const (
	nearLimitRatio = 0.8 // polling speeds up here, before the rule's own threshold
	maxSamples     = 240
)

func (m *Monitor) sampleMemory(now time.Duration) {
	m.sampledAt = now
	oomKillCount := m.cgroup.OOMKillCount()
	if oomKillCount != m.survivedOOMKills {
		time.Sleep(time.Millisecond) // the kernel counts a kill just before it sends SIGKILL
	}
	usage := procfs.ReadUsage(m.PID)
	if usage.RSS == 0 { // the JVM is exiting
		return
	}
	m.survivedOOMKills = oomKillCount
	m.run.CPU, m.run.PeakRSS = usage.CPU, max(m.run.PeakRSS, usage.RSS)
	m.run.PeakAnonymousRSS = max(m.run.PeakAnonymousRSS, usage.AnonymousRSS)
	m.sampleThreads(usage.ThreadCount)
	charged := m.cgroup.ReadMemory(usage.EstimateKernelMemory())
	m.run.Memory = downsample(append(m.run.Memory, advisor.MemorySample{
		Uptime: units.SecondsOf(now), RSS: usage.RSS, AnonymousRSS: usage.AnonymousRSS, CgroupUsage: charged.Unreclaimable(), CPU: usage.CPU,
	}))
	if m.isBreakdownDue(now) {
		m.sampleBreakdown(now, usage, charged)
	}
}

// recordPeakRSS adds the peak that the kernel reports at exit, which includes growth since the last sample.
// That growth counts as anonymous unless the application was seen to map files of its own.
func (m *Monitor) recordPeakRSS(peak units.Bytes) {
	if mapped := m.run.PeakRSS - m.run.PeakAnonymousRSS; mapped <= 2*advisor.JVMCodeSize && m.run.PeakAnonymousRSS > 0 {
		m.run.PeakAnonymousRSS = max(m.run.PeakAnonymousRSS, peak-mapped)
	}
	m.run.PeakRSS = max(m.run.PeakRSS, peak)
}

// refreshLimits reads the limits again, as Kubernetes and systemd change them in place. Outcome keeps the limits that the JVM detected at start-up.
func (m *Monitor) refreshLimits(now time.Duration) {
	if now-m.limitsReadAt < minEvaluationAge {
		return
	}
	m.limitsReadAt = now
	machine, cgroup := limits.Read()
	m.run.Threads.TaskLimit = cgroup.ReadTasks().Limit
	if previous := m.facts.Target.Machine; machine != previous {
		if m.run.Resize != nil {
			previous = m.run.Resize.AtLaunch
		}
		// The quota may now be on another cgroup, or on none, so the total continues from another counter.
		throttled := m.cgroup.ThrottledTime() - m.throttledAtLaunch
		m.facts.Target.Machine, m.cgroup, m.throttledAtLaunch = machine, cgroup, cgroup.ThrottledTime()-throttled
		m.run.Resize = &advisor.Resize{Uptime: m.lastSampleUptime(), AtLaunch: previous, CPU: m.run.CPU, Throttled: throttled}
		m.hasLimitWarning = false
	}
}

func (m *Monitor) lastSampleUptime() units.Seconds {
	if len(m.run.Memory) == 0 {
		return 0
	}
	return m.run.Memory[len(m.run.Memory)-1].Uptime
}

// getMemoryUsage returns the memory that counted toward the limit at the last sample.
func (m *Monitor) getMemoryUsage() units.Bytes {
	if len(m.run.Memory) == 0 {
		return 0
	}
	latest := m.run.Memory[len(m.run.Memory)-1]
	return max(latest.Footprint(), latest.CgroupUsage)
}

func (m *Monitor) isNearLimit() bool {
	return m.getMemoryUsage().RatioTo(m.facts.Target.Machine.UsableMemory()) > nearLimitRatio
}

// needsLimitWarning reports whether memory is near the limit and no warning has been printed yet.
func (m *Monitor) needsLimitWarning() bool { return m.isNearLimit() && !m.hasLimitWarning }

// isThrottledNearLimit reports whether the limit warning has been printed, so that jvet should minimize its work.
// A process that allocates a page during an OOM kill is often killed next, which would lose the final report.
func (m *Monitor) isThrottledNearLimit() bool { return m.isNearLimit() && m.hasLimitWarning }

// findDropIndex returns the index of the sample whose removal loses the least. The interval between samples then grows with
// the square root of their age, so the last hour of a month keeps about ten. It spares the first and the latest two.
func findDropIndex(count int, getUptime func(i int) units.Seconds) int {
	dropIndex, minLoss := 1, math.Inf(1)
	for i := 1; i < count-2; i++ {
		if loss := float64(getUptime(i+1)-getUptime(i-1)) / math.Sqrt(float64(getUptime(count-1)-getUptime(i))); loss < minLoss {
			dropIndex, minLoss = i, loss
		}
	}
	return dropIndex
}

// downsample merges two adjacent samples once there are more than maxSamples, keeping their peaks.
func downsample(samples []advisor.MemorySample) []advisor.MemorySample {
	if len(samples) <= maxSamples {
		return samples
	}
	dropIndex := findDropIndex(len(samples), func(i int) units.Seconds { return samples[i].Uptime })
	next := &samples[dropIndex+1]
	next.RSS, next.CgroupUsage = max(next.RSS, samples[dropIndex].RSS), max(next.CgroupUsage, samples[dropIndex].CgroupUsage)
	next.AnonymousRSS = max(next.AnonymousRSS, samples[dropIndex].AnonymousRSS)
	return slices.Delete(samples, dropIndex, dropIndex+1)
}
