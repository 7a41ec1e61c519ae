// Package yamlfile reads the JVM options in Kubernetes, Compose, Helm and CI files.
package yamlfile

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/flagdb/lazyinit"

	"go.yaml.in/yaml/v4"
)

var (
	isOptionsKey = lazyregexp.NewMatcher(`java|jvm|opts|options|args|flags|gc|heap|argline`)
	isJVMSection = lazyregexp.NewMatcher(`^(java|jvm)[_-]?(opts|options|args|config)?$`)
	isScriptKey  = lazyregexp.NewMatcher(`^(run|shell|cmd|commands|(before_)?install)$|script$`)
)

// Read reads Kubernetes manifests, Compose files, Helm values and CI pipelines. They nest containers
// differently, but describe them with nearly the same keys.
func Read(s *extract.Scope, name string, source sourcemap.Text) error {
	y := newParser(s.Doc, source)
	offset := source.Bounds().Start
	return y.decodeDocuments(func(document *yaml.Node) {
		scope := s
		if y.detectComposeFile(name, document) {
			scope = newComposeScope(s, offset)
		}
		scope.Container = s.Doc.InternContainer(extract.Container{Offset: offset, Machine: parseChartLimits(name, document, y.Content)})
		y.readNode(scope, "", document)
		if y.doc.Trace != nil {
			y.traceUses(document, "", nil)
		}
	})
}

// decodeDocuments calls read with the root of each document.
func (y *parser) decodeDocuments(read func(root *yaml.Node)) error {
	input := &io.LimitedReader{R: strings.NewReader(y.Content)}
	lazyinit.YAML.Init()
	for decoder := yaml.NewDecoder(input); ; {
		var document yaml.Node
		input.N = complexity.MaxParseSize
		switch err := decoder.Decode(&document); {
		case input.N == 0:
			return complexity.ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return y.newSyntaxError(err)
		}
		for _, root := range document.Content {
			read(root)
		}
	}
}

func (y *parser) newSyntaxError(err error) error {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	line := failure.Mark.Line
	offset := min(y.lineStarts[min(max(line, 1), len(y.lineStarts))-1], len(y.Content)-1)
	return &extract.SyntaxError{Offset: y.FileOffset(offset), Reason: failure.Message}
}

// readNode reads the value of the key name. It skips aliases, because their targets are read at the anchor.
func (y *parser) readNode(s *extract.Scope, name string, node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			y.readNode(s, name, child)
		}
		return
	}
	y.recordJDKVersions(s, node)
	defer func(guard *sourcemap.Guard, limits jvm.Machine) { s.Guard, y.podLimits = guard, limits }(s.Guard, y.podLimits)
	if truth := y.evaluateStep(node); truth != condition.Independent {
		s.Guard = s.NewGuard(truth, y.FileOffset(y.offsetOf(node)))
	}
	child := s.NewChild()
	defer child.Close()
	if (name == "containers" || name == "initContainers") && s.Grammar != extract.Compose {
		child.Grammar = extract.Kubernetes
	}
	child.Container = cmp.Or(y.parseContainer(node, name), s.Container)
	if c := child.Container; c != s.Container && c.Image != "" {
		child.AddJDKSource(extract.ImageSource, sourcemap.Text{{Value: c.Image, Start: c.ImageOffset}})
		y.recordMountedJDK(child, node)
	}
	entries := listPairs(node, 0)
	s.Doc.Budget.Consume(len(entries))
	if findNode(node, "containers") != nil {
		y.podLimits = parseLimits(node)
	}
	y.readVariable(child, node)
	y.readEnvironmentSources(child, node)
	for _, p := range entries {
		if isEnvironment(p.key.Value) {
			y.readEnvironment(child, p.key.Value, resolveAlias(p.value))
		}
	}
	y.readCommand(child, node)
	for _, p := range entries {
		y.readEntry(child, name, p)
	}
	for entry := range slices.Chunk(node.Content, 2) {
		y.recordStatement(s, entry[0], entry[1])
		if key := entry[0].Value; !isEnvironment(key) {
			inMatrix, guard := s.InMatrix, s.Guard
			if s.InMatrix = inMatrix || isMatrixKey(key); jvmargs.NamesRelease(key) && findNode(entry[1], "image") == nil {
				s.Guard = s.NewNameGuard(key, y.FileOffset(y.offsetOf(entry[0])))
			}
			y.readNode(s, key, entry[1])
			s.InMatrix, s.Guard = inMatrix, guard
		}
	}
}

