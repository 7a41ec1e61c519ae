// Package dockerfile reads the JVM options in Dockerfiles and Containerfiles.
package dockerfile

import (
	"encoding/json"
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/syntax/shell"
	"jvet/advisor/scan/syntax/yamlfile"
	"jvet/advisor/scan/toolchain"
)

var (
	escapeDirective = lazyregexp.New("(?i)^(?:#.*\n)*?#\\s*escape\\s*=\\s*`")
	heredocPattern  = lazyregexp.New(`(?:^|\s|\d)<<-?["']?([A-Za-z_]\w*)["']?`)
	instructionFlag = lazyregexp.New(`^(--[\w-]+(=\S*)?\s+)+`)
)

// stage is the part of a Dockerfile from one FROM to the next.
type stage struct {
	*extract.Scope
	entrypoint, cmd sourcemap.Text
	inheritsCmd     bool
	arguments       map[string]bool // the variables that only ARG defines
}

type parser struct {
	*stage
	global *extract.Scope // the ARGs before the first FROM
	stages map[string]*stage
	err    error
}

// Read reads a Dockerfile.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	s.Grammar = extract.DockerInstruction
	d := &parser{stage: &stage{Scope: s, arguments: map[string]bool{}}, global: s, stages: map[string]*stage{}}
	continuation := `\`
	if escapeDirective.Get().MatchString(source.String()) {
		continuation = "`"
	}
	indexed := sourcemap.NewIndexed(source)
	for start := 0; start < len(indexed.Content); {
		end := findInstructionEnd(indexed.Content, start, continuation)
		lines := indexed.Slice(start, end).Lines("#", continuation)
		if start = end; len(lines) == 0 {
			continue
		}
		var body sourcemap.Text
		if m := heredocPattern.Get().FindStringSubmatch(lines[0].String()); m != nil {
			if bodyEnd, next, found := findHeredocEnd(indexed.Content, end, m[1]); found {
				body, start = indexed.Slice(end, bodyEnd), next
			} else {
				s.Doc.Budget.ConsumeBytes(len(indexed.Content) - end)
			}
		}
		s.AddStatement(slices.Concat(lines[0], body).Bounds())
		d.readInstruction(lines[0], body)
	}
	d.endStage()
	if d.Container != nil && d.Scope != s {
		d.Container.IsBuildStage = false
	}
	return d.err
}

func findInstructionEnd(source string, start int, continuation string) int {
	end := start
	for line := range strings.Lines(source[start:]) {
		end += len(line)
		if line = strings.Trim(line, sourcemap.Whitespace); line != "" && line[0] != '#' && !strings.HasSuffix(line, continuation) {
			break
		}
	}
	return end
}

func findHeredocEnd(source string, start int, marker string) (end, next int, found bool) {
	for line := range strings.Lines(source[start:]) {
		if strings.Trim(line, sourcemap.Whitespace) == marker {
			return start, start + len(line), true
		}
		start += len(line)
	}
	return 0, 0, false
}

func (d *parser) readInstruction(line, body sourcemap.Text) {
	content := line.String()
	name := content[:strings.IndexAny(content+" ", sourcemap.Whitespace)]
	args := line.SliceFrom(len(name)).Trim()
	args = args.SliceFrom(len(instructionFlag.Get().FindString(args.String())))
	d.Reads = nil
	switch strings.ToUpper(name) {
	case "ONBUILD":
		d.readInstruction(args, body)
	case "FROM":
		d.readFrom(args)
	case "ARG":
		d.readArg(args)
	case "ENV":
		d.RecordRemovedFile(args)
		d.readEnv(args)
	case "ENTRYPOINT":
		if d.entrypoint = args; d.inheritsCmd { // ENTRYPOINT resets the CMD of the base stage
			d.cmd = nil
		}
	case "CMD":
		d.cmd, d.inheritsCmd = args, false
	case "RUN":
		d.RecordJDKArtifacts(slices.Concat(args.Fields(), body.Fields()))
		d.readCommand(args, body)
	case "HEALTHCHECK":
		d.readCommand(args.SliceFrom(len("CMD")).Trim(), nil)
	case "COPY", "ADD":
		d.RecordRemovedFile(args)
		d.RecordJDKArtifacts(line.Fields())
		if words := args.Fields(); body != nil && len(words) > 1 {
			d.recordError(d.ReadFile(words[len(words)-1].String(), body))
		}
	}
}

