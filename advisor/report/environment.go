package report

import (
	"cmp"
	"io"
	"strings"

	"jvet/advisor"
	"jvet/flagdb"
	"jvet/flagdb/units"
)

// Environment is a report of the JDK, the limits and the JVM's ergonomic choices.
type Environment struct {
	Report
	Java string `json:"java,omitempty"`
}

// NewEnvironment describes facts without evaluating rules. java is empty for a JDK that is not installed.
func NewEnvironment(java string, facts *advisor.Facts) Environment {
	return Environment{Report: New(facts, advisor.Advice{}), Java: java}
}

// Write renders the environment as text or JSON.
func (e Environment) Write(w io.Writer, format Format) error {
	if format == JSON {
		return WriteJSON(w, e)
	}
	m, ergonomics := e.Machine, e.Ergonomics
	formatInherited := func(is bool) string { return formatIf(is, " (from a parent cgroup)") }
	limits := joinCommas(
		formatIf(m.MemoryLimit > 0, "%s%s", m.MemoryLimit, formatInherited(m.InheritedMemory)),
		formatIf(m.MemoryHigh > 0, "memory.high %s", m.MemoryHigh),
		formatIf(m.CPUQuota > 0, "%s%s", units.FormatCPUs(m.CPUQuota), formatInherited(m.InheritedCPU)),
		formatIf(m.CPUShares > 0, "%d CPU shares", m.CPUShares))
	withReason := func(choice, reason string) string {
		return choice + formatIf(choice != "" && reason != "", ", because %s", reason)
	}
	p := NewPrinter(w)
	printSection := func(title string, metrics []Metric) {
		p.Line(title)
		p.Metrics(dropEmptyMetrics(metrics))
	}
	printSection("Found:", []Metric{
		{"java", e.Java},
		{"version", joinCommas(e.formatJDK(), e.JDK.Vendor, formatIf(e.JDK.VM == flagdb.HotSpot, "HotSpot"))},
		{"host", joinCommas(formatIf(m.HostMemory > 0, "%s", m.HostMemory), units.FormatCPUs(float64(m.HostCPUs)))},
		{"container", cmp.Or(limits, "no limits") + formatIf(m.Cgroup > 0, " (cgroup v%d)", m.Cgroup)},
		{"options", strings.Join(e.Options, " ")},
	})
	switch {
	case e.Verdict == flagdb.Fails:
		p.Line("The JVM will not start with these options; jvet check reports the cause.")
	case e.formatCollector() == "":
		p.Line("jvet does not know what this JVM will choose.")
	default:
		printSection("The JVM will choose:", []Metric{
			{"collector", withReason(e.formatCollector(), ergonomics.CollectorReason)},
			{"max heap", withReason(formatIf(ergonomics.MaxHeap > 0, "%s", ergonomics.MaxHeap), ergonomics.HeapReason)},
			{"CPUs", withReason(formatIf(ergonomics.CPUs > 0, "%d", ergonomics.CPUs), ergonomics.CPUReason)},
			{"warning", formatIf(ergonomics.LimitDetectionError != "", "it cannot detect the container's limits: %s", ergonomics.LimitDetectionError)},
		})
	}
	return p.Flush()
}