// evaluateStep returns whether node applies to the document's release, if it is a CI step or an Ansible task for specific
// versions, or a row of a build matrix.
func (y *parser) evaluateStep(node *yaml.Node) condition.Truth {
	for entry := range slices.Chunk(node.Content, 2) {
		switch key, value := strings.ToLower(entry[0].Value), entry[1].Value; {
		case (key == "if" || key == "when") && strings.Contains(value, extract.TemplateUnknownText):
			_, written := y.mapScalar(entry[1])
			return y.doc.EvaluateTemplateCondition(strings.Trim(y.doc.Source[written.Start:written.End], `${}" `))
		case key == "if" || key == "when":
			return y.doc.EvaluateTemplateCondition(value)
		case slices.Contains([]string{"java", "jdk", "java-version"}, key) && value != "" && strings.Trim(value, "0123456789.") == "":
			return y.doc.EvaluateTemplateCondition("java_version == " + value)
		}
	}
	return condition.Independent
}

// recordStatement makes an ignore directive above key apply to all of value.
func (y *parser) recordStatement(s *extract.Scope, key, value *yaml.Node) {
	last := value
	if value.Kind == yaml.SequenceNode && len(value.Content) > 0 {
		last = value.Content[len(value.Content)-1]
	}
	bounds := sourcemap.Span{}
	if last.Kind == yaml.ScalarNode && (last != value || jvmargs.MentionsOption(value.Value)) {
		_, bounds = y.mapScalar(last)
		bounds.Start = y.FileOffset(y.offsetOf(key))
	}
	s.AddStatement(bounds)
}

func isEnvironment(key string) bool {
	return slices.Contains([]string{"env", "environment", "variables", "extraEnv", "extraEnvs", "extraEnvVars", "envVars", "literals"}, key)
}

func (y *parser) readEnvironment(s *extract.Scope, key string, node *yaml.Node) {
	switch node.Kind {
	case yaml.MappingNode:
		for _, p := range listPairs(node, 0) {
			y.recordStatement(s, p.key, p.value)
			switch value := resolveAlias(p.value); value.Kind {
			case yaml.ScalarNode:
				defineVariable(s, p.key.Value, y.mapValue(value))
			case yaml.SequenceNode: // such as Travis CI's env.global
				y.readEnvironment(s, p.key.Value, value)
			default:
				y.readNode(s, p.key.Value, p.value)
			}
		}
	case yaml.SequenceNode:
		for _, child := range node.Content {
			word, _ := y.mapScalar(resolveAlias(child))
			if name, value, found := word.CutAssignment(); found {
				s.AddStatement(word.Bounds())
				bare := value.Unquote()
				if key == "environment" && len(bare.String()) < len(value.String()) && jvmargs.HasMultipleOptions(bare.String()) {
					s.AddMisquote(value, extract.LiteralComposeQuotes)
				}
				defineVariable(s, name, bare)
			}
			y.readVariable(s, child)
		}
	default:
		// Helm charts accept a variable list as one string, which they render as a template.
		if nested, _ := y.mapScalar(node); jvmargs.MentionsOption(node.Value) {
			_ = s.ReadFile("env.yaml", nested)
		}
	}
}

// readVariable reads {name: JAVA_OPTS, value: …}.
func (y *parser) readVariable(s *extract.Scope, node *yaml.Node) {
	if name, value := findNode(node, "name"), findNode(node, "value"); name != nil && value != nil {
		y.recordStatement(s, name, value)
		defineVariable(s, name.Value, y.mapValue(value))
	} else if source := findNode(node, "valueFrom"); name != nil && source != nil {
		y.readIndirectVariable(s, name.Value, source)
	}
}

func defineVariable(s *extract.Scope, name string, value sourcemap.Text) {
	s.RecordUnexpandedVariable(name, value)
	s.DefineVariable(name, s.Interpolate(value))
}

var commandKeys = []string{"entrypoint", "command", "args"}

