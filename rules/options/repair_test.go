package options_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jvet/advisor"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/rules"
	"jvet/testdata/jdks"
)

func TestRepairResults(t *testing.T) {
	assertRepairs(t, []repairCase{
		{"17", "-Xmx1g -Xloggc:gc.log -verbose:gc -XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:+PrintTenuringDistribution " +
			"-XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=10 -XX:GCLogFileSize=100M",
			"-Xmx1g -Xlog:gc*,gc+age=trace:file=gc.log:time,uptime,level,tags:filecount=10,filesize=100M"},
		{"17", "-Xloggc:gc.log -XX:+PrintGCTimeStamps", "-Xlog:gc:file=gc.log:uptime,level,tags:filecount=0"},
		{"17", "-Xloggc:gc.log", "-Xlog:gc:file=gc.log:uptime,level,tags"},
		{"17", "-Xloggc:a:b.log -XX:+PrintGCDetails -XX:-PrintGCDetails", `-Xlog:gc:file="a:b.log":uptime,level,tags`},
		{"17", "-XX:+PrintGCDetails -XX:+PrintGCDateStamps", "-Xlog:gc*:stdout:time,uptime,level,tags"},
		{"8", "-Xlog:gc*:file=gc.log:time:filecount=0", "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:gc.log"},
		{"21", "-Xlog:gc*,file=gc.log,filecount=5", "-Xlog:gc*:file=gc.log::filecount=5"},
		{"21", "-Xlog:gc*,safepoint,file=gc.log:time,tags", "-Xlog:gc*,safepoint:file=gc.log:time,tags"},
		{"21", "-Xlog:gc*,biasedlocking:gc.log:filecount=5:filesize=10MB", "-Xlog:gc*:gc.log::filecount=5,filesize=10m"},

		{"11", "-Xmx2g -Xmn1g -XX:SurvivorRatio=8 -XX:+UseParNewGC -XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=70", "-Xmx2g -XX:+UseG1GC"},
		{"21", "-XX:+UseConcMarkSweepGC -XX:NewRatio=2 -XX:+CMSParallelRemarkEnabled", "-XX:+UseG1GC"},
		{"21", "-XX:+UseConcMarkSweepGC -XX:+UseParallelGC -Xmn1g", "-XX:+UseParallelGC -Xmn1g"},
		{"21", "-XX:+UseParallelOldGC -Xmn1g", "-Xmn1g -XX:+UseParallelGC"},
		{"21", "-XX:+UseSerialGC -XX:+UseG1GC", "-XX:+UseG1GC"},
		{"17 oracle", "-XX:+UseShenandoahGC", "-XX:+UseZGC"},
		{"8", "-XX:+UseZGC", "-XX:+UseG1GC"},
		{"21", "-XX:PermSize=64m -XX:MaxPermSize=128m", ""},
		{"25", "-XX:MaxRAMFraction=2 -XX:InitialRAMFraction=8", "-XX:MaxRAMPercentage=50.0 -XX:InitialRAMPercentage=12.5"},
		{"25", "-XX:MaxRAMPercentage=75 -XX:MaxRAMFraction=2", "-XX:MaxRAMPercentage=75"},
		{"27", "-XX:MaxRAM=1g", "-Xmx256m"},
		{"9 1g", "-XX:MaxRAMPercentage=75.0", "-Xmx768m"},
		{"21", "-XX:+TraceClassLoading -XX:-TraceClassUnloading", "-Xlog:class+load"},
		{"21", "--add-modules java.xml.bind,java.sql", "--add-modules=java.sql"},
		{"21", "-XX:G1NewSizePercent=20 -XX:G1MaxNewSizePercent=50", "-XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=20 -XX:G1MaxNewSizePercent=50"},
		{"21", "-Xms2g -Xmx1g", "-Xmx1g -Xms1g"},
		{"21", "-XX:MaxHeapFreeRatio=30", "-XX:MinHeapFreeRatio=15 -XX:MaxHeapFreeRatio=30"},
		{"8", "-XX:MaxTenuringThreshold=31", "-XX:MaxTenuringThreshold=15"},
		{"11", "-XX:+UseG1GC -XX:OldPLABSize=16", "-XX:+UseG1GC"},
		{"8", "-Xss128k", "-Xss256k"},
		{"21", "-Xss8g", "-Xss1g"},
		{"21", "-XX:+UseParallelGC -Xms256m -Xmx2g -Xmn1g", "-XX:+UseParallelGC -Xms256m -Xmx2g -XX:MaxNewSize=1g"},
		{"25", "-XX:CompressedClassSpaceSize=50m", "-XX:CompressedClassSpaceSize=64m"},
		{"21", "-XX:+UseCountedLoopSafepoints", "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1"},

		{"21", "-Xmx8GB -Xms1.5g -Xss=1M", "-Xmx8g -Xms1536m -Xss1m"},
		{"21", "-xms30m-xmx60m", "-Xms30m -Xmx60m"},
		{"21", "-Xmx 512m", "-Xmx512m"},
		{"21", "Xmx512Mi XX:+UseG1GC", "-Xmx512m -XX:+UseG1GC"},
		{"17", "-xx:+useconcmarksweepgc -Xmn64m", "-XX:+UseG1GC"},
		{"21", "-XX:UseG1GC=true -XX:+MaxGCPauseMillis=0.2s -XX:MaxRAMPercentage=75%", "-XX:+UseG1GC -XX:MaxGCPauseMillis=200 -XX:MaxRAMPercentage=75.0"},
		{"21", "-XX:+HeapDumpOnOutOfMemoryErorr", "-XX:+HeapDumpOnOutOfMemoryError"},
		{"21", "'-Xmx1g -Dname=my app -XX:OnError=kill -9 %p' ''", "-Xmx1g -Dname=my app -XX:OnError=kill -9 %p"},
		{"21", "-Xmx=1g -Xmx2g", "-Xmx2g"},
		{"21", "-Xmx4 -Xms512 -Xss1", "-Xmx4g -Xms512m -Xss1m"},
		{"21", "-XX:+HeapDumpOnOutOfMemory '-XX:OnErorr=kill %p'", "-XX:+HeapDumpOnOutOfMemoryError -XX:OnError=kill %p"},
		{"21", "'-Xmx 1 g -XX: +UseG1GC -D a=b -Dc d'", "-Xmx1g -XX:+UseG1GC -Da=b -Dc d"},
		{"27", "-XX:FlightRecorderOptions:samplethreads=true,redact-key=+a", "-XX:FlightRecorderOptions:redact-key=+a"},
		{"21", "'-Xlog:gc -Xmx1GB'", "-Xlog:gc -Xmx1g"},
		{"21", "-Xshareclasses -XX:JbrShrinkingGcMaxHeapFreeRatio=40", ""},
		{"21", "-XX:StartFlightRecording=filename=a.jfr,compress=true", "-XX:StartFlightRecording=filename=a.jfr"},
		{"21", "-XX:FlightRecorderOptions=defaultrecording=true,stackdepth=128,dumponexit=true,dumponexitpath=a.jfr",
			"-XX:FlightRecorderOptions=stackdepth=128 -XX:StartFlightRecording=dumponexit=true,filename=a.jfr"},

		{"21", "-Xmx2 g -Xss 1m - XX:+UseG1GC -XX:ErrorFile err.log", "-Xmx2g -Xss1m -XX:+UseG1GC -XX:ErrorFile=err.log"},
		{"25", "--illegal-access permit --sun-misc-unsafe-memory-access allow", "--sun-misc-unsafe-memory-access=allow"},
		{"21", "JAVA_TOOL_OPTIONS='-Xmx 1g'", "-Xmx1g"},
		{"21", "-J-Xmx2g -XX:Xms1g --enable-preview=true --add-module=java.sql", "-Xmx2g -Xms1g --enable-preview --add-modules=java.sql"},
		{"21", "-XX:+UseG1 -XX:MaxRAMPercent=75 -XX:MaxMetaspace=1g -XX:+ExitOnOOM",
			"-XX:+UseG1GC -XX:MaxRAMPercentage=75 -XX:MaxMetaspaceSize=1g -XX:+ExitOnOutOfMemoryError"},
		{"21", "-XX:MaxJavaStackTraceDepth=-1 -XX:NativeMemoryTracking=on", "-XX:MaxJavaStackTraceDepth=0 -XX:NativeMemoryTracking=summary"},
		{"21", "-XX:+UseShenandoahGC -XX:ShenandoahGCMode=iu", "-XX:+UseShenandoahGC -XX:+UnlockExperimentalVMOptions -XX:ShenandoahGCMode=iu"},
		{"21", "-Xverify:all -Xfuture", "-Xverify:all"},
		{"21", "-XX:+StartFlightRecording", "-XX:StartFlightRecording"},
		{"21", "-XX:StartFlightRecording=duration=60,maxage=5min,disk=yes,maxsize=250MiB", "-XX:StartFlightRecording=duration=60s,maxage=5m,disk=true,maxsize=250m"},

		{"21", "--add-opens=java.base/java.lang=ALL-UNNAMED,java.base/java.io=ALL-UNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED"},
		{"21", "--add-opens=java.base.java.lang=ALL-UNNAMED --add-opens=java.base/java/io", "--add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED"},
		{"21", "--add-opens=java.base/java.awt=ALL-UNNAMED", "--add-opens=java.desktop/java.awt=ALL-UNNAMED"},
		{"21", "'--add-opens=java.base/java.lang.*=ALL-UNNAMED'", "--add-opens=java.base/java.lang=ALL-UNNAMED"},
		{"21", "--add-opens=java.base/java.util.concurent=ALL-UNNAMED", "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED"},
		{"21", "--add-opens=java.base/jdk.internal.util.jar=ALL-UNNAMED", ""},
		{"21", "--add-modules=jdk.incubator.vector,java.xml.bind", "--add-modules=jdk.incubator.vector"},

		{"25", "-XX:CompileCommand=exclude,a.b.C.m -XX:CompileCommand=exlude,a/b/D::m", "-XX:CompileCommand=exclude,a.b.C::m -XX:CompileCommand=exclude,a.b.D::m"},
		{"25", "'-XX:CompileCommand=exclude,a.b.*' -XX:CompileOnly=a/b/C,a.b.D.m", "-XX:CompileCommand=exclude,a.b.*::* -XX:CompileOnly=a.b.C::*,a.b.D::m"},
		{"25", "-XX:CompileCommand=PrintInlining,a.C::m", "-XX:+UnlockDiagnosticVMOptions -XX:CompileCommand=PrintInlining,a.C::m"},
		{"25", "-XX:CompileCommand=noinline,a.C::m -XX:CompileCommand=exclude,a/C.m,a/C.n", "-XX:CompileCommand=noinline,a.C::m"},

		// Repair does not tune, and some changes require a manual decision.
		{"21 512m", "-Xmx1g -XX:MaxGCPauseMillis=200m", "-Xmx1g -XX:MaxGCPauseMillis=200m"},
		{"21", "--spring.profiles.active=prod --debug=true -dkey=value", "--spring.profiles.active=prod --debug=true -Dkey=value"},
		{"17", "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC", "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC"},
		{"21", "-XX:HeapDumpOnOutOfMemoryError=dumps -XX:+DieOnOOM", "-XX:HeapDumpOnOutOfMemoryError=dumps -XX:+DieOnOOM"},
		{"21", "--add-modules=jdk.incubator.vector", "--add-modules=jdk.incubator.vector"},
		{"21", "--add-modules=javafx.controls", "--add-modules=javafx.controls"},
		{"21", "-Xrunjdwp:transport=dt_socket,server=yes", "-Xrunjdwp:transport=dt_socket,server=yes"},
		{"8", "-XX:CompileCommand=exclude,a.b.C.m", "-XX:CompileCommand=exclude,a.b.C.m"},
		{"25", "-Djava.security.manager -XX:+AggressiveOpts", "-Djava.security.manager"},
		{"25", "'-Xmx1g -Djava.security.manager'", "-Xmx1g -Djava.security.manager"},
		{"21", "-XX:+DisableAttachForEveryone -Xmxlots -javaagent:missing.jar", "-XX:+DisableAttachForEveryone -Xmxlots -javaagent:missing.jar"},
	})
}