func (d *parser) recordError(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *parser) readFrom(args sourcemap.Text) {
	words := args.Fields()
	if len(words) == 0 {
		return
	}
	d.endStage()
	image := d.global.Interpolate(words[0]).String()
	if base := d.stages[strings.ToLower(image)]; base != nil {
		d.stage = &stage{Scope: base.NewChild(), entrypoint: base.entrypoint, cmd: base.cmd, inheritsCmd: true, arguments: map[string]bool{}}
	} else {
		d.stage = &stage{Scope: d.Doc.NewScope(), arguments: map[string]bool{}}
		offset := words[0][0].Start
		d.Container = d.Doc.InternContainer(extract.Container{Image: image, ImageOffset: offset, IsImageVariable: image != words[0].String(), IsBuildStage: true})
		d.Depth, d.Grammar = d.global.Depth, extract.DockerInstruction
		d.AddJDKSource(extract.ImageSource, sourcemap.Text{words[0].Collapse(image, sourcemap.Decoded)})
	}
	if len(words) == 3 {
		d.stages[strings.ToLower(words[2].String())] = d.stage
	}
}

func (d *parser) readArg(args sourcemap.Text) {
	for _, word := range args.Fields() {
		name, _, _ := word.CutAssignment()
		if d.Variables[name] == nil || d.arguments[name] {
			d.arguments[name] = true
		}
		if v := d.global.Variables[word.String()]; v != nil {
			d.Variables[v.Name] = v
		}
		d.AddAssignment(word)
	}
}