// readCommand reads Compose's entrypoint and command, or Kubernetes' command and args.
func (y *parser) readCommand(s *extract.Scope, node *yaml.Node) {
	var words []sourcemap.Text
	add := s.AddArgv
	for _, key := range commandKeys {
		switch part := findNode(node, key); {
		case part == nil:
		case part.Kind == yaml.SequenceNode:
			words = append(words, y.mapElements(part)...)
		case s.Grammar == extract.Compose: // it splits a string into words, and runs no shell
			words, add = append(words, y.mapValue(part).Fields()...), s.AddCommandString
		case len(words) == 0 && key == "command" && !strings.HasPrefix(part.Value, "-"):
			y.readScript(s, part)
		default:
			words = append(words, y.mapValue(part).Fields()...)
		}
	}
	// A script that a template assembles may be incomplete, so its parse error is ignored.
	_ = add(words)
	if s.Grammar != extract.AnyReference {
		s.RecordShellEntrypoint(words)
	}
}

func (y *parser) readScript(s *extract.Scope, node *yaml.Node) {
	if jvmargs.MentionsJVM(node.Value) || y.doc.Trace != nil {
		code, _ := y.mapScalar(node)
		_ = s.ReadScript(s.ExpandForShell(code))
	}
}

// readEntry reads a key that contains a script, an embedded file, or options.
func (y *parser) readEntry(s *extract.Scope, parent string, p pair) {
	key, value := p.key.Value, resolveAlias(p.value)
	scalars := append([]*yaml.Node{value}, value.Content...)
	if value.Kind == yaml.MappingNode || slices.Contains(commandKeys, key) || isEnvironment(key) ||
		y.doc.Trace == nil && !slices.ContainsFunc(scalars, func(scalar *yaml.Node) bool { return jvmargs.MentionsOption(scalar.Value) }) {
		return
	}
	switch {
	case isScriptKey(key):
		for _, node := range scalars {
			y.readScript(s, node)
		}
	case s.Doc.IsKnownFile(key) && value.Style&yaml.LiteralStyle != 0:
		content, _ := y.mapScalar(value)
		_ = s.ReadFile(key, content)
	case !isOptionsKey(key) && key != strings.ToUpper(key) && !isJVMSection(parent):
		y.readOtherEntry(s, key, value)
	case value.Kind == yaml.SequenceNode && s.InMatrix:
		for _, element := range y.mapElements(value) {
			s.SetVariable(key, s.Interpolate(element))
		}
	case value.Kind == yaml.SequenceNode:
		words := y.mapElements(value)
		for i, word := range words {
			words[i] = s.Interpolate(word)
		}
		s.SetVariable(key, sourcemap.Join(words)).Elements = words
		if y.doc.Trace != nil && (isOptionsListKey(key) || isJVMSection(parent)) && !repeatsSetting(words) {
			y.doc.Trace.RouteElements(words, dataflow.NewVariableNode(key))
			y.doc.Trace.RouteElements(words, dataflow.Node{Kind: dataflow.ConventionNode})
		}
	default:
		options := s.Interpolate(stripComments(y.mapValue(value)))
		if s.DefineVariable(key, options); isJVMSection(parent) && y.doc.Trace != nil {
			y.doc.Trace.RouteElements(sourcemap.SplitValue(options), dataflow.Node{Kind: dataflow.ConventionNode})
		}
	}
}

// readOtherEntry reads the options under a key that is not named for them, which are not repairable.
func (y *parser) readOtherEntry(s *extract.Scope, key string, value *yaml.Node) {
	if y.doc.Trace != nil || key == "value" && len(s.OptionLists) > 0 { // readVariable has read it
		return
	}
	for _, node := range append([]*yaml.Node{value}, value.Content...) {
		if text, _ := y.mapScalar(node); s.IsSetting(key, s.Interpolate(stripComments(text))) {
			s.SetVariable(key, s.Interpolate(stripComments(text)))
		}
	}
}

// stripComments drops the comment lines of a block that will become a file of options.
func stripComments(block sourcemap.Text) sourcemap.Text {
	if !strings.Contains(block.String(), "#") {
		return block
	}
	return sourcemap.Join(block.Lines("#", ""))
}