func TestRepairOfExtensionDirectories(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("empty", 0o700), os.Mkdir("lib", 0o700), os.WriteFile("lib/app.jar", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		directory       string
		isLocal, isKept bool
	}{{"empty", true, false}, {"lib", true, true}, {"empty", false, true}, {"/opt/java/jre/lib/ext", false, false}} {
		facts := newFacts(t, "17", "-Djava.ext.dirs="+c.directory)
		if !c.isLocal {
			facts.Target.Host = nil
		}
		assertEqual(t, fmt.Sprint(c), advisor.Repair(facts, rules.All()).Patch.IsZero(), c.isKept)
	}
}

func TestRepairSkipsScannedOptionWithDetachedValue(t *testing.T) {
	target := hotspot.Target{Release: flagdb.NewestUpdate(21), VM: flagdb.HotSpot}
	for _, arguments := range [][]string{{"--illegal-access"}, {"-XX:HeapDumpPath"}, {"-Xmx", "512m"}, {"--illegal-access", "permit", "Main"}} {
		facts := advisor.NewFacts(advisor.Input{Target: target, CommandLine: cmdline.ParseTokens(target.Release, jvm.NewOptions(arguments...))})
		assertEqual(t, fmt.Sprint(arguments), advisor.Repair(facts, rules.All()).Patch, jvm.Patch{})
	}
}

