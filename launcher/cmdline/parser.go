package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// layout records the location of each option, so that WithPatch can make minimal edits.
type layout struct {
	release        flagdb.Release
	lists          []*argumentList
	flags          []jvm.Option // the contents of the -XX:Flags file
	flagsReference jvm.Option   // the option that names that file
}

// argumentList is the command line or one environment variable.
type argumentList struct {
	source  jvm.Source
	args    []jvm.Option // before @file expansion
	tokens  []token      // with @files expanded, as far as the launcher expands them
	nextArg int          // the index of the first argument that is not yet in tokens
	// expandedCount is the number of args that are subject to @file expansion: those up to the program.
	expandedCount int
	groups        []tokenGroup // the tokens up to the program, grouped
}

type token struct {
	jvm.Option
	argIndex int  // the index of the argument that it came from
	isUnread bool // a placeholder for an unread @file, or for the tokens after maxFileTokens
}

// tokenGroup is the one or two tokens that the launcher parses together.
type tokenGroup struct {
	first, end    int          // indexes into argumentList.tokens
	isOption      bool         // false for -cp, -jar and the program
	option        jvm.Option   // the tokens joined into one option
	trailingValue *location    // on the command line, for a two-token option that ends JDK_JAVA_OPTIONS
	included      []jvm.Option // the contents of a -XX:VMOptionsFile
}

type parser struct {
	layout
	line                CommandLine
	canReadFiles        bool
	areArgFilesDisabled bool   // after --disable-@files
	hasJarOption        bool   // after -jar
	pendingOption       string // a two-token option that ended JDK_JAVA_OPTIONS
}

func newParser(release flagdb.Release) *parser { return &parser{release: release} }

// isAtLeast reports whether the release is major or later, or unknown.
func (p *parser) isAtLeast(major int) bool { return !p.release.Known() || p.release.Major >= major }

// isJDK9OrLater reports whether the launcher supports modules, @files and JDK_JAVA_OPTIONS.
func (p *parser) isJDK9OrLater() bool { return p.isAtLeast(9) }

func (p *parser) rejectOption(kind flagdb.DiagnosticKind, option jvm.Option, detail string, replacements ...string) {
	p.line.Diagnostics = append(p.line.Diagnostics,
		hotspot.Diagnostic{Kind: kind, Verdict: flagdb.Fails, Option: option, Detail: detail, Replacements: replacements})
}

func (p *parser) parseVariable(source jvm.Source, env []string) {
	if text := lookupEnv(env, string(source)); text != "" {
		p.parseSource(source, p.splitOptions(text, jvm.Origin{Source: source}))
	}
}

// splitOptions splits a variable or a -XX:VMOptionsFile.
func (p *parser) splitOptions(text string, origin jvm.Origin) []jvm.Option {
	tokens, _, closed := splitQuoted(text, false, maxFileTokens)
	options := withOrigin(tokens, origin)
	if !closed {
		p.rejectOption(flagdb.BadSyntax, options[len(options)-1], fmt.Sprintf("%s contains an unclosed quote.", origin))
	}
	return options
}

func withOrigin(tokens []Token, origin jvm.Origin) []jvm.Option {
	options := make([]jvm.Option, len(tokens))
	for i, t := range tokens {
		if origin.File != "" {
			origin.Line, origin.Column = t.Line, t.Column
		}
		options[i] = jvm.Option{Text: t.Text, Origin: origin}
	}
	return options
}

// parseSource parses one source. The launcher parses the command line and JDK_JAVA_OPTIONS; the JVM parses the others.
func (p *parser) parseSource(source jvm.Source, args []jvm.Option) {
	l := &argumentList{source: source, args: args}
	p.lists = append(p.lists, l)
	if l.isParsedByLauncher() {
		p.parseLauncherTokens(l)
	} else {
		p.parseVMTokens(l)
	}
}

func (l *argumentList) isParsedByLauncher() bool {
	return l.source == jvm.CommandLine || l.source == jvm.JDKOptions
}

// parseVMTokens parses a variable that bypasses the launcher, and therefore does not support two-token options.
func (p *parser) parseVMTokens(l *argumentList) {
	for i, arg := range l.args {
		l.tokens = append(l.tokens, token{Option: arg, argIndex: i})
	}
	l.nextArg = len(l.args)
	isLenient := slices.ContainsFunc(l.args, ignoresUnrecognized)
	for i := 0; i < len(l.tokens); i = l.groups[len(l.groups)-1].end {
		if !isLenient && p.parseSplitOption(l, i) {
			continue
		}
		option, end := l.tokens[i].Option, i+1
		if name := lookupLongName(option.Text); name != "" && end < len(l.tokens) && !hasDashPrefix(l.tokens[end].Text) {
			option.Text, end = name+"="+l.tokens[end].Text, end+1
			if p.isJDK9OrLater() && !isLenient {
				p.rejectOption(flagdb.BadSyntax, option,
					fmt.Sprintf("In %s, each option must be a single argument: join its name and value with \"=\".", l.source), option.Text)
			}
		}
		l.addOption(i, end, option)
	}
}

func ignoresUnrecognized(o jvm.Option) bool { return o.Text == "-XX:+IgnoreUnrecognizedVMOptions" }

func hasDashPrefix(text string) bool { return strings.HasPrefix(text, "-") }

func (l *argumentList) addOption(first, end int, option jvm.Option) {
	l.groups = append(l.groups, tokenGroup{first: first, end: end, isOption: true, option: option})
}

// MaxOptions is the limit on len(CommandLine.Options). Further options are dropped, and set IsIncomplete.
const MaxOptions = 2000

// buildCommandLine returns the result, with the options in the JVM's order and the options files included.
func (p *parser) buildCommandLine() CommandLine {
	for _, l := range p.lists {
		p.includeOptionsFile(l)
		for _, group := range l.groups {
			if group.isOption {
				p.line.Options = append(append(p.line.Options, group.option), group.included...)
			}
		}
	}
	p.readFlagsFile()
	p.line.Options = slices.Insert(p.line.Options, 0, p.flags...)
	if len(p.line.Options) > MaxOptions {
		p.line.Options, p.line.IsIncomplete = p.line.Options[:MaxOptions], true
		p.line.Diagnostics = append(p.line.Diagnostics[:min(len(p.line.Diagnostics), MaxOptions)], hotspot.Diagnostic{
			Kind: flagdb.KindUnknown, Verdict: flagdb.Unknown, Detail: fmt.Sprintf("jvet checks only the first %d options.", MaxOptions),
		})
	}
	return p.line
}
