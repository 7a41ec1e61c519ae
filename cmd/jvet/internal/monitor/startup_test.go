package monitor

import (
	"testing"
	"time"

	"jvet/advisor"
	"jvet/flagdb/units"
)

func TestStartupDetection(t *testing.T) {
	for name, test := range map[string]struct {
		classCounts []int // one per second
		want        units.Seconds
	}{
		"plateau":                      {[]int{500, 3000, 5000, 5020, 5050, 5060}, 3},
		"pause during start-up":        {[]int{500, 500, 500, 4000, 4000, 4000, 4000}, 4},
		"loading after the plateau":    {[]int{500, 500, 500, 500, 9000, 9000, 9000, 9000}, 1},
		"plateau shorter than 3 s":     {[]int{500, 3000, 3000, 3000}, 0},
		"counters without any classes": {[]int{0, 0, 0, 0, 0}, 0},
	} {
		var detector startupDetector
		var got units.Seconds
		for i, count := range test.classCounts {
			got = detector.update(time.Duration(i+1)*time.Second, count)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestStartupPeriod(t *testing.T) {
	for _, test := range []struct {
		uptime   time.Duration
		usage    units.Bytes
		expected bool
	}{
		{199 * time.Millisecond, 900 * units.MB, true},
		{200 * time.Millisecond, 256 * units.MB, false},
		{999 * time.Millisecond, 255 * units.MB, true},
		{time.Second, units.MB, false},
	} {
		m := Monitor{facts: &advisor.Facts{}, run: advisor.Run{Memory: []advisor.MemorySample{{CgroupUsage: test.usage}}}}
		m.facts.Target.Machine.MemoryLimit = units.GB
		if actual := m.isStartingUp(test.uptime); actual != test.expected {
			t.Errorf("isStartingUp(%s) with %s of 1 GB = %t", test.uptime, test.usage, actual)
		}
	}
}
