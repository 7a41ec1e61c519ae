package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// This file checks changes against a file's Trace.

// Environment describes how other files use the contents of a file.
type Environment struct {
	// UsageOf returns the other files' uses of a variable that this file sets.
	UsageOf func(variable string) dataflow.Usage
	// Related are the traces of the files that name this one, or that it names.
	Related []*dataflow.Trace
	// IsEvaluated reports whether the caller has the groups of a java command in another file. It may be nil.
	IsEvaluated func(launch sourcemap.Position) bool
}

// Assessment is the result of checking changes against a Trace.
type Assessment struct {
	Rejections Rejections
	// ReachesJava contains the offsets of the options that reach a java command, as opposed to a
	// conventional variable or file.
	ReachesJava map[int]bool
}

// Assessor checks changes to the options of a document.
type Assessor struct {
	*dataflow.Trace
	Environment
	evaluated   *extract.Document
	deleted     map[int]bool // the offsets of the words that the changes remove
	usages      map[dataflow.Edge]dataflow.Usage
	sameShell   []*dataflow.Trace            // the related scripts that source this one, or that it sources
	unevaluated map[int][]sourcemap.Position // see findUnevaluatedLaunches
	edgeCount   int
}

// NewAssessor returns the assessor for evaluated, which was read from the same source as the trace.
func NewAssessor(trace *dataflow.Trace, evaluated *extract.Document, environment Environment) *Assessor {
	sameShell := slices.DeleteFunc(slices.Clone(environment.Related), func(other *dataflow.Trace) bool { return !trace.SharesShellWith(other) })
	a := &Assessor{Trace: trace, Environment: environment, evaluated: evaluated, usages: map[dataflow.Edge]dataflow.Usage{}, sameShell: sameShell}
	a.unevaluated = a.findUnevaluatedLaunches()
	return a
}

// Assess rejects each change that is not known to preserve the meaning of the file.
func (a *Assessor) Assess(changes []Change) Assessment {
	a.deleted = map[int]bool{}
	for _, change := range changes {
		if len(change.Replacements) == 0 {
			for _, word := range sourcemap.Join(change.Option.Words).Fields() {
				a.deleted[word[0].Start] = true
			}
		}
	}
	result := Assessment{Rejections{}, map[int]bool{}}
	for _, change := range changes {
		rejection, reachesJava := a.assessFlow(change)
		if result.ReachesJava[change.Option.Offset] = reachesJava; rejection.Reason == "" {
			rejection = a.assessText(change)
		}
		if rejection.Reason != "" {
			result.Rejections[change.Option.Offset] = rejection
		}
	}
	return result
}

// assessFlow checks a change against every use of the option.
func (a *Assessor) assessFlow(change Change) (rejection Rejection, reachesJava bool) {
	offset := change.Option.Offset
	for _, f := range a.RestrictedSpans {
		if f.ContainsOffset(offset) && !a.allowsChange(f.Restriction, change, dataflow.LiteralEdge{}) {
			f.Restriction.Subject = "the option"
			return newRejection(f.Restriction), false
		}
	}
	reachesJVM := false
	for _, e := range a.Literals[offset] {
		usage := a.usageOf(e.Edge)
		for _, restriction := range usage.Restrictions {
			if !a.allowsChange(restriction, change, e) {
				return newRejection(restriction), false
			}
		}
		reachesJava, reachesJVM = reachesJava || len(usage.Launches) > 0, reachesJVM || len(usage.Launches) > 0 || usage.ReachesConvention
	}
	if !reachesJVM {
		return Rejection{Reason: "jvet cannot establish how the option reaches java"}, false
	}
	return Rejection{}, reachesJava
}

// usageOf returns the usage of a value in this file and in the others.
func (a *Assessor) usageOf(e dataflow.Edge) dataflow.Usage {
	usage, cached := a.usages[e]
	if cached {
		return usage
	}
	if a.edgeCount > complexity.MaxTraceEdges {
		return dataflow.Usage{Restrictions: []dataflow.Restriction{{Kind: dataflow.Frozen, Reason: dataflow.ReasonTooComplex, Subject: "the option"}}}
	}
	usage = a.FollowEdge(e, true)
	ownCount := len(usage.Variables)
	for i := 0; i < len(usage.Variables); i++ { //nolint:intrange // the loop appends to the slice
		name := usage.Variables[i]
		if usage.Merge(a.UsageOf(name)); i >= ownCount {
			// A sourced file may copy the value to a variable that this file then reads.
			usage.Merge(dataflow.Usage{Restrictions: a.UsageOfVariable(name).Restrictions})
		}
		// A script in the same shell can also read the variable indirectly, and shares IFS.
		for _, other := range a.sameShell {
			usage.Merge(dataflow.Usage{Restrictions: other.FollowEdge(dataflow.Edge{To: dataflow.NewVariableNode(name)}, true).Restrictions})
			for _, r := range []dataflow.Restriction{a.SharedSeparators, other.SharedSeparators} {
				if r.Subject = "$" + name; r.Kind != 0 {
					usage.AddRestriction(r)
				}
			}
		}
	}
	a.usages[e], a.edgeCount = usage, a.edgeCount+usage.EdgeCount+len(usage.Variables)*(1+len(a.sameShell))
	return usage
}

