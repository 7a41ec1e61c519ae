// Package probe runs a real JVM to list the flags, log tags and modules that it supports. It never passes a user's
// option to the JVM.
package probe

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"jvet/flagdb"
)

// RunJava runs java with only these arguments and returns its combined output.
type RunJava func(args ...string) ([]byte, error)

// captureOutput returns java's output regardless of its exit status, since some probes fail by design.
func (run RunJava) captureOutput(args ...string) string {
	output, _ := run(args...)
	return strings.ReplaceAll(string(output), "\r", "")
}

// runUnlocked runs java with all flags unlocked and unrecognized options ignored.
func (run RunJava) runUnlocked(args ...string) string {
	unlocks := []string{"-XX:+IgnoreUnrecognizedVMOptions", flagdb.UnlockCommercial, flagdb.UnlockDiagnostic, flagdb.UnlockExperimental}
	return run.captureOutput(append(unlocks, args...)...)
}

// abortOption, as the last option, makes the JVM exit before it applies the others.
const abortOption = "-Xmx0"

// AcceptsOptions reports whether the JVM parses options without an error or a warning. It exits before it applies them.
func AcceptsOptions(run RunJava, options []string) bool {
	output := run.captureOutput(append(slices.Clip(options), abortOption)...)
	return strings.Contains(output, abortOption) && !strings.Contains(output, "warning")
}

// With IgnoreUnrecognizedVMOptions, JDK 7 and 8 do not warn about obsolete flags, so each of these is probed
// separately.
const obsoleteBefore9 = `HandlePromotionFailure MaxLiveObjectEvacuationRatio ForceSharedSpaces UseParallelOldGCCompacting
	UseParallelDensePrefixUpdate UseParallelOldGCDensePrefix AllowTransitionalJSR292 UseCompressedStrings DesiredMethodLimit
	CMSPermGenPrecleaningEnabled CMSTriggerPermRatio CMSInitiatingPermOccupancyFraction AdaptivePermSizeWeight PermGenPadding
	PermMarkSweepDeadRatio PermSize MaxPermSize MinPermHeapExpansion MaxPermHeapExpansion CMSRevisitStackSize PrintRevisitStats
	UseVectoredExceptions UseSplitVerifier UseISM UsePermISM UseMPSS UseStringCache UseOldInlining AutoShutdownNMT
	CompilationRepeat SegmentedHeapDumpThreshold`

// Flags returns the JVM's flags, sorted by name. No listing includes the obsolete flags that the JVM still accepts, so
// each of candidates is probed for a warning.
func Flags(run RunJava, candidates []string) ([]flagdb.Flag, error) {
	listing := run.runUnlocked("-XX:+PrintFlagsFinal", "-version") + run.runUnlocked("-XX:+PrintFlagsRanges", "-version")
	flags, final := map[string]flagdb.Flag{}, map[string]string{}
	for line := range strings.Lines(listing) {
		if flag, isOverridden, ok := parseValueLine(line); ok {
			if final[flag.Name] = flag.Default; isOverridden {
				flag.Default = ""
			}
			flags[flag.Name] = flag
		} else if fields := strings.Fields(line); len(fields) > 6 && fields[2] == "[" && fields[4] == "..." && flags[fields[1]].HasEffect() {
			flag := flags[fields[1]]
			flag.Min, flag.Max = trimDecimal(fields[3]), trimDecimal(fields[5])
			flags[fields[1]] = flag
		}
	}
	if _, found := flags["MaxHeapSize"]; !found || !strings.Contains(run.runUnlocked(abortOption), abortOption) {
		return nil, errors.New("it is not a HotSpot JVM, or it failed to start")
	}
	// This listing precedes ergonomics, but omits the flags that require an unlock option.
	for line := range strings.Lines(run.captureOutput("-XX:+PrintFlagsInitial")) {
		if initial, _, ok := parseValueLine(line); ok {
			if flag, found := flags[initial.Name]; found {
				flag.Default = initial.Default
				flags[flag.Name] = flag
			}
		}
	}
	for _, name := range []string{"UnlockDiagnosticVMOptions", "UnlockExperimentalVMOptions"} {
		flags[name] = flagdb.Flag{Name: name, Status: flagdb.Accepted, Type: "bool", Default: "false"}
	}
	recordDeprecations(flags, run.collectWarnings(buildProbeOptions(flags, final, candidates)))
	if _, hasRanges := flags["PrintFlagsRanges"]; !hasRanges {
		for name := range strings.FieldsSeq(obsoleteBefore9) {
			if _, listed := flags[name]; !listed {
				recordDeprecations(flags, run.captureOutput("-XX:-"+name, abortOption))
			}
		}
	}
	return slices.SortedFunc(maps.Values(flags), func(a, b flagdb.Flag) int { return strings.Compare(a.Name, b.Name) }), nil
}

