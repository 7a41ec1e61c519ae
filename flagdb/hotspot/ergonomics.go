package hotspot

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// chooseErgonomics computes the JVM's ergonomic choices, in the order in which HotSpot makes them.
func (e *evaluator) chooseErgonomics() jvm.Ergonomics {
	ergonomics := e.detectResources()
	ergonomics.Collector, ergonomics.CollectorReason = e.chooseCollector(ergonomics)
	e.collector = ergonomics.Collector
	ergonomics.Generational = e.isGenerational(ergonomics.Collector)
	ergonomics.GCThreads = e.chooseThreads(ergonomics)
	e.chooseHeap(&ergonomics)
	e.chooseDefaults(ergonomics.Collector)
	return ergonomics
}

func (e *evaluator) chooseCollector(ergonomics jvm.Ergonomics) (jvm.Collector, string) {
	collector, setter := e.selectedCollector()
	var reason string
	if collector == jvm.UnknownCollector {
		collector, reason = e.defaultCollector(ergonomics)
	} else {
		reason = setter.String() + " selects it"
		e.checkCollectorIsBuilt(collector, setter)
	}
	for _, flag := range jvm.CollectorFlags() {
		switch selected := jvm.CollectorSelectedBy(flag); {
		case flag != selected.Flag():
		case collector == jvm.UnknownCollector && (selected == jvm.Serial || selected == e.serverCollector()):
			e.setErgonomicDefault(flag, 0)
		case !e.isExplicit(flag):
			e.ergonomicValues[flag] = strconv.FormatBool(selected == collector)
		}
	}
	if collector == jvm.CMS && !e.isExplicit("UseParNewGC") {
		e.ergonomicValues["UseParNewGC"] = "true"
	}
	return collector, reason
}

// selectedCollector returns the collector that the options select. If they select several, it reports the error and
// returns the last.
func (e *evaluator) selectedCollector() (jvm.Collector, jvm.Option) {
	collector := jvm.UnknownCollector
	var selectors []jvm.Option
	seen := map[jvm.Collector]bool{}
	for _, name := range e.settingOrder {
		selected := jvm.CollectorSelectedBy(name)
		if selected == jvm.UnknownCollector || !e.isEnabled(name) {
			continue
		}
		if collector = selected; selected == jvm.CMS && !e.isEnabled(selected.Flag()) {
			collector = jvm.Serial // ParNew alone has the serial old generation
		}
		if !seen[selected] {
			seen[selected], selectors = true, append(selectors, e.settings[name].effectiveOption())
		}
	}
	if len(selectors) == 0 {
		return collector, jvm.Option{}
	}
	last := len(selectors) - 1
	for _, option := range selectors[:last] {
		e.diagnostics = append(e.diagnostics, Diagnostic{Kind: flagdb.MultipleCollectors, Verdict: flagdb.Fails, Option: option, Others: selectors[last:],
			Detail: "Only one collector may be selected; a later option does not override an earlier one."})
	}
	return collector, selectors[last]
}

// checkCollectorIsBuilt rejects an optional collector that this build omits. Every build has the flag that selects the
// collector, so the check uses one of its tuning flags.
func (e *evaluator) checkCollectorIsBuilt(collector jvm.Collector, setter jvm.Option) {
	indicatorFlag := map[jvm.Collector]string{jvm.ZGC: "ZFragmentationLimit", jvm.Shenandoah: "ShenandoahGCHeuristics"}[collector]
	if indicatorFlag == "" || slices.ContainsFunc(e.diagnostics, func(f Diagnostic) bool { return f.Option == setter && f.Kind == flagdb.KindUnknown }) {
		return
	}
	switch e.lookupFlag(indicatorFlag).Status {
	case flagdb.Absent:
		e.reportError(flagdb.NotInBuild, setter, fmt.Sprintf("This build does not include %s; other builds of JDK %d do.", collector, e.Release.Major))
	case flagdb.StatusUnknown:
		e.reportUnknownFlag(setter, indicatorFlag)
	}
}

// The thresholds of os::is_server_class_machine, below which the JVM selects Serial.
const (
	serverCPUs   = 2
	serverMemory = 1792 * units.MB
)

