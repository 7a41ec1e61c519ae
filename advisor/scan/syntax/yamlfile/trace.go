package yamlfile

import (
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"go.yaml.in/yaml/v4"
)

var (
	// isMatrixKey matches the keys whose values a CI system or a task runner iterates over.
	isMatrixKey = lazyregexp.NewMatcher(`^(matrix|axes|axis|loop|for_?each|with_?(items|list|nested|together|param)|choices|enum|allow_failures)$`)
	// isOptionsListKey matches the keys whose sequence is the options of one JVM, as opposed to alternatives.
	isOptionsListKey = lazyregexp.NewMatcher(`(java|jvm|vm|gc|memory)[\w.-]*(opts|options|args|arguments|flags)$|_opts$`)
)

// traceUses restricts the values that the document uses in ways that the reader does not read:
// in a matrix, through an alias under an unknown key, or in a condition.
func (y *parser) traceUses(node *yaml.Node, key string, matrix *yaml.Node) {
	t := y.doc.Trace
	switch node.Kind {
	case yaml.MappingNode:
		for entry := range slices.Chunk(node.Content, 2) {
			if matrix == nil && (isMatrixKey(entry[0].Value) || y.isTravisMatrix(key, entry[0].Value, entry[1])) {
				y.traceUses(entry[1], entry[0].Value, entry[0])
			} else {
				y.traceUses(entry[1], entry[0].Value, matrix)
			}
		}
	case yaml.AliasNode:
		isRead := node.Alias.Kind == yaml.MappingNode || key == "value" || isEnvironment(key) || slices.Contains(commandKeys, key) || isScriptKey(key) || jvmargs.IsOptionsName(key)
		if matrix != nil || !isRead {
			y.freezeScalars(node.Alias, t.NewRestriction(dataflow.Frozen, dataflow.ReasonAlias, y.FileOffset(y.offsetOf(node))))
		}
	case yaml.ScalarNode:
		if matrix != nil {
			y.freezeScalars(node, t.NewRestriction(dataflow.Frozen, dataflow.ReasonMatrix, y.FileOffset(y.offsetOf(matrix))))
			value, _ := y.mapScalar(node)
			t.RestrictReferences(value, dataflow.Frozen, dataflow.ReasonIterated)
		}
		if key == "if" || key == "when" || key == "condition" || matrix != nil && !jvmargs.MentionsOption(node.Value) && key == matrix.Value {
			for _, name := range jvmargs.IdentifierPattern.Get().FindAllString(node.Value, -1) {
				t.Connect(dataflow.NewVariableNode(name), dataflow.Edge{To: t.NewRestrictionNode(dataflow.Frozen, dataflow.ReasonTested, y.FileOffset(y.offsetOf(node)))})
			}
		}
	default:
		for _, child := range node.Content {
			y.traceUses(child, key, matrix)
		}
	}
}

// isTravisMatrix reports whether value is a list of environments, for each of which Travis CI runs a job.
func (y *parser) isTravisMatrix(parentKey, key string, value *yaml.Node) bool {
	isEnvironmentList := key == "env" && parentKey == "" || key == "jobs" && parentKey == "env"
	return isEnvironmentList && value.Kind == yaml.SequenceNode && len(value.Content) > 1 && strings.Contains(filepath.Base(y.doc.Path), "travis")
}

// repeatsSetting reports whether two elements set the same flag or heap size, which suggests that they are alternatives.
func repeatsSetting(elements []sourcemap.Text) bool {
	seen := map[string]bool{}
	for _, word := range sourcemap.Join(elements).Fields() {
		if setting := settingName.Get().FindString(word.String()); setting != "" && setting != "-XX:CompileCommand=" {
			if seen[setting] {
				return true
			}
			seen[setting] = true
		}
	}
	return false
}

var settingName = lazyregexp.New(`^-(XX:\w+=|Xm[sx])`)

func (y *parser) freezeScalars(node *yaml.Node, restriction dataflow.Restriction) {
	y.doc.Budget.Consume(1)
	if node.Kind == yaml.ScalarNode && jvmargs.MentionsOption(node.Value) {
		_, written := y.mapScalar(node)
		y.doc.Trace.RestrictedSpans = append(y.doc.Trace.RestrictedSpans, dataflow.RestrictedSpan{Span: written, Restriction: restriction})
	}
	for _, child := range node.Content {
		y.freezeScalars(child, restriction)
	}
}