func TestRepairReplacements(t *testing.T) {
	facts := newFacts(t, "21", "-XX:+PrintGCDetails -xx:+useconcmarksweepgc -Xmx1g -Xloggc:gc.log -Xmn64m")
	var got []string
	for _, r := range advisor.Repair(facts, rules.All()).Replacements {
		got = append(got, r.Option.Text+" > "+strings.Join(r.NewOptions, " "))
	}
	assertEqual(t, "replacements", got, []string{
		"-XX:+PrintGCDetails > ", "-xx:+useconcmarksweepgc > -XX:+UseG1GC", "-Xloggc:gc.log > -Xlog:gc*:file=gc.log:uptime,level,tags", "-Xmn64m > ",
	})
}

// TestRepairIdempotence generates command lines from real ones and from the database, and adds typos to some options.
func TestRepairIdempotence(t *testing.T) {
	t.Chdir(t.TempDir())
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	pool := []string{"-Djava.security.manager", "-XX:+UseZGC", "-XX:+UseSerialGC", "-noverify", "-XX:MaxRAM=1g", ""}
	for _, line := range readRealCommandLines(t) {
		pool = append(pool, strings.Fields(strings.ReplaceAll(line, "'", ""))...)
	}
	pool = slices.DeleteFunc(pool, func(o string) bool { return cmdline.RequiresValue(o) || o != "" && o[0] != '-' })
	names := flagdb.FlagNames()
	option := rapid.Custom(func(t *rapid.T) string {
		text := rapid.SampledFrom(pool).Draw(t, "real")
		switch rapid.IntRange(0, 15).Draw(t, "typo") {
		case 1:
			return strings.ToLower(text)
		case 2:
			return strings.Replace(text, "-", "–", 1)
		case 3:
			return text + " " + rapid.SampledFrom(pool).Draw(t, "joined")
		case 4:
			return text + rapid.SampledFrom([]string{"b", "\r", "000", `"`}).Draw(t, "suffix")
		case 5, 6:
			return "-XX:" + rapid.SampledFrom(names).Draw(t, "flag") + rapid.SampledFrom([]string{"", "=0", "=1", "=100", "=8g"}).Draw(t, "value")
		}
		return text
	})
	rapid.Check(t, func(rt *rapid.T) {
		release := rapid.SampledFrom([]string{"8u112", "8", "9", "11", "14", "17", "21", "25", "27"}).Draw(rt, "release")
		variable := cmdline.JoinVariable(rapid.SliceOfN(option, 0, 2).Draw(rt, "variable"))
		options := rapid.SliceOfN(option, 1, 12).Draw(rt, "options")
		before := newFacts(t, release, cmdline.ShellQuote(append([]string{"JAVA_TOOL_OPTIONS=" + variable}, options...)))
		after := applyRepair(before)
		if secondRepair := advisor.Repair(after, rules.All()); !secondRepair.Patch.IsZero() {
			rt.Fatalf("%q is repaired again: %q", after.CommandLine.Args, secondRepair.Patch)
		}
		if before.Outcome.Verdict == flagdb.Starts && !slices.Equal(before.CommandLine.Options, after.CommandLine.Options) {
			rt.Fatalf("a valid command line became %q", after.CommandLine.Args)
		}
		if before.Outcome.Verdict != flagdb.Fails && after.Outcome.Verdict == flagdb.Fails {
			rt.Fatalf("a line that started became %q: %v", after.CommandLine.Args, after.Outcome.Diagnostics)
		}
		isSecurityManager := func(o jvm.Option) bool { return o.Text == "-Djava.security.manager" }
		if slices.ContainsFunc(before.CommandLine.Options, isSecurityManager) && !slices.ContainsFunc(after.CommandLine.Options, isSecurityManager) {
			rt.Fatalf("%q lost the security manager", after.CommandLine.Args)
		}
	})
}

