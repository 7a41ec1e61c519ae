package options_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jvet/advisor"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
	"jvet/rules"
)

// unknownName is in no release, and resembles nothing that is.
const unknownName = "Zqxvendor"

// listProtectedOptions returns pairs of an option and the part of it that every repair must keep.
func listProtectedOptions() (options [][2]string) {
	for _, template := range []string{
		"-XX:+%", "-XX:%=1", "-X%", "-X%:a", "--%=a", "-%", "-XX:+CMS%", "-XX:+G1%", "-XX:PS%=1", "-XX:+PrintCMS%", "-XX:+UseJVMCI%", "-XX:+UseAdaptive%",
		"-Xms%", "-Xss%", "-ms%", "-Xshare:%", "-XX:NativeMemoryTracking=%", "-XX:CompilationMode=%", "-XX:CompileCommand=%,a.B::c",
		"-XX:FlightRecorderOptions=%=1", "-XX:FlightRecorderOptions:defaultrecording=true,%=1", "-XX:StartFlightRecording=duration=60,%=1",
		"-Xlog:%", "-Xlog:gc,%*=debug:gc.log", "-Xlog:gc=%", "-Xlog:gc::time,%", "-Xlog:gc:gc.log::filecount=5,%=1", "-Xlog:gc,biasedlocking:stdout::%=1",
		"--add-opens=%/a=ALL-UNNAMED", "--add-exports=java.base/com.%=ALL-UNNAMED", "--add-opens=java.base/java.io=ALL-UNNAMED,%",
		"--add-modules=java.xml.bind,%", "-agentlib:jdwp=transport=dt_socket,%=y",
	} {
		options = append(options, [2]string{strings.ReplaceAll(template, "%", unknownName), unknownName})
	}
	for _, option := range []string{
		"-Djava.security.manager", "-Djava.security.manager=allow", "-XX:+DisableAttachMechanism", "-XX:-EnableDynamicAgentLoading",
		"--illegal-native-access=deny", "--sun-misc-unsafe-memory-access=deny", "--disable-@files", "--limit-modules=java.base",
		"-Xverify:all", "-XX:+BytecodeVerificationRemote", "-XX:+BytecodeVerificationLocal",
	} {
		options = append(options, [2]string{option, option})
	}
	for _, filter := range []string{"redact-key=+*pass*", "redact-key=secret", "redact-argument=+--auth --user *", "redact-argument=+@missing"} {
		for _, start := range []string{"-XX:FlightRecorderOptions:", "-XX:FlightRecorderOptions=samplethreads=true,", "-XX:StartFlightRecording=compress=true,"} {
			options = append(options, [2]string{start + filter, filter})
		}
	}
	return options
}

// isUnsupportedOption reports whether the release does not support this kind of option at all, which justifies
// deleting it.
func isUnsupportedOption(facts *advisor.Facts, option string) bool {
	return slices.ContainsFunc(facts.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		return diagnostic.Option.Text == option && diagnostic.Kind == flagdb.TooNew
	})
}

func TestRepairKeepsProtectedOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	// An installed JDK that is newer than the database, and has the flags of the newest release in it.
	var flags []flagdb.Flag
	for _, name := range flagdb.FlagNames() {
		if flag := (hotspot.Target{Release: flagdb.Newest(), VM: flagdb.HotSpot}).Flag(name); flag.HasEffect() {
			flags = append(flags, flag)
		}
	}
	installed, lines, options := flagdb.NewFlagList(flags, "java.base"), readRealCommandLines(t), listProtectedOptions()
	check := func(fail func(string, ...any), release string, isInstalled bool, line string, protected [2]string) {
		before := newFacts(t, release, line+" "+cmdline.ShellQuote(protected[:1]))
		if isInstalled {
			before.Target.Installed = installed
			before = advisor.NewFacts(advisor.Input{Target: before.Target, CommandLine: before.CommandLine})
		}
		patch := advisor.Repair(before, rules.All()).Patch
		after := strings.Join(before.WithPatch(patch).CommandLine.Args, "\n")
		if !strings.Contains(after, protected[1]) && (protected[1] != unknownName || !isUnsupportedOption(before, protected[0])) {
			fail("JDK %s: the patch %q deletes %s", release, patch, protected[0])
		}
	}
	releases := []string{"7", "8", "9", "11", "14", "17", "21", "25", "26", "27", "99"}
	for _, protected := range options {
		for _, release := range releases {
			check(t.Errorf, release, false, "-XX:+UseConcMarkSweepGC -XX:+PrintGCDateStamps", protected)
		}
		check(t.Errorf, "99", true, "-XX:+UseConcMarkSweepGC -XX:+PrintGCDateStamps", protected)
	}
	rapid.Check(t, func(rt *rapid.T) {
		release := rapid.SampledFrom(releases).Draw(rt, "release")
		check(rt.Fatalf, release, release == "99", rapid.SampledFrom(lines).Draw(rt, "line"), rapid.SampledFrom(options).Draw(rt, "option"))
	})
}

func TestRepairPreservesRedactionOrder(t *testing.T) {
	facts := applyRepair(newFacts(t, "27", "-XX:FlightRecorderOption=stackdepth=64 -XX:FlightRecorderOptions:redact-key=secret"))
	assertEqual(t, "effective parameters", facts.Outcome.Setting("FlightRecorderOptions").Value, "redact-key=secret")
}

func TestRepairKeepsVendorOptionsInFiles(t *testing.T) {
	facts := newFacts(t, "21", "-Xshareclasses -XX:JbrShrinkingGcMaxHeapFreeRatio=40")
	facts.Target.Host = nil
	assertEqual(t, "patch", advisor.Repair(facts, rules.All()).Patch, jvm.Patch{})
}
