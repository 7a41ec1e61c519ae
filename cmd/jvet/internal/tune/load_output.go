package tune

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"jvet/flagdb/units"
)

// LoadResult is the measurements of one run of the load generator. A value that it did not print is 0.
type LoadResult struct {
	Throughput float64       `json:"requests_per_s,omitempty"`
	P99        units.Seconds `json:"latency_p99_s,omitempty"`
	LoadTime   units.Seconds `json:"load_s,omitempty"`
	HasP99     bool          `json:"-"` // ab rounds a short P99 to 0
}

// The lines of hey, wrk and ab, and those that docs/tuning.md defines for other generators.
const (
	throughputPattern = `(?im)^\W*(?:requests/sec|requests per second|throughput)\s*[:=]\s*([\d.,]+)`
	// ab prints milliseconds without a unit, after "99%".
	latencyPattern = `(?im)^[ \t]*(?:(?:99(?:\.0+)?%%?(?: in)?|p99\s*[:=])[ \t]*([\d.,]+)[ \t]*(us|µs|ms|secs|s|m)\b|99%[ \t]+(\d+)[ \t\r]*$)`
	// These tools exit with 0 even if every request failed. ab's "Failed requests" also counts responses of another length.
	errorPattern = `(?im)^[ \t]*(?:error distribution:\s*.*|\[[45]\d\d\]\s+\d+ responses|non-2xx(?: or 3xx)? responses:.*|socket errors:.*|errors\s*[:=]\s*0*[1-9]\d*` +
		`|\(Connect: [1-9].*|\(Connect: .*(?:Receive|Exceptions): [1-9].*)`
)

// parseLoadOutput returns the last throughput and p99 latency in output, or an error if it reports failed requests.
func parseLoadOutput(output string) (result LoadResult, err error) {
	if line := regexp.MustCompile(errorPattern).FindString(output); line != "" {
		return result, fmt.Errorf("it reported failed requests: %s", summarizeOutput(line))
	}
	if match := findLastMatch(throughputPattern, output); match != nil {
		if result.Throughput, err = parseLoadNumber(match[1]); err == nil && result.Throughput == 0 {
			err = fmt.Errorf("it reported no successful request: %q", strings.TrimSpace(match[0]))
		}
		if err != nil {
			return result, err
		}
	}
	if match := findLastMatch(latencyPattern, output); match != nil {
		unit := map[string]units.Seconds{"us": 1e-6, "µs": 1e-6, "ms": units.Millisecond, "": units.Millisecond, "m": units.Minute}[strings.ToLower(match[2])]
		var value float64
		value, err = parseLoadNumber(cmp.Or(match[1], match[3]))
		result.P99, result.HasP99 = units.Seconds(value)*cmp.Or(unit, units.Second), true
	}
	return result, err
}

func findLastMatch(pattern, text string) []string {
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return nil
	}
	return matches[len(matches)-1]
}

func parseLoadNumber(text string) (float64, error) {
	number, err := units.ParseDecimal(strings.TrimRight(text, ".,"))
	if err != nil {
		return 0, fmt.Errorf("it printed the ambiguous number %s; print it without thousands separators", strconv.Quote(text))
	}
	return number, nil
}

// summarizeOutput returns the start of a command's text on one line, without the URLs, which may contain credentials.
func summarizeOutput(text string) string {
	text = regexp.MustCompile(`\w+://\S*`).ReplaceAllString(text, "URL")
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(text), " "))
}
