package units

import "testing"

func TestParseCPUs(t *testing.T) {
	for text, expected := range map[string]float64{"2": 2, "0.5": 0.5, "1,5": 1.5, "500m": 0.5, "\t2500m\n": 2.5, "1m": 0.001} {
		if actual, err := ParseCPUs(text); actual != expected || err != nil {
			t.Errorf("ParseCPUs(%q) = %g, %v; expected %g", text, actual, err, expected)
		}
	}
	for _, text := range []string{"", "0", "0m", "m", "-1", "500M", "2Gi", "$CPUS"} {
		if actual, err := ParseCPUs(text); err == nil {
			t.Errorf("ParseCPUs(%q) = %g; expected an error", text, actual)
		}
	}
}