func (a *Assessor) allowsChange(r dataflow.Restriction, change Change, e dataflow.LiteralEdge) bool {
	switch r.Kind {
	case dataflow.NonEmpty:
		return slices.ContainsFunc(e.Siblings, func(word int) bool { return !a.deleted[word] }) || e.Appends && a.followsKeptOption(change.Option, e.To)
	case dataflow.SingleWord:
		return len(change.Replacements) == 1
	case dataflow.KeepsMatching:
		expression, err := regexp.Compile(r.Expression)
		return err == nil && !expression.MatchString(change.Option.Text) && !slices.ContainsFunc(change.Replacements, expression.MatchString)
	default:
		return false
	}
}

// followsKeptOption reports whether, on every path, variable already contains an option that is not
// deleted when option is appended.
func (a *Assessor) followsKeptOption(option extract.Option, variable dataflow.Node) bool {
	for _, group := range a.evaluated.Groups {
		if group.Contains(option.Offset) && !slices.ContainsFunc(group.Options, func(o extract.Option) bool {
			return o.Offset < option.Offset && !a.deleted[o.Offset] && !a.IsDefault(o.Offset) &&
				slices.ContainsFunc(a.Literals[o.Offset], func(e dataflow.LiteralEdge) bool { return e.To == variable })
		}) {
			return false
		}
	}
	return true
}

// PartialGroups returns the subsets of groups that can reach a JVM without the rest: a group without
// the options of a ${NAME:-options}, and the options that also reach a java command that has no group,
// as in another file. A repair must be valid for these too.
func (a *Assessor) PartialGroups() (parts []extract.Group) {
	defaults := slices.Compact(slices.SortedFunc(slices.Values(a.Defaults), func(a, b sourcemap.Span) int { return a.Start - b.Start }))
	for _, group := range a.evaluated.Groups {
		for _, bounds := range defaults {
			rest := group.Filter(func(o extract.Option) bool { return !bounds.ContainsOffset(o.Offset) })
			if len(rest.Options) > 0 && len(rest.Options) < len(group.Options) {
				parts = append(parts, rest)
			}
		}
		reaching := map[sourcemap.Position][]extract.Option{}
		var launches []sourcemap.Position
		for _, option := range group.Options {
			for _, launch := range a.unevaluated[option.Offset] {
				if reaching[launch] == nil {
					launches = append(launches, launch)
				}
				if last := len(reaching[launch]) - 1; last < 0 || reaching[launch][last].Offset != option.Offset {
					reaching[launch] = append(reaching[launch], option)
				}
			}
		}
		for _, launch := range launches {
			part := group
			if part.Options, part.IsComplete, part.IsCommand = reaching[launch], false, false; group.IsCommand || len(part.Options) < len(group.Options) {
				parts = append(parts, part)
			}
		}
	}
	return extract.DeduplicateGroups(parts)
}

// MayJoin reports whether an option can reach the java command of a group that lacks it, as from a previous iteration of a loop.
func (a *Assessor) MayJoin(option extract.Option, command extract.Group) bool {
	return command.IsCommand && slices.ContainsFunc(a.unevaluated[option.Offset], func(launch sourcemap.Position) bool {
		return launch.Path == a.Path && (launch.Offset == command.Offset || command.CommandSpan.ContainsOffset(launch.Offset))
	})
}

// findUnevaluatedLaunches returns, by the offset of an option, the java commands that it reaches and whose groups lack it.
func (a *Assessor) findUnevaluatedLaunches() map[int][]sourcemap.Position {
	commands := map[int][]sourcemap.Span{}
	for _, group := range a.evaluated.Groups {
		for _, option := range group.Options {
			if group.IsCommand {
				commands[option.Offset] = append(commands[option.Offset], group.CommandSpan, sourcemap.Span{Start: group.Offset, End: group.Offset})
			}
		}
	}
	unevaluated := map[int][]sourcemap.Position{}
	for _, option := range a.evaluated.Options() {
		for _, e := range a.Literals[option.Offset] {
			for _, launch := range a.usageOf(e.Edge).Launches {
				isEvaluated := launch.Path == a.Path && slices.ContainsFunc(commands[option.Offset], func(s sourcemap.Span) bool { return s.ContainsOffset(launch.Offset) })
				if !isEvaluated && (a.IsEvaluated == nil || !a.IsEvaluated(launch)) {
					unevaluated[option.Offset] = append(unevaluated[option.Offset], launch)
				}
			}
		}
	}
	return unevaluated
}