func TestRepairedCommandLinesOnRealJVMs(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("lib", 0o700); err != nil {
		t.Fatal(err)
	}
	classes := jdks.CompileClasses(t)
	jdks.ForEachMajor(t, func(t *testing.T, major int, java string) {
		for _, line := range readRealCommandLines(t) {
			facts := newFacts(t, flagdb.Release{Major: major}.String(), line+" -cp "+classes+" Noop Main")
			if facts.Outcome.Verdict == flagdb.Starts || facts.Outcome.Ergonomics.InitialHeap > 2*units.GB { // more than a small machine can commit
				continue
			}
			args := applyRepair(facts).CommandLine.Args
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, java, args...)
			var stderr strings.Builder
			cmd.Env, cmd.Stderr = []string{}, &stderr
			if stdout, err := cmd.Output(); err != nil || stderr.Len() > 0 || strings.Contains(string(stdout), "[warning") {
				t.Errorf("%s\n%v: %.300s%.300s", cmdline.ShellQuote(args), err, stderr.String(), stdout)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	longest := slices.MaxFunc(readRealCommandLines(b), func(x, y string) int { return len(x) - len(y) })
	for name, line := range map[string]string{"valid": "-Xmx1g -XX:+UseG1GC -XX:MaxGCPauseMillis=100 -Da=b", "jdk8": longest, "misspelled": "-XX:+UseG1Gc -XX:MaxMetaspceSize=1g"} {
		facts := newFacts(b, "25", line)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				advisor.Advise(advisor.NewFacts(facts.Input), rules.All())
			}
		})
	}
}
