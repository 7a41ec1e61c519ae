package units

import (
	"fmt"
	"strings"
)

const millicoresPerCPU = 1000

// ParseCPUs parses a positive number of CPUs: 2, 0.5 or, in Kubernetes' millicores, 500m.
func ParseCPUs(text string) (float64, error) {
	number, isMillicores := strings.CutSuffix(strings.TrimSpace(text), "m")
	count, err := ParseDecimal(number)
	if err != nil || count == 0 {
		return 0, fmt.Errorf("%q is not a number of CPUs like 2, 0.5 or 500m", text)
	}
	if isMillicores {
		count /= millicoresPerCPU
	}
	return count, nil
}