var (
	// joinedOptions matches a word that another program presumably splits into several options.
	joinedOptions = lazyregexp.New(`[,;|]$|([,;:|]|\\[nt])-[XD]|\{[^}]*,`)
	// pureExpansion matches the expansions that have no side effect: a variable with a plain default,
	// arithmetic without an assignment, a template expression, a placeholder, and a few commands.
	pureExpansion = lazyregexp.New(`^([$@]+(\w+|\{[\w.-]+(:?-[^$` + "`" + `]*|:?-\$\w+|:?-\$\{\w+\})?\}|\([\w.-]+\))` +
		`|\$\(\(([\w\s$*/%(){}]|[+-][\w\s$(])*\)\)|(\$\(|` + "`" + `)(date|hostname|expr)\b[^$;&|<>]*|\$?\{\{.*|[^$` + "`" + `].*)$`)
	completeValue = lazyregexp.New(`=\d+[kKmMgG]$|^-XX:[+-]\w+$`)
)

// assessText checks the effect of change on the option's own text, and on patterns that search for it.
func (a *Assessor) assessText(change Change) Rejection {
	option := change.Option
	if joinedOptions.Get().MatchString(option.Text) {
		return Rejection{Reason: "the argument seems to be a list of options that another program splits"}
	}
	for _, word := range option.Words {
		for i, p := range word {
			if p.Kind < sourcemap.Expanded {
				continue
			}
			cause := sourcemap.Position{Path: a.Path, Offset: p.Start}
			// A replacement that keeps the expansion has its placeholder in its own text.
			isKept := slices.ContainsFunc(change.Replacements, func(text string) bool {
				return slices.ContainsFunc(option.UnresolvedValues, func(v extract.UnresolvedValue) bool { return strings.Contains(text, string(v.Placeholder)) })
			})
			if !isKept && !pureExpansion.Get().MatchString(a.Source[p.Start:p.End]) {
				return Rejection{"the repair would drop the side effect of the expansion", cause}
			}
			if i == len(word)-1 && completeValue.Get().MatchString(word[:i].String()) {
				return Rejection{"more options may follow without a space in the expansion", cause}
			}
		}
	}
	names := listSearchNames(append([]string{option.Text}, change.Replacements...))
	for _, trace := range append([]*dataflow.Trace{a.Trace}, a.Related...) {
		for _, p := range trace.Patterns {
			if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(p.Text, name) }); i >= 0 && (trace == a.Trace || !supportsBothCollectors(trace, change)) {
				return Rejection{"a pattern looks for " + names[i], sourcemap.Position{Path: trace.Path, Offset: p.Offset}}
			}
		}
		for _, loop := range trace.LaunchLoops {
			if slices.ContainsFunc(a.Literals[option.Offset], func(e dataflow.LiteralEdge) bool {
				return e.To.Kind == dataflow.ConventionNode && e.To.Name != "" && strings.Contains(loop.Text, e.To.Name)
			}) {
				return Rejection{"a JVM is started for each entry of the file", sourcemap.Position{Path: trace.Path, Offset: loop.Offset}}
			}
		}
	}
	return Rejection{}
}

var quietSearch = lazyregexp.New(`^grep\s+-\w*q\w*\s`)

// supportsBothCollectors reports whether change replaces a collector, and the script of trace only detects, with
// grep -q, both the old one and the new one. Such a script adapts to the change, as Cassandra's does.
func supportsBothCollectors(trace *dataflow.Trace, change Change) bool {
	if change.Option.Text != jvm.CMS.Option() || !slices.Equal(change.Replacements, []string{jvm.G1.Option()}) {
		return false
	}
	for _, name := range listSearchNames([]string{jvm.CMS.Option(), jvm.G1.Option()}) {
		patterns := slices.DeleteFunc(slices.Clone(trace.Patterns), func(p dataflow.Snippet) bool { return !strings.Contains(p.Text, name) })
		if len(patterns) == 0 || slices.ContainsFunc(patterns, func(p dataflow.Snippet) bool { return !quietSearch.Get().MatchString(p.Text) }) {
			return false
		}
	}
	return true
}

// listSearchNames returns the names by which a script would search for the options: UseG1GC, Xloggc.
func listSearchNames(options []string) (names []string) {
	for _, option := range options {
		name := jvm.Option{Text: option}.FlagName()
		if name == "" {
			name = jvmargs.IdentifierPattern.Get().FindString(option)
		}
		if len(name) > len("Xmx") && !strings.HasPrefix(option, "-D") && !strings.HasPrefix(option, "--") {
			names = append(names, name)
		}
	}
	return names
}

func newRejection(r dataflow.Restriction) Rejection {
	return Rejection{Reason: fmt.Sprintf(string(r.Reason), r.Subject), Cause: r.Position}
}
