package hotspot_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// lineGenerator generates valid and invalid command lines for one JVM.
type lineGenerator struct {
	*rand.Rand
	target                hotspot.Target
	flags, supportedFlags []string // of any release, and of this one
	tags, sets            []string
	modules, packages     []string
	plainOptions          []string
}

// excludedFlags matches the flags that open a port, run a command, block, write into the JDK or exit early, and those
// whose verdict depends on the processor or the kernel.
const excludedFlags = `ManagementServer|^On\w*Error|PauseAt|ShowMessageBox|StartAttach|DumpSharedSpaces|CRS|JVMCI|Graal|AndExit|PrintFlags|` +
	`^Flags$|VMOptionsFile|FlightRecord|DTrace|PreTouch|AggressiveHeap|` +
	`SHA|AVX|SSE|BMI|RTM|AES|CLMUL|FMA|XMM|Xmm|APX|Intrinsic|Use486|CountLeading|CountTrailing|PopCount|FastStosb|Unaligned|VectorSize|` +
	`LargePage|HugePage|HugeTLB|UseSHM|NUMA`

func newLineGenerator(t *testing.T, target hotspot.Target, seed uint64) *lineGenerator {
	d := &lineGenerator{Rand: rand.New(rand.NewPCG(seed, uint64(target.Release.Major<<16+target.Release.Update))), target: target}
	skip := regexp.MustCompile(excludedFlags)
	for _, name := range flagdb.FlagNames() {
		if !skip.MatchString(name) {
			if d.flags = append(d.flags, name); target.Flag(name).HasEffect() {
				d.supportedFlags = append(d.supportedFlags, name)
			}
		}
	}
	d.tags = findKeys(t, "logging", `tag (.+)`)
	d.sets = findKeys(t, "logging", `set (.+)`)
	d.modules = findKeys(t, "modules", `(j[^/]+)`)
	d.packages = findKeys(t, "modules", `(.+/.+)`)
	// Of the options without a suffix, those that let the program run and print nothing to stderr.
	excludedOptions := regexp.MustCompile(`(?i)help|version|^-[hX?]$|dump|list|dry|validate|show|FlightRec|AggressiveHeap|prof|verbose\b|=$|^-Xlog$|^-Xcomp$`)
	for _, name := range findKeys(t, "options", `([^*]+)`) {
		if !excludedOptions.MatchString(name) {
			d.plainOptions = append(d.plainOptions, name)
		}
	}
	return d
}

// findKeys returns the first group of pattern for each matching key of a database table.
func findKeys(t *testing.T, table, pattern string) []string {
	text, err := os.ReadFile("../data/" + table + ".tsv")
	if err != nil {
		t.Fatal(err)
	}
	var keys []string
	anchored := regexp.MustCompile("^" + pattern + "$")
	for line := range strings.Lines(string(text)) {
		key, _, _ := strings.Cut(line, "\t")
		if match := anchored.FindStringSubmatch(key); match != nil {
			keys = append(keys, match[1])
		}
	}
	return keys
}

func (d *lineGenerator) pickOne(fields ...string) string { return fields[d.IntN(len(fields))] }
func (d *lineGenerator) pickField(fields string) string  { return d.pickOne(strings.Fields(fields)...) }
func (d *lineGenerator) randomBool(percent int) bool     { return d.IntN(100) < percent }

// pickMostlyValid returns a field of valid or, in 8% of the calls, of invalid.
func (d *lineGenerator) pickMostlyValid(valid, invalid string) string {
	if d.randomBool(8) {
		return d.pickField(invalid)
	}
	return d.pickField(valid)
}

// generateLine returns a few random options, in half of the calls after a collector.
func (d *lineGenerator) generateLine() []string {
	var line []string
	if d.randomBool(50) {
		line = d.generateCollector()
	}
	for range 1 + d.IntN(3) {
		kinds := []func() []string{d.generateFlag, d.generateFlag, d.generateFlag, d.generateFlag, d.generateTuning, d.generateTuning, d.generateTuning, d.generateSizes, d.generateSizes, d.generatePlain, d.generateLogging, d.generateModule, d.generateProperty, d.generatePath}
		line = append(line, kinds[d.IntN(len(kinds))]()...)
	}
	if d.randomBool(8) {
		line = append(line, "-XX:+IgnoreUnrecognizedVMOptions")
	}
	if d.randomBool(5) {
		line = append(line, d.generateCollector()...)
	}
	if d.randomBool(10) {
		d.Shuffle(len(line), func(i, j int) { line[i], line[j] = line[j], line[i] })
	}
	return line
}

// prependUnlock adds the flag's unlock option in 92% of the calls.
func (d *lineGenerator) prependUnlock(option string) []string {
	if unlock := d.target.Flag(jvm.Option{Text: option}.FlagName()).Unlock; unlock != "" && d.randomBool(92) {
		return []string{unlock, option}
	}
	return []string{option}
}

