package hotspot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// formatDiagnostics formats each diagnostic as "verdict kind option [replacements]".
func formatDiagnostics(outcome hotspot.Outcome) string {
	var diagnostics []string
	for _, f := range outcome.Diagnostics {
		diagnostics = append(diagnostics, strings.TrimSuffix(fmt.Sprint(f.Verdict, " ", f.Kind, " ", f.Option.Text, " ", f.Replacements), " []"))
	}
	return strings.Join(diagnostics, "; ")
}

func TestDiagnostics(t *testing.T) {
	for _, c := range []struct{ version, line, want string }{
		{"17", "-XX:+UseConcMarkSweepGC -XX:+PrintGCDetails -XX:+ZGenerational -XX:+UseG1Gc",
			"fail removed -XX:+UseConcMarkSweepGC; warn deprecated -XX:+PrintGCDetails; fail too-new -XX:+ZGenerational; fail unrecognized -XX:+UseG1Gc"},
		{"8", "-XX:MaxRAMPercentage=50", "fail bad-value -XX:MaxRAMPercentage=50 [-XX:MaxRAMPercentage=50.0]"},
		{"8u181", "-XX:MaxRAMPercentage=50.0", "fail too-new -XX:MaxRAMPercentage=50.0"},
		{"8u66", "-XX:+ExitOnOutOfMemoryError -XX:+UseStringDeduplication", "fail too-new -XX:+ExitOnOutOfMemoryError"},
		{"8u191", "-XX:MaxRAMPercentage=50.0", ""},
		{"8", "-XX:MaxPermSize=1g --add-opens=a/b=c", "warn obsolete -XX:MaxPermSize=1g; fail too-new --add-opens=a/b=c"},
		{"21", "-Xmx8GB -Xss1.5m", "fail bad-value -Xmx8GB [-Xmx8g]; fail bad-value -Xss1.5m [-Xss1536k]"},
		{"21", "-XX:UseG1GC=true -XX:+MaxGCPauseMillis=200 -XX:MaxGCPauseMillis=200ms", "fail bad-syntax -XX:UseG1GC=true [-XX:+UseG1GC]; " +
			"fail bad-syntax -XX:+MaxGCPauseMillis=200 [-XX:MaxGCPauseMillis=200]; fail bad-value -XX:MaxGCPauseMillis=200ms [-XX:MaxGCPauseMillis=200]"},
		{"21", "-XX:G1NewSizePercent=70", "fail locked -XX:G1NewSizePercent=70 [-XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=70]; " +
			"fail constraint -XX:G1NewSizePercent=70"},
		{"21", "-XX:+UseParallelGC -XX:+UseG1GC", "fail two-collector -XX:+UseParallelGC"},
		{"21", "-Xms2g -Xmx1g", "fail constraint -Xms2g"},
		{"11", "-XX:+TraceClassLoading", "warn deprecated -XX:+TraceClassLoading [-Xlog:class+load]"},
		{"27", "-XX:InitiatingHeapOccupancyPercent=35 -noverify", "warn deprecated -XX:InitiatingHeapOccupancyPercent=35 [-XX:G1IHOP=35]; fail removed -noverify"},
		{"17", "-Xlog:gc:gc.log:filecount=5", "fail bad-logging -Xlog:gc:gc.log:filecount=5 [-Xlog:gc:gc.log::filecount=5]"},
		{"17", "--add-modules=java.xml.bind -Djava.ext.dirs=lib", "fail bad-module --add-modules=java.xml.bind; fail bad-property -Djava.ext.dirs=lib"},
		{"17", "--module-path=mods --add-modules=app --add-opens=app/a=b", ""},
		{"14", "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC --add-modules=jdk.scripting.nashorn", ""},
		{"15", "-XX:+TraceClassLoading", "unknown unjudged -XX:+TraceClassLoading"},
		{"11", "-XX:+UseShenandoahGC", "unknown unjudged -XX:+UseShenandoahGC"},
		{"21", `-XstartOnFirstThread -XX:UseSVE=0 --add-opens=java.desktop/com.apple.eawt=ALL-UNNAMED -Xlog:gc:file=C:\gc.log`, ""},
		{"17", "-XX:StartFlightRecording=duration=60 -XX:FlightRecorderOptions=defaultrecording=true",
			"fail bad-value -XX:StartFlightRecording=duration=60 [-XX:StartFlightRecording=duration=60s]; fail bad-value -XX:FlightRecorderOptions=defaultrecording=true"},
		{"7", "-XX:NewRatio=-1 -XX:+UseSerialGC", "fail bad-value -XX:NewRatio=-1"},
		{"21", "-XX:FlightRecorderOptions=unknown=1 -XX:FlightRecorderOptions=stackdepth=64", ""},
		{"99", "-XX:+UseConcMarkSweepGC -Xmx1g", "unknown unjudged -XX:+UseConcMarkSweepGC"},
	} {
		if got := formatDiagnostics(evaluateLine(newTarget(t, c.version, recordingHost), c.line)); got != c.want {
			t.Errorf("JDK %s, %s:\n got %s\nwant %s", c.version, c.line, got, c.want)
		}
	}
}

