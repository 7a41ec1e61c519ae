package cmdline

import (
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// lookupLongName returns the long name of an option that takes a separate value, as used in its "name=value" form. It
// returns "" for any other token.
func lookupLongName(token string) string {
	switch token {
	case "-p":
		return "--module-path"
	case "-d":
		return "--describe-module"
	case "--add-opens", "--add-exports", "--add-reads", "--add-modules", "--limit-modules", "--patch-module",
		"--module-path", "--upgrade-module-path", "--enable-native-access",
		"--class-path", "--source", "--describe-module":
		return token
	}
	return ""
}

// RequiresValue reports whether the launcher reads the next token as this one's value.
func RequiresValue(token string) bool { return isClassPath(token) || lookupLongName(token) != "" }

func isClassPath(token string) bool { return token == "-cp" || token == "-classpath" }

func isModuleOption(token string) bool {
	return token == "-m" || token == "--module" || strings.HasPrefix(token, "--module=")
}

// printsAndExits reports whether the launcher stops parsing at token, as it does for -version.
func (p *parser) printsAndExits(token string) bool {
	switch token {
	case "-version", "-fullversion", "-help", "-h", "-?", "-X":
		return true
	case "--version", "--full-version", "--help", "--help-extra":
		return p.isJDK9OrLater()
	}
	return false
}

// parseLauncherTokens groups the tokens up to and including the program.
func (p *parser) parseLauncherTokens(l *argumentList) {
	i := 0
	if p.pendingOption != "" && p.hasToken(l, 0) {
		previous := p.lists[len(p.lists)-2]
		last := &previous.groups[len(previous.groups)-2] // the last group is an end marker
		last.option.Text, last.trailingValue = lookupLongName(p.pendingOption)+"="+l.tokens[0].Text, new(l.locateToken(0))
		i++
	}
	for ; p.hasToken(l, i); i = l.groups[len(l.groups)-1].end {
		if !p.parseGroup(l, i) {
			return
		}
	}
	l.groups = append(l.groups, tokenGroup{first: i, end: i})
	if p.hasJarOption && l.source == jvm.CommandLine && p.canReadFiles {
		p.rejectOption(flagdb.BadSyntax, jvm.NewOptions("-jar")[0], "-jar requires the path of a jar file.")
	}
}

// parseGroup parses the group that starts at token i, and reports whether more options may follow.
func (p *parser) parseGroup(l *argumentList, i int) bool {
	t := l.tokens[i]
	p.line.IsIncomplete = p.line.IsIncomplete || t.isUnread
	endsOptions := t.Text == "-jar" || isModuleOption(t.Text) || p.printsAndExits(t.Text) || !hasDashPrefix(t.Text)
	switch {
	case t.isUnread && (l.source == jvm.JDKOptions || !p.canReadFiles && p.hasLaterLauncherOption(l, i)):
		l.groups = append(l.groups, tokenGroup{first: i, end: i + 1})
	case p.wasRejected(t.Option):
		l.addOption(i, i+1, t.Option)
	case l.source == jvm.JDKOptions && (endsOptions || t.Text == "--dry-run"):
		p.rejectOption(flagdb.BadSyntax, t.Option, "JDK_JAVA_OPTIONS must not contain a main class, -jar, -m or an option that exits, such as -version.")
		l.addOption(i, i+1, t.Option)
	case (t.Text == "--source=" || t.Text == "--describe-module=") && p.isJDK9OrLater():
		p.rejectOption(flagdb.BadSyntax, t.Option, strings.TrimSuffix(t.Text, "=")+missingValueDetail)
		l.addOption(i, i+1, t.Option)
	case RequiresValue(t.Text):
		p.parseOptionWithValue(l, i)
	case t.Text == "-jar":
		p.hasJarOption = true
		l.groups = append(l.groups, tokenGroup{first: i, end: i + 1})
	case p.parseSplitOption(l, i):
	case !endsOptions:
		p.recordClassPath(t.Text)
		p.areArgFilesDisabled = p.areArgFilesDisabled || t.Text == "--disable-@files"
		l.addOption(i, i+1, t.Option)
	case !t.isUnread && p.isMisplacedArgument(l, i):
		p.rejectMisplacedArgument(t.Option)
		l.addOption(i, i+1, t.Option)
	default:
		p.parseProgram(l, i)
		return false
	}
	return true
}

// wasRejected reports whether the last diagnostic rejects option, as for a missing @file.
func (p *parser) wasRejected(option jvm.Option) bool {
	last := len(p.line.Diagnostics) - 1
	return last >= 0 && p.line.Diagnostics[last].Option == option && p.line.Diagnostics[last].Verdict == flagdb.Fails
}

func (p *parser) hasLaterLauncherOption(l *argumentList, i int) bool {
	for _, arg := range l.args[l.tokens[i].argIndex+1:] {
		if arg.Text == "-jar" || isClassPath(arg.Text) || strings.HasPrefix(arg.Text, "-X") {
			return true
		}
	}
	return false
}

const missingValueDetail = " requires a value; check whether the variable that supplies it is empty."

// parseOptionWithValue parses an option whose value is the next token.
func (p *parser) parseOptionWithValue(l *argumentList, i int) {
	option := l.tokens[i].Option
	name := lookupLongName(option.Text)
	hasValue := p.hasToken(l, i+1)
	switch {
	case !hasValue && l.source == jvm.JDKOptions:
		p.pendingOption = option.Text
		l.groups = append(l.groups, tokenGroup{first: i, end: i + 1, isOption: name != "", option: option})
	case !hasValue && !p.canReadFiles: // a partial command line from a scanned file
		l.groups = append(l.groups, tokenGroup{first: i, end: i + 1})
	case !hasValue || p.isJDK9OrLater() && hasDashPrefix(l.tokens[i+1].Text):
		p.rejectOption(flagdb.BadSyntax, option, option.Text+missingValueDetail)
		l.addOption(i, i+1, option)
	case name == "":
		p.line.classPath = l.tokens[i+1].Text
		l.groups = append(l.groups, tokenGroup{first: i, end: i + 2})
	default:
		option.Text = name + "=" + l.tokens[i+1].Text
		p.recordClassPath(option.Text)
		if !p.isJDK9OrLater() {
			// This fails even with IgnoreUnrecognizedVMOptions, because the value is parsed as the main class.
			p.rejectOption(flagdb.TooNew, option, name+" requires JDK 9 or later.")
		}
		l.addOption(i, i+2, option)
	}
}

func (p *parser) recordClassPath(option string) {
	if value, found := strings.CutPrefix(option, "--class-path="); found {
		p.line.classPath = value
	}
}

func (p *parser) parseProgram(l *argumentList, i int) {
	t, end := l.tokens[i], i+1
	switch {
	case p.printsAndExits(t.Text):
		l.groups = append(l.groups, tokenGroup{first: i, end: end})
		return
	case isModuleOption(t.Text):
		module, joined := strings.CutPrefix(t.Text, "--module=")
		if !joined && p.hasToken(l, end) {
			module, end = l.tokens[end].Text, end+1
		}
		p.line.Program = []string{"-m", module}
		if !p.isJDK9OrLater() {
			p.rejectOption(flagdb.TooNew, t.Option, "Modules require JDK 9 or later.")
		} else if module == "" || hasDashPrefix(module) {
			p.rejectOption(flagdb.BadSyntax, t.Option, "The option requires a module name.")
		}
	case p.hasJarOption:
		p.line.Program = []string{"-jar", t.Text}
	default:
		p.line.Program = []string{t.Text}
		if hint := describeInvalidMainClass(t.Text); hint != "" && !t.isUnread && !p.isSourceLaunch(t.Text) {
			p.rejectOption(flagdb.BadSyntax, t.Option, "java parses the argument as the main class. "+hint)
		}
	}
	l.groups = append(l.groups, tokenGroup{first: i, end: end})
	for ; l.nextArg < len(l.args); l.nextArg++ { // no @file is expanded past the program
		l.tokens = append(l.tokens, token{Option: l.args[l.nextArg], argIndex: l.nextArg})
	}
	for _, arg := range l.tokens[end:] {
		if !arg.isUnread {
			p.line.AppArgs = append(p.line.AppArgs, arg.Text)
			p.line.AppOrigins = append(p.line.AppOrigins, arg.Origin)
		}
	}
}
