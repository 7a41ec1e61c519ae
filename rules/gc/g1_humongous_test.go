package gc

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
	"jvet/testdata/jdks"
)

func addHumongousPauses(f *ruletest.Fixture) {
	f.AddPauses(gclog.Young, gclog.CauseHumongousAllocation, 40000, 0.1)
}

func TestG1HumongousDetection(t *testing.T) {
	r := ruletest.NewTester(t, G1Humongous(), 21, jvm.G1)
	r.AssertBoundary("pause count", 10, 9, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.ClearPauses()
		f.AddPauses(gclog.Young, gclog.CauseHumongousAllocation, x, 500)
	})
	r.AssertBoundary("marking cycles among 2000 other pauses", 850, 840, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.AddPauses(gclog.Young, gclog.CauseHumongousAllocation, 100, 50)
		f.GC.ByKind = append(f.GC.ByKind, stats.Group{Name: string(gclog.Remark), Count: int(x)})
	})
	r.AssertBoundary("pause count with 2000 others", 670, 660, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Young, gclog.CauseHumongousAllocation, x, 5) })
}

func TestG1HumongousRegionSizeFix(t *testing.T) {
	r := ruletest.NewTester(t, G1Humongous(), 21, jvm.G1, addHumongousPauses)
	r.AssertBoundary("surviving objects", 102, 103, "RegionSize=4m", func(f *ruletest.Fixture, x float64) { f.GC.Humongous.MeanAfter = ruletest.MB(x) })
	r.AssertBoundary("surviving objects in a heap that cannot grow", 190, 195, "RegionSize=4m", func(f *ruletest.Fixture, x float64) {
		f.Target.Machine.MemoryLimit, f.GC.Humongous.MeanAfter = ruletest.MB(2400), ruletest.MB(x)
	})
	r.AssertBoundary("heap", 1536, 1528, "RegionSize=16m", func(f *ruletest.Fixture, x float64) {
		f.SetHeap(x)
		f.SetRSS(ruletest.Constant(900))
		f.Target.Machine.MemoryLimit, f.GC.Header.RegionSize = ruletest.MB(1800), ruletest.MB(4)
	})
}

// The JDK prints the region size that it selects; an object is humongous from half of that.
func TestG1HumongousThresholdMatchesJDK(t *testing.T) {
	jdks.ForEachMajor(t, func(t *testing.T, major int, java string) {
		options := []string{"-XX:+UseG1GC", "-Xms3g", "-Xmx3g"}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		output, err := exec.CommandContext(ctx, java, append(options, "-XX:+PrintFlagsFinal", "-version")...).Output()
		match := regexp.MustCompile(`G1HeapRegionSize +:?= (\d+)`).FindSubmatch(output)
		if err != nil || match == nil {
			t.Fatalf("no region size in the output: %v", err)
		}
		regionSize, _ := units.ParseBytes(string(match[1]))
		r := ruletest.NewTester(t, G1Humongous(), major, jvm.G1, addHumongousPauses)
		r.Assert("-Xmx3g", fmt.Sprintf("Objects of %s or more", regionSize/2), func(f *ruletest.Fixture) { f.AddOptions(options...) })
	})
}
