package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// flagHistory describes one flag or option across releases.
type flagHistory struct {
	Name        string                 `json:"name"`
	Unit        curated.Unit           `json:"unit,omitempty"`
	Collectors  []jvm.Collector        `json:"collectors,omitempty"`
	Entries     []hotspot.HistoryEntry `json:"stages"`
	Reason      string                 `json:"retired_because,omitempty"`
	Replacement []string               `json:"replacement,omitempty"`
}

// extractFlagName returns the name in an option such as -XX:+Name or -XX:Name=value.
func extractFlagName(query string) string {
	name, _ := curated.SplitOption(jvm.Option{Text: query})
	if rest, ok := strings.CutPrefix(strings.TrimLeft(query, "-"), "XX:"); ok || strings.HasPrefix(query, "+") {
		name, _, _ = strings.Cut(strings.TrimLeft(rest, "+-"), "=")
	}
	return name
}

func findFlagHistory(query string) (flagHistory, bool) {
	name := extractFlagName(query)
	if suggestions := flagdb.SuggestFlags(name); len(suggestions) > 0 && strings.EqualFold(suggestions[0], name) {
		name = suggestions[0]
	}
	history := flagHistory{Name: name, Entries: hotspot.FlagHistory(name)}
	option := jvm.Option{Text: "-XX:" + name + "=VALUE"}
	if len(history.Entries) == 0 {
		if !strings.HasPrefix(query, "-") {
			query, name = "-"+query, "-"+name
		}
		if flags := (jvm.Option{Text: name + "1g"}).Flags(); len(name) == len("-Xmx") && len(flags) > 0 {
			history, found := findFlagHistory(flags[0])
			history.Name = fmt.Sprintf("%s sets %s", name, strings.Join(flags, " and "))
			return history, found
		}
		option = jvm.Option{Text: query}
		if history = (flagHistory{Name: name, Entries: buildOptionHistory(query)}); len(history.Entries) == 0 {
			history.Entries = buildOptionHistory(name) // the value is invalid
		}
		if len(history.Entries) == 0 {
			return history, false
		}
		history.Name, option.Text = jvm.Mask(name), jvm.Mask(query) // the replacement repeats the value
	}
	history.Unit, history.Collectors = curated.UnitOf(name), curated.CollectorsOf(name)
	if history.Entries[len(history.Entries)-1].Status != flagdb.Accepted {
		deprecation, _ := curated.FindDeprecation(option)
		history.Reason, history.Replacement = deprecation.Reason, deprecation.ListReplacements(option)
		if log, legacy := curated.FindLogging(option); legacy && history.Reason == "" {
			history.Reason = "From JDK 9, one -Xlog replaces all the GC logging options; \"jvet check --fix\" writes it."
			if name == "-Xloggc" {
				history.Replacement = []string{"-Xlog:gc:file=FILE"}
			} else if len(log.Selectors)+len(log.Decorator) > 0 {
				selector := append(slices.Clone(log.Selectors), "gc")[0]
				history.Replacement = []string{strings.TrimRight("-Xlog:"+selector+"::"+log.Decorator, ":")}
			}
		}
	}
	return history, true
}

// buildOptionHistory returns the history of an option that is not a -XX flag, by evaluating it for each release.
func buildOptionHistory(query string) []hotspot.HistoryEntry {
	for _, value := range []string{"", ":gc", "=java.base/java.lang=ALL-UNNAMED", "=ALL-UNNAMED", "=warn", ":auto"} {
		var entries []hotspot.HistoryEntry
		for major := 7; major <= flagdb.Newest().Major; major++ {
			status, release := evaluateOptionStatus(major, query+value), flagdb.Release{Major: major}
			if last := len(entries) - 1; last >= 0 && entries[last].Status == status {
				entries[last].To = release
			} else {
				entries = append(entries, hotspot.HistoryEntry{From: release, To: release, Status: status})
			}
		}
		if slices.ContainsFunc(entries, func(s hotspot.HistoryEntry) bool { return s.HasEffect() }) {
			return entries
		}
	}
	return nil
}

