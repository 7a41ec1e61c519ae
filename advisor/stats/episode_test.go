package stats

import (
	"fmt"
	"strings"
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// formatPhase returns one pause every 10 s between two uptimes, which together take overhead of the time.
func formatPhase(from, to units.Seconds, overhead float64) string {
	var text strings.Builder
	for uptime := from; uptime < to; uptime += 10 {
		fmt.Fprintf(&text, "%.3f: [GC 90M->10M(100M), %.3f secs]\n", float64(uptime), 10*overhead)
	}
	return text.String()
}

func summarizePhase(duration units.Seconds, overhead float64) *Summary {
	return summarizeText(formatPhase(0, 5000, 0.001), formatPhase(5000, 5000+duration, overhead), formatPhase(5000+duration, 20000, 0.001))
}

func TestEpisodeThresholds(t *testing.T) {
	for _, c := range []struct {
		duration      units.Seconds
		overhead      float64
		expectedCount int
	}{{10000, 0.08, 1}, {10000, 0.074, 0}, {1260, 0.1, 1}, {1180, 0.1, 0}, {90, 0.5, 1}, {70, 0.5, 0}} {
		assertEqual(t, fmt.Sprintf("episode count for %+v", c), summarizePhase(c.duration, c.overhead).EpisodeCount, c.expectedCount)
	}
	for gap, expected := range map[units.Seconds]int{280: 1, 320: 2} {
		s := summarizeText(formatPhase(0, 600, 0.5), formatPhase(600+gap, 1500, 0.5), formatPhase(1500, 9000, 0.001))
		assertEqual(t, fmt.Sprint("episode count with a gap of ", gap), s.EpisodeCount, expected)
	}
	for end, expected := range map[units.Seconds]int{790: 1, 810: 0} {
		assertEqual(t, fmt.Sprint("episode count for ", end, " of 1000 s"), summarizeText(formatPhase(0, end, 0.5), formatPhase(end+40, 1010, 0.001)).EpisodeCount, expected)
	}
	assertEqual(t, "episode count for one long pause", summarizeText(formatPhase(0, 10, 9), formatPhase(100, 900, 0.001)).EpisodeCount, 0)
}

func TestEpisodeTimeRange(t *testing.T) {
	episode := summarizePhase(1000, 0.4).Episodes[0]
	assertEqual(t, "start", episode.Start, 5000)
	assertNear(t, "end", episode.End, 6010, 0.003)
	assertNear(t, "overhead", episode.Metrics.PauseRatio(), 0.4, 0.03)
}

func TestCostliestEpisodesAcrossRuns(t *testing.T) {
	var runs []string
	for _, duration := range []units.Seconds{200, 700, 300, 600, 500, 400} {
		runs = append(runs, formatPhase(0, duration, 0.5))
	}
	s := summarizeText(runs...)
	var totals []float64
	for _, episode := range s.Episodes {
		totals = append(totals, float64(episode.PauseTotal))
	}
	assertEqual(t, "episodes", fmt.Sprint(s.EpisodeCount, totals), "6 [350 300 250 200]")
}

func TestPeriodicFullGCInference(t *testing.T) {
	for _, c := range []struct {
		interval                float64
		beforeMB, expectedCount int
		cause                   string
	}{
		{3600, 99, 5, ""}, {3604.9, 99, 4, ""}, {3605.1, 99, 0, ""}, {3600, 30, 0, "(Ergonomics) "},
		{600, 70, 4, ""}, {600, 71, 0, ""}, {60.5, 30, 4, ""}, {60.7, 30, 0, ""},
	} {
		var lines []string
		for i := range 5 {
			lines = append(lines, fmt.Sprintf("%.3f: [Full GC %s%dM->10M(100M), 2.0 secs]\n", c.interval*float64(i+1), c.cause, c.beforeMB))
		}
		assertEqual(t, fmt.Sprintf("periodic count for %+v", c), summarizeText(lines...).Cause(gclog.CausePeriodic).Count, c.expectedCount)
	}
}

func TestCMSSweepWithoutPhaseLines(t *testing.T) {
	s := summarizeText(`1.000: [GC [1 CMS-initial-mark: 800M(1000M)] 810M(1100M), 0.01 secs]
2.000: [GC[YG occupancy: 20 K (102400 K)]2.000: [Rescan (parallel) , 0.01 secs] [1 CMS-remark: 800M(1000M)] 820M(1100M), 0.02 secs]
3.000: [GC 3.000: [ParNew: 100M->0M(100M), 0.01 secs] 800M->710M(1100M), 0.01 secs]
4.000: [GC 4.000: [ParNew: 100M->0M(100M), 0.01 secs] 400M->310M(1100M), 0.01 secs]
5.000: [GC 5.000: [ParNew: 100M->0M(100M), 0.01 secs] 410M->800M(1100M), 0.01 secs]
6.000: [GC [1 CMS-initial-mark: 800M(1000M)] 810M(1100M), 0.01 secs]
`)
	if len(s.Live) != 1 || s.Live[0].Heap != 300*units.MB || s.Live[0].Uptime != 4 {
		t.Errorf("Live = %+v, want 300 MB at 4 s", s.Live)
	}
}

func TestLiveSeriesAfterBurst(t *testing.T) {
	var s series
	for i := range 10000 { // one sample an hour for 50 hours, and then one a second
		s.add(Sample{Uptime: units.Seconds(min(i, 50))*units.Hour + units.Seconds(i), Heap: units.MB})
	}
	if len(s.samples) > maxSamples || s.samples[40].Uptime > 50*units.Hour {
		t.Errorf("%d samples, of which sample 40 is at %s", len(s.samples), s.samples[40].Uptime)
	}
}
