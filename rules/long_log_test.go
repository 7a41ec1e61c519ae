package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// curve is a function of the uptime in hours.
type curve func(hours float64) float64

func newConstantCurve(value float64) curve { return func(float64) float64 { return value } }

// newStepCurve returns the curve that is inside between two uptimes, and outside elsewhere.
func newStepCurve(outside, inside, from, to float64) curve {
	return func(hours float64) float64 {
		if hours >= from && hours < to {
			return inside
		}
		return outside
	}
}

func computeDailyPhase(hours float64) float64 { return math.Sin(hours / 24 * 2 * math.Pi) }

// simulation models Parallel on JDK 7, which prints no causes, with an eden of 500 MB and an old generation of 2000 MB.
type simulation struct {
	hours      float64
	liveMB     curve
	loadMBPerS curve   // the allocation rate; 20 if nil
	timerS     float64 // the time after a full GC at which a timer requests the next; 0 for none
}

func (s simulation) summarize(seed uint64) *stats.Summary {
	const edenMB, oldMB, promotedMB, fullPause = 500, 2000, 25, 3.0
	log, random := stats.NewLog(), rand.New(rand.NewPCG(seed, 0))
	if s.loadMBPerS == nil {
		s.loadMBPerS = newConstantCurve(20)
	}
	var uptime, lastFull float64
	for used := s.liveMB(0); uptime < s.hours*3600; {
		uptime += edenMB / s.loadMBPerS(uptime/3600) * (0.9 + 0.2*random.Float64())
		isTimerDue := s.timerS > 0 && uptime >= lastFull+s.timerS
		if isTimerDue {
			uptime = lastFull + s.timerS
		}
		if used+promotedMB <= oldMB && !isTimerDue {
			_, _ = fmt.Fprintf(log, "%.3f: [GC [PSYoungGen: %dM->0M(%[2]dM)] %.0fM->%.0fM(2500M), 0.02 secs]\n", uptime, edenMB, used+edenMB, used+promotedMB)
			uptime, used = uptime+0.02, used+promotedMB
			continue
		}
		live := min(oldMB, s.liveMB(uptime/3600)*(0.97+0.06*random.Float64()))
		_, _ = fmt.Fprintf(log, "%.3f: [Full GC [PSYoungGen: 1M->0M(500M)] [PSOldGen: %.0fM->%.0fM(2000M)] %.0[2]fM->%.0[3]fM(2500M), %.1[4]f secs]\n", uptime, used, live, fullPause)
		uptime += fullPause
		used, lastFull = live, uptime
	}
	_ = log.Close()
	return log.Summary()
}

func TestLongLogs(t *testing.T) {
	for _, c := range []struct {
		name string
		simulation
		ruleIDs, pattern string
	}{
		{"constant", simulation{hours: 48, liveMB: newConstantCurve(600)}, "", ""},
		{"warm-up", simulation{hours: 24, liveMB: func(h float64) float64 { return 1000 - 700*math.Exp(-h/5) }}, "", ""},
		{"plateau", simulation{hours: 24, liveMB: func(h float64) float64 { return 300 + 40*min(h, 15) }}, "", ""},
		{"step", simulation{hours: 24, liveMB: newStepCurve(400, 900, 14, 99)}, "", ""},
		{"daily cycle that ends rising", simulation{hours: 29, liveMB: func(h float64) float64 { return 700 + 300*computeDailyPhase(h) }}, "", ""},
		{"daily cycle over a week", simulation{hours: 173, liveMB: func(h float64) float64 { return 700 + 300*computeDailyPhase(h) }}, "", ""},
		{"rising load", simulation{hours: 12, liveMB: func(h float64) float64 { return 400 + 50*h }, loadMBPerS: func(h float64) float64 { return 10 + 3*h }}, "", ""},

		{"leak", simulation{hours: 24, liveMB: func(h float64) float64 { return 400 + 25*h }}, "heap-leak", `\(2\d MB/h\)`},
		{"leak with few full GCs", simulation{hours: 9, liveMB: func(h float64) float64 { return 300 + 90*h }, loadMBPerS: newConstantCurve(5)}, "heap-leak", ""},
		{"late leak", simulation{hours: 100, liveMB: func(h float64) float64 { return 400 + 50*max(0, h-84) }}, "heap-leak", ""},
		{"leak under a daily cycle", simulation{hours: 200, liveMB: func(h float64) float64 { return 500 + 2*h + 250*computeDailyPhase(h) }}, "heap-leak", ""},
		{"leak with idle nights", simulation{
			hours: 60, liveMB: func(h float64) float64 { return 400 + 20*(12*math.Floor(h/24)+min(12, math.Mod(h, 24))) },
			loadMBPerS: func(h float64) float64 { return newStepCurve(0.5, 20, 0, 12)(math.Mod(h, 24)) },
		}, "heap-leak", ""},

		{"episode", simulation{hours: 100, liveMB: newStepCurve(600, 1900, 40, 42), loadMBPerS: newStepCurve(20, 200, 40, 42)},
			"heap-too-small", `episode of (2\.0 h|1\d\d min), from uptime 40\.\d h to 42\.0 h.*add\[-Xmx`},
		{"past thrashing", simulation{hours: 100, liveMB: newStepCurve(600, 2100, 40, 41), loadMBPerS: newStepCurve(20, 2000, 40, 41)},
			"gc-death-spiral", `warning.*9\d% of .* from uptime 40\.0 h to 41\.0 h`},
		{"hourly timer", simulation{hours: 12, liveMB: newConstantCurve(500), loadMBPerS: newConstantCurve(2), timerS: 3600}, "explicit-gc", "RMI"},
		{"other timer", simulation{hours: 12, liveMB: newConstantCurve(500), timerS: 600}, "explicit-gc", "that of a timer"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(2) {
				advice := advisor.Advise(advisor.NewFacts(advisor.Input{GC: c.summarize(seed)}), listRuntimeRules())
				text := fmt.Sprintf("%v add%v", advice.Findings, advice.Patch.Add)
				text = strings.ReplaceAll(text, "\n", " ")
				if got := strings.Join(listWarningRuleIDs(advice), " "); got != c.ruleIDs || !regexp.MustCompile(c.pattern).MatchString(text) {
					t.Errorf("seed %d: got [%s], want [%s] matching %q: %s", seed, got, c.ruleIDs, c.pattern, text)
				}
			}
		})
	}
}

// JVET_END_SPIRAL terminates a running JVM on any finding of gc-death-spiral.
func TestPastThrashingInRunningJVM(t *testing.T) {
	gc := simulation{hours: 10, liveMB: newStepCurve(600, 2100, 4, 5), loadMBPerS: newStepCurve(20, 2000, 4, 5)}.summarize(1)
	facts := advisor.NewFacts(advisor.Input{GC: gc, Run: &advisor.Run{Elapsed: 10 * units.Hour}})
	if got := strings.Join(listWarningRuleIDs(advisor.Advise(facts, listRuntimeRules())), " "); got != "heap-too-small" {
		t.Errorf("got [%s], want [heap-too-small]", got)
	}
}
