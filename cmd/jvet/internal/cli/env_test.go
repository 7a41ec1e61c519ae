package cli

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"jvet/advisor/report"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

func TestEnvErgonomicsInCgroups(t *testing.T) {
	jdks.ForEachMajor(t, func(t *testing.T, _ int, java string) {
		for memory, cpus := range map[units.Bytes]float64{200 * units.MB: 0.9, 1791 * units.MB: 2, 2 * units.GB: 1.5} {
			output := func(argv ...string) []byte {
				out, err := jdks.NewLimitedCommand(t, memory, cpus, argv...).Output()
				if err != nil {
					t.Fatal(err)
				}
				return out
			}
			var env report.Report
			if err := json.Unmarshal(output(jdks.BuildJvet(t), "env", "--java", java, "--format", "json"), &env); err != nil {
				t.Fatal(err)
			}
			if env.Machine.MemoryLimit != memory || env.Machine.CPUQuota != cpus {
				t.Errorf("in %s and %v CPUs jvet detected %+v", memory, cpus, env.Machine)
			}
			flags := output(java, "-XX:+PrintFlagsFinal", "-version")
			chosen := env.Ergonomics
			for name, value := range map[string]string{"MaxHeapSize": fmt.Sprint(int64(chosen.MaxHeap)), "UseG1GC": fmt.Sprint(chosen.Collector == jvm.G1), "UseParallelGC": fmt.Sprint(chosen.Collector == jvm.Parallel)} {
				if !regexp.MustCompile(" " + name + " +:?= " + value + " ").Match(flags) {
					t.Errorf("in %s and %v CPUs the JVM's %s is not %s", memory, cpus, name, value)
				}
			}
		}
	})
}