// parseValueLine parses "bool UseG1GC = true {product} {ergonomic}". isOverridden reports that the value is not the
// default.
func parseValueLine(line string) (flag flagdb.Flag, isOverridden, ok bool) {
	line, kinds, _ := strings.Cut(line, "{")
	fields := strings.Fields(line)
	if kinds == "" || len(fields) < 3 || fields[2] != "=" && fields[2] != ":=" {
		return flag, false, false
	}
	flag = flagdb.Flag{Name: fields[1], Status: flagdb.Accepted, Type: fields[0], Default: strings.Join(fields[3:], " ")}
	if flag.Type == "double" {
		flag.Default = trimDecimal(flag.Default)
	}
	switch {
	case strings.Contains(kinds, "diagnostic"):
		flag.Unlock = flagdb.UnlockDiagnostic
	case strings.Contains(kinds, "experimental"):
		flag.Unlock = flagdb.UnlockExperimental
	case strings.Contains(kinds, "commercial"):
		flag.Unlock = flagdb.UnlockCommercial
	}
	return flag, fields[2] == ":=" || strings.Contains(kinds, "ergonomic") || strings.Contains(kinds, "command line"), true
}

// trimDecimal shortens a printed double: 25.000000 is 25.0.
func trimDecimal(number string) string {
	integerPart, fraction, found := strings.Cut(number, ".")
	switch {
	case !found:
		return number
	case len(integerPart) > 300: // the largest double
		n, _ := strconv.ParseFloat(number, 64)
		return strings.Replace(strconv.FormatFloat(n, 'e', -1, 64), "+", "", 1)
	}
	return integerPart + "." + fraction[:1] + strings.TrimRight(fraction[1:], "0")
}

// buildProbeOptions returns one option without side effects for each flag and candidate.
func buildProbeOptions(flags map[string]flagdb.Flag, values map[string]string, candidates []string) []string {
	var options []string
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		switch flag := flags[name]; {
		case strings.HasPrefix(name, "Unlock"), name == "IgnoreUnrecognizedVMOptions", name == "PrintWarnings",
			name == "DisplayVMOutput", name == "Flags", name == "VMOptionsFile":
			// These would change how the other options are parsed or reported.
		case flag.Type != "bool":
			options = append(options, "-XX:"+name+"="+values[name])
		case flag.Default == "true":
			options = append(options, "-XX:+"+name)
		default:
			options = append(options, "-XX:-"+name)
		}
	}
	for _, name := range candidates {
		if _, listed := flags[name]; !listed {
			options = append(options, "-XX:-"+name)
		}
	}
	return options
}

// collectWarnings returns the JVM's output from parsing options.
func (run RunJava) collectWarnings(options []string) string {
	const batchSize = 400 // fits a Windows command line
	if len(options) > batchSize {
		return run.collectWarnings(options[:batchSize]) + run.collectWarnings(options[batchSize:])
	}
	output := run.runUnlocked(append(slices.Clip(options), abortOption)...)
	if strings.Contains(output, abortOption) || len(options) < 2 {
		return output
	}
	// The JVM exited at one of the options; bisect to probe the others.
	return run.collectWarnings(options[:len(options)/2]) + run.collectWarnings(options[len(options)/2:])
}

func recordDeprecations(flags map[string]flagdb.Flag, warnings string) {
	for line := range strings.Lines(warnings) {
		line = strings.Replace(line, "Ignoring obsolete option", "ignoring option", 1)
		line = strings.Replace(line, "Ignoring option", "ignoring option", 1)
		if name := cutBetween(line, "ignoring option ", ";"); name != "" {
			name, _, _ = strings.Cut(name, "=")
			flags[name] = flagdb.Flag{Name: name, Status: flagdb.Ignored}
		} else if name := cutBetween(line, "warning: Option ", " was deprecated"); name != "" {
			flag, alias := flags[name], cutBetween(line, "Use option ", " instead")
			if flag.Type == "" {
				flag = flags[alias]
			}
			flag.Name, flag.Status, flag.AliasFor = name, flagdb.AcceptedWarning, alias
			flags[name] = flag
		} else if name := cutBetween(line, "-XX:-", " is deprecated. Will use"); name != "" {
			selection := cutBetween(line, "Will use ", "=")
			flags[name] = flagdb.Flag{Name: name, Status: flagdb.AcceptedWarning, Type: "bool", Default: "false", AliasFor: selection}
		}
	}
}

func cutBetween(text, before, after string) string {
	_, rest, _ := strings.Cut(text, before)
	if middle, _, found := strings.Cut(rest, after); found {
		return middle
	}
	return ""
}
