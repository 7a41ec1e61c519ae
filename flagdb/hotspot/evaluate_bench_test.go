package hotspot

import (
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

func BenchmarkEvaluate(b *testing.B) {
	target := Target{Release: flagdb.NewestUpdate(25), VM: flagdb.HotSpot, Machine: jvm.Machine{HostMemory: 4 * units.GB, HostCPUs: 2}}
	for name, line := range map[string]string{
		"empty": "",
		"good":  "-Xms1g -Xmx1g -XX:+UseG1GC -XX:MaxGCPauseMillis=100 -Xlog:gc*:file=gc.log:time -Da=b --add-opens=java.base/java.lang=ALL-UNNAMED",
		"old":   "-Xmx1g -XX:MaxPermSize=256m -XX:+UseConcMarkSweepGC -XX:+UseParNewGC -XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:gc.log",
	} {
		options := jvm.NewOptions(strings.Fields(line)...)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Evaluate(target, options)
			}
		})
	}
}