func (e *evaluator) serverCollector() jvm.Collector {
	if e.Release.Major <= 8 {
		return jvm.Parallel
	}
	return jvm.G1
}

func (e *evaluator) defaultCollector(ergonomics jvm.Ergonomics) (collector jvm.Collector, reason string) {
	server := e.serverCollector()
	switch {
	case e.isUnmodeled:
		return jvm.UnknownCollector, ""
	case e.Release.Major >= 27:
		collector, reason = jvm.G1, "it is the default on every machine from JDK 27"
	case e.isEnabled("NeverActAsServerClassMachine"):
		collector, reason = jvm.Serial, "-XX:+NeverActAsServerClassMachine is set"
	case e.isEnabled("AlwaysActAsServerClassMachine"):
		collector, reason = server, "-XX:+AlwaysActAsServerClassMachine is set"
	case ergonomics.CPUs > 0 && ergonomics.CPUs < serverCPUs:
		collector, reason = jvm.Serial, fmt.Sprintf("the JVM detects one CPU, and selects %s only from %d", server, serverCPUs)
	case ergonomics.Memory > 0 && ergonomics.Memory < serverMemory:
		collector, reason = jvm.Serial, fmt.Sprintf("the JVM detects %s, and selects %s only from %s", ergonomics.Memory, server, serverMemory)
	case ergonomics.CPUs == 0 || ergonomics.Memory == 0:
		return jvm.UnknownCollector, ""
	default:
		collector, reason = server, fmt.Sprintf("it is the default of JDK %d with at least %d CPUs and %s", e.Release.Major, serverCPUs, serverMemory)
	}
	if name := collector.Flag(); e.isDisabled(name) && e.Release.Major >= 9 {
		e.reportError(flagdb.Constraint, e.settings[name].effectiveOption(), "The option disables the default collector, and no other is selected.")
	}
	return collector, reason
}

func (e *evaluator) isGenerational(collector jvm.Collector) bool {
	return collector == jvm.ZGC && (!e.isUnmodeled && e.Release.Major >= 24 || e.resolveSetting("ZGenerational").Bool()) ||
		collector == jvm.Shenandoah && e.resolveSetting("ShenandoahGCMode").Value == "generational"
}

// chooseThreads sets the GC thread counts and returns ParallelGCThreads.
func (e *evaluator) chooseThreads(ergonomics jvm.Ergonomics) int {
	cpus := int64(ergonomics.CPUs)
	parallel := min(cpus, 8+(cpus-8)*5/8)
	switch ergonomics.Collector {
	case jvm.Serial, jvm.Epsilon:
		return 0
	case jvm.UnknownCollector:
		parallel = 0
	case jvm.ZGC:
		parallel = int64(math.Ceil(float64(cpus) * 0.6))
	case jvm.Shenandoah:
		parallel = max(cpus/2, min(cpus, 1))
	}
	e.setErgonomicDefault("ParallelGCThreads", parallel)
	parallel = min(e.resolveSetting("ParallelGCThreads").Int(), math.MaxInt32)
	switch ergonomics.Collector {
	case jvm.G1:
		e.setErgonomicDefault("ConcGCThreads", max((parallel+2)/4, min(parallel, 1)))
	case jvm.CMS:
		e.setErgonomicDefault("ConcGCThreads", (parallel+3)/4)
	case jvm.Shenandoah:
		e.setErgonomicDefault("ConcGCThreads", max(cpus/4, min(cpus, 1)))
	case jvm.ZGC, jvm.UnknownCollector:
		e.setErgonomicDefault("ConcGCThreads", 0)
	}
	return int(parallel)
}

// chooseDefaults applies model/defaults.toml.
func (e *evaluator) chooseDefaults(collector jvm.Collector) {
	if e.isUnmodeled {
		return
	}
	for _, key := range []string{"any", string(collector)} {
		for row := range flagdb.DefaultTable.Rows(key) {
			releases, name, value, when := flagdb.Span(row[0]), row[1], row[2], row[3]
			if releases.Contains(e.Release) && !e.isExplicit(name) && (when == "" || e.isSatisfied(parseCachedCondition(when))) {
				e.ergonomicValues[name] = value
			}
		}
	}
}
