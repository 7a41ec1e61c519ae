package units

import "fmt"

// FormatCount returns n followed by noun, pluralized: "1 pause", "2 pauses".
func FormatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// FormatCPUs returns a CPU count or quota with its unit: "0.5 CPUs", "1 CPU".
func FormatCPUs(n float64) string {
	if n == 1 {
		return "1 CPU"
	}
	return fmt.Sprintf("%.4g CPUs", n)
}
