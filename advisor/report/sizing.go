package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// maskSizing returns a copy of r with secrets masked, or nil if r is nil.
func maskSizing(r *sizing.Recommendation) *sizing.Recommendation {
	if r == nil {
		return nil
	}
	masked := *r
	masked.Patch = jvm.Patch{Remove: jvm.MaskAll(r.Patch.Remove), Add: jvm.MaskAll(r.Patch.Add)}
	return &masked
}

// formatSizingSummary returns the limit and the request as a clause.
func formatSizingSummary(r *sizing.Recommendation) string {
	if !r.HasSize() {
		return fmt.Sprintf("keep the limit of %s for now: %s", r.MemoryLimit, r.Reason)
	}
	difference := formatIf(r.Saved > 0, " (saves %s)", r.Saved) + formatIf(r.Missing > 0, " (%s missing)", r.Missing) +
		formatIf(r.MemoryLimit == r.CurrentLimit, " (unchanged)")
	return joinCommas("memory limit "+formatIf(r.Basis == sizing.LowerBound, "at least ")+formatLimit(r.MemoryLimit)+difference,
		formatIf(r.CPURequest > 0, "CPU request %g", r.CPURequest))
}

// formatLimit is exact, unlike units.Bytes.String, because users copy the value.
func formatLimit(limit units.Bytes) string {
	if limit%units.GB == 0 {
		return limit.String()
	}
	return fmt.Sprintf("%d MB", countMegabytes(limit))
}

func countMegabytes(size units.Bytes) int64 { return int64(size.RoundUp(units.MB) / units.MB) }

// formatSizingSteps returns the change of options that must accompany the limit.
func formatSizingSteps(r *sizing.Recommendation) []Metric {
	if !r.HasSize() {
		return nil
	}
	return dropEmptyMetrics([]Metric{{"With that limit, remove", cmdline.ShellQuote(r.Patch.Remove)}, {"With that limit, add", cmdline.ShellQuote(r.Patch.Add)}})
}

// minReportedCacheRatio is the page cache, as a fraction of the recommended limit, from which its loss is mentioned.
const minReportedCacheRatio = 0.5

// formatSizingEvidence returns sentences about the evidence and the headroom.
func formatSizingEvidence(r *sizing.Recommendation) string {
	if !r.HasSize() {
		return ""
	}
	if r.Basis == sizing.LowerBound {
		return fmt.Sprintf("This is a lower bound, because %s. Size it again after a run with that limit.", r.Reason)
	}
	e := r.Evidence
	caveat := map[sizing.Confidence]string{
		sizing.Low:    "that is little evidence, so apply it only if it included the peak load",
		sizing.Medium: "apply it if that included the peak load and any periodic jobs",
	}[r.Confidence]
	return joinNonEmpty(" ",
		fmt.Sprintf("Confidence is %s: %s%s and %s after start-up%s.", r.Confidence, formatIf(e.RunCount > 1, "%d runs, ", e.RunCount), e.Elapsed,
			units.FormatCount(e.CollectionCount, "collection"), formatIf(caveat != "", "; %s", caveat)),
		fmt.Sprintf("Headroom: a heap of %s for at most %s of live data, and %s for a non-heap peak of %s.", r.Heap, e.LiveSet, r.MemoryLimit-r.Heap, e.NonHeap),
		formatIf(r.Saved > 0 && e.PageCache > r.MemoryLimit.Times(minReportedCacheRatio), "Add up to %s if the application depends on its page cache.", e.PageCache))
}

// Sizing prints r after an empty line, or nothing if r is nil.
func (p *Printer) Sizing(r *sizing.Recommendation) {
	if r != nil {
		p.Line("")
		p.printSizing("Sizing: ", r)
	}
}

func (p *Printer) printSizing(prefix string, r *sizing.Recommendation) {
	p.Paragraph(prefix, "  ", formatSizingSummary(r))
	for _, step := range formatSizingSteps(r) {
		p.Line("  " + step.Label + ": " + step.Value)
	}
	if text := formatSizingEvidence(r); text != "" {
		p.Paragraph("  ", "  ", text)
	}
}