func (d *lineGenerator) generateCollector() []string {
	for {
		name := "Use" + d.pickField("Serial Serial Parallel Parallel G1 G1 G1 ConcMarkSweep ConcMarkSweep ParNew ParallelOld Z Shenandoah Epsilon") + "GC"
		if d.target.Flag(name).HasEffect() || d.randomBool(10) {
			return d.prependUnlock("-XX:" + d.pickMostlyValid("+", "-") + name)
		}
	}
}

// generateFlag returns any flag of the database, with a value at or beyond the bounds of its range.
func (d *lineGenerator) generateFlag() []string {
	name := d.pickOne(d.supportedFlags...)
	if d.randomBool(12) {
		name = d.pickOne(d.flags...)
	}
	flag := d.target.Flag(name)
	switch {
	case d.randomBool(4):
		return d.prependUnlock("-XX:" + d.pickOne(name, "+"+name+"=1", name+"=true", "+"+strings.ToLower(name), "+"+name+"s", name+":=1"))
	case flag.Type == "bool" || flag.Type == "" && d.randomBool(50):
		return d.prependUnlock("-XX:" + d.pickField("+ -") + name)
	case strings.HasPrefix(flag.Type, "ccstr"):
		return d.prependUnlock("-XX:" + name + "=" + flag.Default)
	}
	return d.prependUnlock("-XX:" + name + "=" + d.generateNumber(flag))
}

func (d *lineGenerator) generateNumber(flag flagdb.Flag) string {
	values := []string{"0", "1", d.pickField("-1 1.5 10x 0x10 1e2 5% 99999999999999999999")}
	if n, err := strconv.ParseFloat(flag.Default, 64); err == nil && n < 1e12 {
		digits := strings.Count(flag.Default, ".")
		values = append(values, flag.Default, strconv.FormatFloat(n*2, 'f', digits, 64), strconv.FormatFloat(n/2, 'f', digits, 64))
	}
	for step, bound := range []string{flag.Min, flag.Max} {
		if n, ok := new(big.Int).SetString(bound, 10); ok {
			if n.BitLen() < 16 {
				values = append(values, bound)
			}
			values = append(values, n.Add(n, big.NewInt(int64(2*step-1))).String())
		}
	}
	return d.pickOne(values...)
}

// generateTuning returns a commonly used flag with a typical value.
func (d *lineGenerator) generateTuning() []string {
	for {
		choices := strings.Fields(d.pickOne(
			"MaxGCPauseMillis= 0 10 200 500", "GCPauseIntervalMillis= 100 1000", "GCTimeRatio= 0 4 19", "ParallelGCThreads= 0 1 2 8", "ConcGCThreads= 0 1 2 8",
			"NewRatio= 0 1 3", "SurvivorRatio= 0 1 8 32", "MaxTenuringThreshold= 0 1 6 15 16 31", "InitialTenuringThreshold= 1 8 15", "TargetSurvivorRatio= 50 90 101",
			"MinHeapFreeRatio= 5 20 80 100", "MaxHeapFreeRatio= 10 40 90 100", "MaxRAMPercentage= 1.0 50 75.0 101.0", "InitialRAMPercentage= 1.0 2", "MaxRAMFraction= 0 1 2",
			"MaxRAM= 64m 1g", "G1HeapRegionSize= 1m 3m 16m 32m 64m", "G1NewSizePercent= 10 40 70", "G1MaxNewSizePercent= 4 40 80", "G1ReservePercent= 15 60",
			"InitiatingHeapOccupancyPercent= 15 70 101", "CMSInitiatingOccupancyFraction= 70 101", "MetaspaceSize= 128 128m", "MaxMetaspaceSize= 256 64m 512m",
			"PermSize= 64m", "MaxPermSize= 256m", "CompressedClassSpaceSize= 64m 1g 4g", "MaxDirectMemorySize= 0 64m", "ReservedCodeCacheSize= 1m 32m 256m 3g",
			"InitialCodeCacheSize= 4m 64m 300m", "CICompilerCount= 1 2 4", "TieredStopAtLevel= 0 1 4", "ActiveProcessorCount= 1 2 4", "ObjectAlignmentInBytes= 8 12 16",
			"NativeMemoryTracking= off summary on", "ThreadStackSize= 100 256 2048", "StringTableSize= 100 1000003", "NumberOfGCLogFiles= 0 5", "GCLogFileSize= 1k 10m",
			"ShenandoahGCMode= satb iu passive generational", "ShenandoahGCHeuristics= adaptive compact aggressive fast",
			"+ UseStringDeduplication ZGenerational UseCompressedOops UseCompressedClassPointers UseCompactObjectHeaders UseBiasedLocking UseAdaptiveSizePolicy",
			"+ PrintGC PrintGCDetails PrintGCDateStamps UseGCLogFileRotation TieredCompilation SegmentedCodeCache DisableExplicitGC ExplicitGCInvokesConcurrent",
			"- UseCompressedOops UseCompressedClassPointers UseCompactObjectHeaders ZGenerational TieredCompilation UseAdaptiveSizePolicy PrintWarnings UseContainerSupport",
		))
		option := jvm.Option{Text: "-XX:" + choices[0] + d.pickOne(choices[1:]...)}
		if d.target.Flag(option.FlagName()).HasEffect() || d.randomBool(15) {
			return d.prependUnlock(option.Text)
		}
	}
}

