package hotspot_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// recordingHost is the machine on which testdata was recorded.
var recordingHost = jvm.Machine{HostMemory: 24102 * units.MB, HostCPUs: 2}

func newTarget(t *testing.T, version string, machine jvm.Machine) hotspot.Target {
	t.Helper()
	release, err := flagdb.ParseRelease(version)
	if err != nil {
		t.Fatal(err)
	}
	return hotspot.Target{Release: release, VM: flagdb.HotSpot, Machine: machine}
}

func evaluateLine(target hotspot.Target, line string) hotspot.Outcome {
	return hotspot.Evaluate(target, jvm.NewOptions(strings.Fields(line)...))
}

// TestRecordedErgonomics replays what real JVMs chose under cgroup limits.
func TestRecordedErgonomics(t *testing.T) {
	text, err := os.ReadFile("testdata/ergonomics.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		row := strings.Split(line, "\t")
		machine := recordingHost
		machine.Cgroup = 1
		machine.MemoryLimit, _ = units.ParseBytes(row[1] + "m") // "none" is no limit
		machine.CPUQuota, _ = strconv.ParseFloat(row[2], 64)
		machine.CPUShares, _ = strconv.Atoi(row[3])
		outcome := evaluateLine(newTarget(t, strings.Replace(row[0], "11u1", "11.0.1", 1), machine), "")
		e := outcome.Ergonomics
		got := fmt.Sprint(e.Collector, " ", int64(e.MaxHeap/units.MB), e.CPUs, e.GCThreads, outcome.Setting("ConcGCThreads").Int())
		if want := strings.Join(row[4:], " "); got != want {
			t.Errorf("%v: got %s, the JVM chose %s", row[:4], got, want)
		}
	}
}

// readFinalFlags runs java with options and returns the values that -XX:+PrintFlagsFinal lists, by flag name.
func readFinalFlags(t *testing.T, java string, options ...string) map[string]string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	listing, err := exec.CommandContext(ctx, java, append(options, "-XX:+PrintFlagsFinal", "-version")...).Output()
	if err != nil {
		t.Fatal(options, err)
	}
	values := map[string]string{}
	for row := range strings.Lines(string(listing)) {
		if fields := strings.Fields(row); len(fields) > 3 {
			values[fields[1]] = fields[3]
		}
	}
	return values
}

// TestSettingsMatchPrintFlagsFinal compares effective values with PrintFlagsFinal.
func TestSettingsMatchPrintFlagsFinal(t *testing.T) {
	const always = "MaxHeapSize InitialHeapSize ParallelGCThreads UseCompressedOops ReservedCodeCacheSize UseG1GC UseParallelGC "
	cases := map[string]string{
		"-XX:MaxRAM=1g -XX:ActiveProcessorCount=1":                        "NewSize MaxNewSize MaxHeapFreeRatio",
		"-XX:MaxRAM=200m -XX:+UseParallelGC -XX:ActiveProcessorCount=20":  "NewSize MaxNewSize MinHeapFreeRatio",
		"-XX:MaxRAM=3g -XX:MaxRAMPercentage=62.5 -XX:+UseSerialGC -Xss1m": "NewSize MaxNewSize ThreadStackSize",
		"-Xmx5g -Xms33m -XX:+UseG1GC -XX:ActiveProcessorCount=12":         "G1HeapRegionSize ConcGCThreads MaxGCPauseMillis GCTimeRatio MaxNewSize ParallelRefProcEnabled",
		"-Xmx32736m -Xms64m -XX:+UseG1GC -XX:G1HeapRegionSize=4m":         "G1HeapRegionSize",
		"-Xmx33g -Xms64m -Xmn20m -XX:+UseSerialGC -XX:-TieredCompilation": "NewSize MaxNewSize",
	}
	jdks.ForEachMajor(t, func(t *testing.T, _ int, java string) {
		target := newInstalledTarget(t, java)
		for line, names := range cases {
			final := readFinalFlags(t, java, strings.Fields(line)...)
			outcome := evaluateLine(target, line)
			for name := range strings.FieldsSeq(always + names) {
				if got := outcome.Setting(name).Value; got != final[name] {
					t.Errorf("%s: %s is %s, in the JVM %s", line, name, got, final[name])
				}
			}
		}
	})
}

func TestHeapSizeWithUndetectedLimits(t *testing.T) {
	container := recordingHost
	container.MemoryLimit, container.CPUQuota, container.Cgroup = units.GB, 1, 2
	noRow, inherited := container, container
	noRow.NoMemoryRow = true
	inherited.Cgroup, inherited.InheritedMemory = 1, true
	for _, c := range []struct {
		machine                jvm.Machine
		line, cause            string
		undetecting, detecting string
	}{
		{container, "", "predates", "7 8u144 9", "8u372"},
		{container, "", "cgroup v2", "8u332 10 11.0.15 14", "11.0.16 15 17"},
		{container, "-XX:-UseContainerSupport", "UseContainerSupport", "8 17 25", ""},
		{noRow, "", "/proc/cgroups", "8 11 17 21.0.5 24", "21 25"},
		{inherited, "", "parent", "8u265 11.0.1", "8 11 17 25"},
	} {
		for version := range strings.FieldsSeq(c.undetecting) {
			if e := evaluateLine(newTarget(t, version, c.machine), c.line).Ergonomics; !strings.Contains(e.LimitDetectionError, c.cause) || e.MaxHeap < 5*units.GB {
				t.Errorf("JDK %s should not detect the limit (%s): %+v", version, c.cause, e)
			}
		}
		for version := range strings.FieldsSeq(c.detecting) {
			if e := evaluateLine(newTarget(t, version, c.machine), c.line).Ergonomics; e.LimitDetectionError != "" || e.MaxHeap != 256*units.MB {
				t.Errorf("JDK %s should detect the limit (%s): %+v", version, c.cause, e)
			}
		}
	}
}

func TestErgonomicsOnUnknownMachine(t *testing.T) {
	outcome := evaluateLine(newTarget(t, "17", jvm.Machine{}), "-XX:ConcGCThreads=64 -Xmn8g -javaagent:no/such.jar -Xlog:gc:no/such/gc.log -XX:+UseLargePages")
	if want := (jvm.Ergonomics{Collector: jvm.UnknownCollector}); outcome.Ergonomics != want || outcome.Verdict != flagdb.Starts {
		t.Errorf("got %+v", outcome)
	}
	if heap := outcome.Setting("MaxHeapSize"); heap.Value != "" {
		t.Errorf("the heap is %+v", heap)
	}
	small := evaluateLine(newTarget(t, "17", jvm.Machine{MemoryLimit: units.GB}), "").Ergonomics
	if small.Collector != jvm.Serial || small.MaxHeap != 256*units.MB || small.CPUs != 0 {
		t.Errorf("with only a memory limit: %+v", small)
	}
}