func evaluateOptionStatus(major int, option string) flagdb.Status {
	target := hotspot.Target{Release: flagdb.NewestUpdate(major), VM: flagdb.HotSpot}
	switch outcome := hotspot.Evaluate(target, jvm.NewOptions(option)); {
	case outcome.Verdict == flagdb.Starts:
		return flagdb.Accepted
	case outcome.Verdict == flagdb.Fails:
		return flagdb.Absent
	case outcome.Verdict == flagdb.Unknown:
		return flagdb.StatusUnknown
	case outcome.Diagnostics[0].Kind == flagdb.Obsolete:
		return flagdb.Ignored
	case outcome.Diagnostics[0].Kind == flagdb.Deprecated, outcome.Diagnostics[0].Kind == flagdb.BadProperty:
		return flagdb.AcceptedWarning
	}
	return flagdb.Accepted // the warning is about the value
}

func (h flagHistory) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, h)
	}
	p := report.NewPrinter(w)
	p.Paragraph("", "  ", strings.TrimSuffix(h.Name+": "+strings.Join(h.listProperties(), ", "), ": "))
	p.Line("")
	var rows []report.Metric
	for i := 0; i < len(h.Entries); i++ {
		from, text := h.Entries[i].From, h.describeEntry(h.Entries[i].Flag)
		for i+1 < len(h.Entries) && h.describeEntry(h.Entries[i+1].Flag) == text {
			i++
		}
		label := fmt.Sprintf("JDK %s to %s", from, h.Entries[i].To)
		if from == h.Entries[i].To {
			label = fmt.Sprint("JDK ", from)
		} else if (flagdb.Release{Major: from.Major}) == h.Entries[i].To {
			label = fmt.Sprintf("JDK %d from %s", from.Major, from)
		}
		rows = append(rows, report.Metric{Label: label, Value: text})
	}
	p.Metrics(rows)
	if h.Reason != "" {
		p.Line("")
		p.Paragraph("", "", h.Reason)
	}
	if len(h.Replacement) > 0 {
		p.Line("Use " + strings.Join(h.Replacement, " ") + ".")
	}
	return p.Flush()
}

// listProperties returns the properties that the flag has in every release.
func (h flagHistory) listProperties() []string {
	var kind string
	for _, entry := range h.Entries {
		kind = cmp.Or(entry.Type, kind)
	}
	var properties []string
	switch {
	case kind == "bool":
		properties = append(properties, "a boolean flag")
	case h.Unit != "":
		properties = append(properties, "in "+string(h.Unit))
	case strings.HasPrefix(kind, "ccstr"):
		properties = append(properties, "text")
	case kind != "":
		properties = append(properties, "a number")
	}
	var collectorNames []string
	for _, collector := range h.Collectors {
		collectorNames = append(collectorNames, string(collector))
	}
	if len(collectorNames) > 0 {
		properties = append(properties, "read by "+strings.Join(collectorNames, ", "))
	}
	return properties
}

func (h flagHistory) describeEntry(flag flagdb.Flag) string {
	parts := []string{map[flagdb.Status]string{
		flagdb.Accepted: "works", flagdb.AcceptedWarning: "deprecated: works, with a warning", flagdb.Ignored: "ignored, with a warning",
		flagdb.Absent: "rejected", flagdb.StatusUnknown: "not known, or only in some builds",
	}[flag.Status]}
	if !flag.HasEffect() {
		return parts[0]
	}
	if flag.Unlock != "" {
		parts = append(parts, "after "+flag.Unlock)
	}
	if flag.AliasFor != "" {
		parts = append(parts, "alias of "+flag.AliasFor)
	}
	if curated.IsErgonomic(flag.Name) {
		parts = append(parts, "by default the JVM decides, from the machine and other flags")
	} else if flag.Default != "" {
		parts = append(parts, "default "+h.formatNumber(flag.Default))
	}
	if flag.Min != "" && flag.Max != "" && (h.formatNumber(flag.Max) != noLimit || flag.Min != "0") {
		parts = append(parts, fmt.Sprintf("range %s to %s", h.formatNumber(flag.Min), h.formatNumber(flag.Max)))
	}
	return strings.Join(parts, "; ")
}

const noLimit = "no limit"

// formatNumber formats a flag's value with its unit.
func (h flagHistory) formatNumber(value string) string {
	switch n, err := strconv.ParseFloat(value, 64); {
	case err != nil:
		return value
	case max(n, -n) >= 1<<60:
		return noLimit
	case h.Unit == curated.Bytes:
		return units.Bytes(n).FormatOption()
	default:
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
}