func TestVendors(t *testing.T) {
	for _, c := range []struct{ version, vendor, want string }{
		{"21", "Oracle Corporation", "fail not-in-build -XX:+UseShenandoahGC"},
		{"21", "Eclipse Adoptium", ""},
		{"11", "Red Hat, Inc.", ""},
		{"11", "Oracle Corporation", "fail not-in-build -XX:+UseShenandoahGC"},
	} {
		target := newTarget(t, c.version, recordingHost)
		target.Vendor = c.vendor
		if got := formatDiagnostics(evaluateLine(target, "-XX:+UseShenandoahGC")); got != c.want {
			t.Errorf("%s of %s: got %q, want %q", c.version, c.vendor, got, c.want)
		}
	}
}

func TestUnmodeledJVMParsesValuesOnly(t *testing.T) {
	for _, build := range []flagdb.Build{{}, {VM: flagdb.HotSpot}, {Release: flagdb.Release{Major: 6}, VM: flagdb.HotSpot}, {Release: flagdb.Release{Major: 17}, VM: flagdb.OpenJ9VM}} {
		outcome := evaluateLine(hotspot.Target{Build: build, Machine: recordingHost}, "-Xgcpolicy:gencon -XX:+Nonsense -Xmx1g -XX:MaxPermSize=64m")
		if outcome.Verdict != flagdb.Unknown || len(outcome.Diagnostics) > 0 || outcome.Ergonomics.MaxHeap != units.GB || outcome.Setting("MaxPermSize").Bytes() != 64*units.MB {
			t.Errorf("%+v: %+v", build, outcome)
		}
	}
}

func TestInstalledFlagListOverridesDatabase(t *testing.T) {
	target := newTarget(t, "99", recordingHost)
	target.Installed = flagdb.NewFlagList([]flagdb.Flag{{Name: "Novel", Status: flagdb.Accepted, Type: "uint", Min: "1", Max: "9"}}, "java.base", "javafx.base")
	for line, want := range map[string]flagdb.Verdict{
		"-XX:Novel=5": flagdb.Starts, "-XX:Novel=10": flagdb.Fails, "-XX:+UseTLAB": flagdb.Fails, "--novel": flagdb.Unknown,
		"--add-modules=javafx.base": flagdb.Starts, "--add-modules=java.sql": flagdb.Fails,
	} {
		if got := evaluateLine(target, line); got.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", line, got.Verdict, formatDiagnostics(got), want)
		}
	}
}