func (d *lineGenerator) generateSizes() []string {
	var options []string
	for range 1 + d.IntN(2) {
		name := d.pickField("-Xmx -Xmx -Xmx -Xms -Xms -Xmn -Xmn -XX:NewSize= -XX:MaxNewSize= -XX:MaxHeapSize= -XX:InitialHeapSize= -XX:SoftMaxHeapSize= -mx -Xss")
		valid := "32m 64M 100m 128m 256m 262144k 512m 1g"
		if name == "-Xss" {
			valid = "64k 200k 256k 1m 8m"
		}
		options = append(options, name+d.pickMostlyValid(valid, "0 512 1gb 1.5g =64m -1 0x4000000"))
	}
	return options
}

func (d *lineGenerator) generatePlain() []string { return []string{d.pickOne(d.plainOptions...)} }

func (d *lineGenerator) generateLogging() []string {
	if d.randomBool(15) || d.target.Release.Major <= 8 && d.randomBool(80) {
		return []string{"-Xloggc:" + d.pickMostlyValid("gc.log gc-%p.log lib/gc.log", "missing/gc.log gc+1.log lib")}
	}
	var selections []string
	for range 1 + d.IntN(2) {
		selections = append(selections, d.pickOne("gc", "gc*", d.pickOne(d.sets...), d.pickOne(d.sets...), d.pickOne(d.tags...), d.pickOne(d.tags...)+"*", "gc+"+d.pickOne(d.tags...))+
			d.pickOne("", "="+d.pickMostlyValid("info off warning", "verbose INFO")))
	}
	fields := []string{"-Xlog", strings.Join(selections, ","),
		d.pickMostlyValid(`stdout gc.log file=gc.log file="gc.log" file=lib/gc-%t.log`, "file=missing/gc.log dir=x file=lib"),
		d.pickMostlyValid("time,level uptime,level,tags utc,pid,l", "date filecount=2 time,"), // without the level decorator a warning cannot be detected
		d.pickMostlyValid("filecount=5,filesize=10m filecount=0 filesize=1G", "filecount=1001 filesize=10mb files=2 foldmultilines=true filecount=2:filesize=1m")}
	return []string{strings.Join(fields[:2+d.IntN(4)], ":")}
}

func (d *lineGenerator) generateModule() []string {
	if d.target.Release.Major <= 8 && d.randomBool(90) {
		return d.generateTuning()
	}
	target := d.pickMostlyValid("ALL-UNNAMED ALL-UNNAMED java.sql ALL-UNNAMED,java.xml", "ALL_UNNAMED no.such")
	return []string{d.pickOne(
		fmt.Sprintf("--add-%s=%s=%s", d.pickField("opens exports"), d.pickOne(d.packages...), target),
		fmt.Sprintf("--add-opens=%s=%s", d.pickMostlyValid("java.base/java.lang java.base/sun.nio.ch", "java.base java.base/no.such /java.lang"), target),
		"--add-modules="+d.pickOne(d.modules...),
		"--add-reads="+d.pickOne(d.modules...)+"="+target,
		d.pickField("--enable-native-access=ALL-UNNAMED --enable-preview --illegal-access=permit --illegal-access=no --finalization=disabled "+
			"--illegal-native-access=warn --sun-misc-unsafe-memory-access=allow --patch-module=java.sql=lib --add-modules=no.such --module-path=lib"),
	)}
}

func (d *lineGenerator) generateProperty() []string {
	return []string{"-D" + d.pickField(`a=b file.encoding=UTF-8 java.awt.headless=true java.ext.dirs=lib java.endorsed.dirs=lib java.ext.dirs=
		java.security.manager java.security.manager=allow java.security.manager=disallow java.compiler=NONE java.io.tmpdir=lib java.io.tmpdir=missing
		java.net.preferIPv4Stack=true jdk.module.path=lib user.timezone=UTC`)}
}

func (d *lineGenerator) generatePath() []string {
	return d.prependUnlock(d.pickField(`-javaagent:missing.jar -agentpath:/missing/agent.so -XX:HeapDumpPath=missing/dump -XX:ErrorFile=missing/error
		-XX:SharedArchiveFile=missing.jsa -XX:AOTCache=missing.aot -Xbootclasspath/a:missing.jar -Xbootclasspath/p:missing.jar`))
}