func (d *parser) readEnv(args sourcemap.Text) {
	words := args.Fields()
	if len(words) > 1 && !strings.Contains(words[0].String(), "=") { // ENV NAME value
		name := words[0].String()
		value := args.SliceFrom(len(name)).Trim()
		delete(d.arguments, name)
		d.DefineVariable(name, d.Interpolate(value.Unquote().WithItem(sourcemap.NewBareValue(value.Bounds(), ""))))
		return
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		for strings.HasSuffix(word.String(), `\`) && i+1 < len(words) { // an escaped space
			i++
			word = slices.Concat(word.Slice(0, len(word.String())-1), sourcemap.Text{sourcemap.NewSpace(word.Bounds().End)}, words[i])
		}
		name, _, _ := word.CutAssignment()
		delete(d.arguments, name)
		d.AddAssignment(word.Unescape(`"`))
	}
}

func (d *parser) readCommand(args, body sourcemap.Text) {
	if body != nil && !strings.HasPrefix(args.String(), "<<") {
		marker := heredocPattern.Get().FindStringSubmatch(args.String())[1]
		newline := func(s string) sourcemap.Text {
			return sourcemap.Text{{Value: s, Kind: sourcemap.Decoded, Span: sourcemap.Span{Start: args.Bounds().End, End: args.Bounds().End}}}
		}
		args = slices.Concat(args, newline("\n"), body, newline(marker+"\n"))
	} else if body != nil {
		if args = body; strings.HasPrefix(body.String(), "#!") && !shell.HasShebang(body.String()) {
			return
		}
	}
	if words, ok := d.parseExecForm(args); ok {
		d.readExecForm(words)
	} else if content := args.String(); jvmargs.MentionsJVM(content) || strings.Contains(content, "_OPTS") || toolchain.MentionsRemoval(content) || d.Doc.Trace != nil {
		// SHELL may have selected PowerShell, so a parse error is reported only if the command contains options.
		if err := d.ReadScript(args); jvmargs.MentionsOption(content) {
			d.recordError(err)
		}
	}
}

// readExecForm reads a command in JSON form, in which Docker expands nothing.
func (d *parser) readExecForm(words []sourcemap.Text) {
	d.Grammar = extract.DockerExecForm
	d.recordError(d.AddArgv(words))
	d.Grammar = extract.DockerInstruction
}

// parseExecForm parses ["java", "-jar", …]. Docker treats anything that is not valid JSON as the shell form.
func (d *parser) parseExecForm(args sourcemap.Text) ([]sourcemap.Text, bool) {
	if content := args.String(); !strings.HasPrefix(content, "[") || !json.Valid([]byte(content)) {
		return nil, false
	}
	return yamlfile.ParseFlowSequence(d.Doc, args), true
}

// endStage reads the stage's ENTRYPOINT and CMD, which see its ENV but not its ARG variables.
func (d *parser) endStage() {
	if d.Scope == d.global {
		d.readLaunch()
		return
	}
	for name := range d.arguments {
		d.recordArgumentUse(name)
		delete(d.Variables, name)
	}
	d.readLaunch()
	d.Close()
}

// recordArgumentUse records a reference to the build argument name in a java command that a shell runs at launch.
func (d *parser) recordArgumentUse(name string) {
	for _, command := range []sourcemap.Text{d.entrypoint, d.cmd} {
		d.Doc.Budget.ConsumeBytes(len(command.String()))
		words, isExec := d.parseExecForm(command)
		if isExec && (len(words) == 0 || !jvmargs.RunsScript(words[:max(len(words)-1, 1)])) || !jvmargs.MentionsJVM(command.String()) {
			continue
		}
		for _, m := range extract.ReferencePattern.Get().FindAllStringIndex(command.String(), -1) {
			if reference := command.Slice(m[0], m[1]); strings.Trim(reference.String(), "${}") == name {
				d.Doc.Misquotes = append(d.Doc.Misquotes, extract.Misquote{Offset: reference[0].Start, Kind: extract.BuildArgumentAtRunTime, Variable: name, Argument: reference.String()})
			}
		}
	}
}

func (d *parser) readLaunch() {
	entrypoint, isExec := d.parseExecForm(d.entrypoint)
	cmd, cmdIsExec := d.parseExecForm(d.cmd)
	switch {
	case isExec && cmdIsExec:
		d.RecordShellEntrypoint(slices.Concat(entrypoint, cmd))
	case isExec:
		d.RecordShellEntrypoint(entrypoint)
	case len(d.entrypoint) > 0:
		d.RecordMissingExec(d.entrypoint)
	case cmdIsExec:
		d.RecordShellEntrypoint(cmd)
	default:
		d.RecordMissingExec(d.cmd)
	}
	if isExec && cmdIsExec && (jvmargs.FindJava(d.Doc.Source, slices.Concat(entrypoint, cmd[:min(len(cmd), 1)])) >= 0 && jvmargs.FindJava(d.Doc.Source, cmd) != 0 ||
		jvmargs.FindJava(d.Doc.Source, entrypoint) >= 0 || jvmargs.FindJava(d.Doc.Source, cmd) < 0 && len(entrypoint) > 0 && jvmargs.RunsScript(entrypoint)) {
		d.readExecForm(slices.Concat(entrypoint, cmd))
		return
	}
	d.readCommand(d.entrypoint, nil)
	if t := d.Doc.Trace; t != nil && len(d.entrypoint) > 0 && len(cmd) > 0 && strings.HasPrefix(cmd[0].String(), "-") {
		t.RestrictedSpans = append(t.RestrictedSpans, dataflow.RestrictedSpan{Span: d.cmd.Bounds(), Restriction: t.NewRestriction(dataflow.Frozen, dataflow.ReasonUnknownCommand, d.entrypoint[0].Start)})
	}
	d.readCommand(d.cmd, nil)
}