func TestSettingSetBy(t *testing.T) {
	heap := evaluateLine(newTarget(t, "21", recordingHost), "-Xmx1g -XX:MaxHeapSize=2g -mx3g").Setting("MaxHeapSize")
	if heap.Bytes() != 3*units.GB || len(heap.SetBy) != 3 || heap.SetBy[2].Text != "-mx3g" {
		t.Errorf("got %+v", heap)
	}
	for text, want := range map[string][]string{"-Xmn1g": {"NewSize", "MaxNewSize"}, "-XX:-UseTLAB": {"UseTLAB"}, "-Da=b": nil} {
		if got := (jvm.Option{Text: text}).Flags(); !slices.Equal(got, want) {
			t.Errorf("%s sets %v, want %v", text, got, want)
		}
	}
}

func TestFlagHistory(t *testing.T) {
	for name, want := range map[string]string{
		"UseConcMarkSweepGC": "7-8 accepted, 9-13 deprecated, 14-14 obsolete, 15-27 absent",
		"MaxRAMPercentage":   "7-8u190 absent, 8u191-8 accepted, 9-9 absent, 10-27 accepted",
		"PrintGCDetails":     "7-8 accepted, 9-27 deprecated",
		"NoSuchFlag":         "",
	} {
		var entries []hotspot.HistoryEntry
		for _, entry := range hotspot.FlagHistory(name) {
			if last := len(entries) - 1; last >= 0 && entries[last].Status == entry.Status {
				entries[last].To = entry.To
			} else {
				entries = append(entries, entry)
			}
		}
		var got []string
		for _, entry := range entries {
			got = append(got, fmt.Sprintf("%s-%s %s", entry.From, entry.To, entry.Status))
		}
		if want = strings.ReplaceAll(want, "27", fmt.Sprint(flagdb.Newest().Major)); strings.Join(got, ", ") != want {
			t.Errorf("%s: got %s, want %s", name, strings.Join(got, ", "), want)
		}
	}
}

func TestSuggestFlags(t *testing.T) {
	for typo, want := range map[string]string{"useg1gc": "UseG1GC", "MaxMetaSpaceSiz": "MaxMetaspaceSize", "HeapDumpOnOutOfMemory": "HeapDumpOnOutOfMemoryError"} {
		if got := flagdb.SuggestFlags(typo); len(got) == 0 || got[0] != want {
			t.Errorf("%s: got %v, want %s first", typo, got, want)
		}
	}
	if got := flagdb.SuggestFlags("Xylophone"); len(got) > 0 {
		t.Errorf("got %v for a word like no flag", got)
	}
}

// FuzzEvaluate checks that the verdict of any command line matches one of its diagnostics, and that no diagnostic
// contains a secret.
func FuzzEvaluate(f *testing.F) {
	f.Add(8, "-Xmx16777215t -XX:+UseG1GC -XX:G1HeapRegionSize=18446744073709551615 -XX:NewRatio=18446744073709551615")
	f.Add(17, `-Xlog:gc+*=:file="a:#:: -XX: -X - --add-opens=/= -XX:MaxRAM=0`)
	f.Add(25, "-XX:+UseConcMarkSweepGC -XX:ActiveProcessorCount=2147483647 -XX:ObjectAlignmentInBytes=0")
	f.Fuzz(func(t *testing.T, major int, line string) {
		const secret = "hunter2"
		if strings.Contains(line, secret) {
			t.Skip()
		}
		target := hotspot.Target{Release: flagdb.NewestUpdate(7 + (major%21+21)%21), VM: flagdb.HotSpot, Machine: recordingHost}
		outcome := evaluateLine(target, line+" -Djava.ext.dirs="+secret+" -javaagent:="+secret+" -XX:+OnError="+secret)
		if !slices.ContainsFunc(outcome.Diagnostics, func(f hotspot.Diagnostic) bool { return f.Verdict == outcome.Verdict }) {
			t.Errorf("verdict %s with diagnostics %s", outcome.Verdict, formatDiagnostics(outcome))
		}
		for _, diagnostic := range outcome.Diagnostics {
			if diagnostic.Detail == "" || strings.Contains(diagnostic.Detail, secret) {
				t.Errorf("bad detail %q", diagnostic.Detail)
			}
		}
	})
}
