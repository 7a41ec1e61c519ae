package options_test

import (
	"io"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/rules"
)

// decodeFlags returns a -XX option for each three bytes: two select the flag and one a boundary value.
// A fuzzer would never guess the names.
func decodeFlags(names []string, encoded []byte) (options []string) {
	values := []string{"+", "-", "0", "1", "-1", "-2", "2", "7", "100", "101", "0.5", "64k", "3m", "1g", "40g", "16777215t",
		"2147483647", "2147483648", "4294967295", "9223372036854775807", "-9223372036854775808", "18446744073709551615", "1e308", "nan", ""}
	for ; len(encoded) >= 3; encoded = encoded[3:] {
		name, value := names[(int(encoded[0])<<8|int(encoded[1]))%len(names)], values[int(encoded[2])%len(values)]
		if value == "+" || value == "-" {
			options = append(options, "-XX:"+value+name)
		} else {
			options = append(options, "-XX:"+name+"="+value)
		}
	}
	return options
}

// FuzzPreflight evaluates and repairs any options on every release, and one beyond each end of the database.
func FuzzPreflight(f *testing.F) {
	f.Add("-Xmx1GB|'-XX:+useg1gc -Da=b'|-Xlog:gc*:a.log:filecount=5|--add-opens|a|-Xloggc:", []byte{}, uint8(21), uint8(0))
	f.Add(`\ \|-XX:|-Xss|512|-XX:MaxRAMFraction=0|-XX:+IgnoreUnrecognizedVMOptions|Main|-jar|x`, []byte{}, uint8(8), uint8(1))
	f.Add("-XX:NewRatio=-1|-XX:+UseSerialGC", []byte{}, uint8(7), uint8(2))
	f.Add("-XX:+UnlockDiagnosticVMOptions|-XX:+UnlockExperimentalVMOptions|-XX:+UseParallelGC", []byte("\x01\x02\x04\x03\x04\x13"), uint8(11), uint8(3))
	f.Add("-XX:+UseConcMarkSweepGC|-Xmn1g|-XX:+PrintGCDetails|-Xloggc:a.log|-XX:NumberOfGCLogFiles=3|-XX:MaxRAM=1g", []byte("\x02\x02\x02"), uint8(27), uint8(5))
	f.Add("-XX:FlightRecorderOptions:redact-key=+a;@b,defaultrecording=true|-XX:StartFlightRecording=duration=60,maxsize=1MiB", []byte{}, uint8(27), uint8(0))
	f.Add("-XX:CompileCommand=option,a.B.c(I)V,intx,MaxNodeLimit,1|-XX:CompileOnly=a/B,c.D.e|-agentlib:jdwp=transport=dt_socket,server=y", []byte{}, uint8(25), uint8(4))
	f.Add("--add-opens=java.base/java.lang.*=ALL-UNAMED,a/b=c|--add-modules=java.xml.bind,ALL_SYSTEM|-Xlog:gc+age=trace,file=a:time", []byte{}, uint8(17), uint8(6))
	names := flagdb.FlagNames()
	f.Fuzz(func(t *testing.T, arguments string, encodedFlags []byte, major, variant uint8) {
		target := hotspot.Target{Release: flagdb.NewestUpdate(int(major % 30)), VM: flagdb.HotSpot}
		if variant&1 != 0 {
			target.Machine = jvm.Machine{HostMemory: 24 * units.GB, HostCPUs: 4, MemoryLimit: units.Bytes(variant>>3) * 100 * units.MB, Cgroup: 2}
		}
		if variant&2 != 0 {
			target.Release.Update = 0
		}
		options := jvm.NewOptions(append(decodeFlags(names, encodedFlags), strings.Split(arguments, "|")...)...)
		if variant&4 != 0 {
			options[0].Origin.Source = jvm.ToolOptions
		}
		facts := advisor.NewFacts(advisor.Input{Target: target, CommandLine: cmdline.ParseTokens(target.Release, options)})
		facts.PreviousRelease = flagdb.NewestUpdate(8)
		if e := facts.Outcome.Ergonomics; min(e.MaxHeap, e.InitialHeap, e.Memory) < 0 || min(e.CPUs, e.GCThreads) < 0 {
			t.Errorf("negative ergonomics: %+v", e)
		}
		repair := advisor.Repair(facts, rules.All())
		if err := report.New(facts, repair.Advice).Write(io.Discard, report.JSON); err != nil {
			t.Error(err)
		}
		for _, option := range options {
			if masked := option.String(); !strings.HasPrefix(option.Text, strings.TrimSuffix(masked, jvm.Masked)) {
				t.Errorf("%q is masked as %q", option.Text, masked)
			}
		}
	})
}