// FormatSizingLines returns the sizing for a termination log. It is empty unless r recommends a size.
func (r Report) FormatSizingLines() []string {
	if !r.Sizing.HasSize() {
		return nil
	}
	lines := []string{"sizing: " + formatSizingSummary(r.Sizing) + formatIf(r.Sizing.Basis == sizing.LowerBound, "; a lower bound, because %s", r.Sizing.Reason)}
	for _, step := range formatSizingSteps(r.Sizing) {
		lines = append(lines, "sizing: "+strings.ToLower(step.Label)+": "+step.Value)
	}
	return lines
}

// The formats of a sizing for deployment tools.
const (
	Kubernetes Format = "kubernetes"
	Compose    Format = "compose"
	Systemd    Format = "systemd"
)

// defaultCPUWeight is systemd's CPUWeight of a service that sets none.
const defaultCPUWeight = 100

// formatDeployment returns the lines of r in one of the deployment formats. The options are in comments, because
// JAVA_TOOL_OPTIONS would replace the user's own value, and would lose against an -Xmx on the command line.
func formatDeployment(r *sizing.Recommendation, format Format) []string {
	lines := wrapText("# ", "# ", "jvet: "+joinNonEmpty(". ", formatSizingSummary(r), formatSizingEvidence(r)))
	for _, step := range formatSizingSteps(r) {
		lines = append(lines, "# "+strings.Replace(step.Label, "that limit", "this limit", 1)+" the JVM options: "+step.Value)
	}
	megabytes, hasCPU := countMegabytes(r.MemoryLimit), r.CPURequest > 0
	switch format {
	case Kubernetes:
		memory := fmt.Sprintf("    memory: %dMi", megabytes)
		lines = append(lines, "resources:", "  requests:", formatIf(hasCPU, "    cpu: %.0fm", r.CPURequest*1000), memory, "  limits:", memory)
	case Compose:
		memory := fmt.Sprintf("      memory: %dM", megabytes)
		lines = append(lines, "deploy:", "  resources:", "    reservations:", formatIf(hasCPU, `      cpus: "%g"`, r.CPURequest), memory, "    limits:", memory)
	default:
		// A weight below the default would put the service behind all others.
		lines = append(lines, "[Service]", fmt.Sprintf("MemoryMax=%dM", megabytes),
			formatIf(r.CPURequest > 1, "CPUWeight=%.0f", math.Min(r.CPURequest, defaultCPUWeight)*defaultCPUWeight))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// sizingSection is the sizing in the HTML template.
type sizingSection struct {
	Summary, Evidence  string
	Steps, Deployments []Metric
}

func newSizingSection(r *sizing.Recommendation) *sizingSection {
	if r == nil {
		return nil
	}
	section := &sizingSection{Summary: formatSizingSummary(r), Evidence: formatSizingEvidence(r), Steps: formatSizingSteps(r)}
	if r.HasSize() {
		format := func(format Format) string { return strings.Join(formatDeployment(r, format), "\n") }
		section.Deployments = []Metric{{"Kubernetes", format(Kubernetes)}, {"Compose", format(Compose)}, {"systemd drop-in", format(Systemd)}}
	}
	return section
}

func (m *metricsWriter) writeSizing(r *sizing.Recommendation) {
	if r == nil {
		return
	}
	m.writeFamily("sizing_info", "The basis of the sizing, and the confidence in it.")
	m.writeSample(1, "basis", string(r.Basis), "confidence", string(r.Confidence))
	m.writeMetric("sizing_memory_limit_bytes", "The recommended memory limit.", float64(r.MemoryLimit))
	m.writeIfMeasured("sizing_heap_bytes", "The heap size for the recommended limit.", float64(r.Heap))
	m.writeIfMeasured("sizing_cpu_request", "The recommended CPU request, in CPUs.", r.CPURequest)
	if r.CurrentLimit > 0 {
		m.writeMetric("sizing_saved_bytes", "The present memory limit above the recommended one.", float64(r.Saved))
		m.writeMetric("sizing_missing_bytes", "The recommended memory limit above the present one.", float64(r.Missing))
	}
}
