package yamlfile

import (
	"strings"
	"unicode/utf8"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/flagdb/lazyinit"

	"go.yaml.in/yaml/v4"
)

// parser maps the scalars of a YAML document to their source spans, which the YAML library does not retain.
type parser struct {
	sourcemap.Indexed
	doc        *extract.Document
	lineStarts []int
	isASCII    bool
	podLimits  jvm.Machine           // of the enclosing pod
	configMaps map[string]*yaml.Node // their data by name; built on first use
}

func newParser(d *extract.Document, source sourcemap.Text) *parser {
	y := &parser{doc: d, Indexed: sourcemap.NewIndexed(source), lineStarts: []int{0}}
	y.isASCII = utf8.RuneCountInString(y.Content) == len(y.Content)
	for i, r := range y.Content {
		if r == '\n' || r == '\r' && !strings.HasPrefix(y.Content[i:], "\r\n") || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			y.lineStarts = append(y.lineStarts, i+utf8.RuneLen(r))
		}
	}
	return y
}

// ParseFlowSequence returns the strings of a JSON array, which is also a YAML flow sequence.
func ParseFlowSequence(d *extract.Document, source sourcemap.Text) []sourcemap.Text {
	y := newParser(d, source)
	var document yaml.Node
	lazyinit.YAML.Init()
	if yaml.Unmarshal([]byte(y.Content), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return y.mapElements(document.Content[0])
}

func (y *parser) offsetOf(node *yaml.Node) int {
	offset := y.lineStarts[min(node.Line, len(y.lineStarts))-1]
	if y.isASCII {
		return min(offset+node.Column-1, len(y.Content))
	}
	y.doc.Budget.ConsumeBytes(node.Column)
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(y.Content[offset:])
		offset += size
	}
	return offset
}

var nodeProperties = lazyregexp.New(`^([&!]\S*\s+)+`)

// mapScalar returns the value of a scalar and its source span, including quotes.
func (y *parser) mapScalar(node *yaml.Node) (value sourcemap.Text, written sourcemap.Span) {
	if node == nil || node.Kind != yaml.ScalarNode || node.Value == "" {
		return nil, sourcemap.Span{}
	}
	start := y.offsetOf(node)
	if node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 {
		start += len(nodeProperties.Get().FindString(y.Content[start:]))
	}
	offset, quoted := start, node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0
	switch {
	case quoted:
		offset++
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		offset += strings.IndexAny(y.Content[offset:], "\r\n") + 1
	}
	value, end := y.alignScalar(node, offset)
	if quoted {
		end += strings.IndexAny(y.Content[end:], `"'`) + 1
	}
	return value, y.Slice(start, end).Bounds()
}

// alignScalar maps the value of node to the source from offset. The two differ only in escapes and whitespace.
func (y *parser) alignScalar(node *yaml.Node, offset int) (value sourcemap.Text, end int) {
	rest, literalStart := node.Value, offset // the source from literalStart to offset equals the value
	advance := func(sourceSize, valueSize int) {
		value = append(value, y.Slice(literalStart, offset)...)
		if valueSize > 0 {
			value = append(value, y.Slice(offset, offset+1).Collapse(rest[:valueSize], sourcemap.Decoded))
			value[len(value)-1].End = y.Slice(offset, offset+max(sourceSize, 1)).Bounds().End - max(1-sourceSize, 0)
		}
		rest, offset = rest[valueSize:], offset+sourceSize
		literalStart = offset
	}
	for rest != "" && offset < len(y.Content) {
		switch c := y.Content[offset]; {
		case c == '\\' && node.Style&yaml.DoubleQuotedStyle != 0:
			advance(measureEscape(y.Content[offset+1], rest))
		case c == '\'' && node.Style&yaml.SingleQuotedStyle != 0:
			advance(2, 1)
		case c == rest[0]:
			rest, offset = rest[1:], offset+1
		case sourcemap.IsSpace(c) && (c == '\r' || !sourcemap.IsSpace(rest[0])):
			advance(1, 0)
		case sourcemap.IsSpace(rest[0]):
			advance(0, 1)
		default:
			return nil, offset
		}
	}
	return append(value, y.Slice(literalStart, offset)...), offset
}

// measureEscape returns the size in bytes of an escape sequence in the source and in the value.
func measureEscape(letter byte, value string) (sourceSize, valueSize int) {
	_, valueSize = utf8.DecodeRuneInString(value)
	switch letter {
	case '\r', '\n':
		return 2, 0
	case 'x':
		return 4, valueSize
	case 'u':
		return 6, valueSize
	case 'U':
		return 10, valueSize
	}
	return 2, valueSize
}

// reservedStart matches a word that cannot start an unquoted scalar, such as a template's {{.
var reservedStart = lazyregexp.New(`\s(["'{[&*!|>%@` + "`]|" + extract.TemplateUnknownText + ")")

// mapValue returns a scalar that is the value of a key.
func (y *parser) mapValue(node *yaml.Node) sourcemap.Text {
	value, written := y.mapScalar(node)
	if value == nil || node.Style != 0 {
		return value
	}
	if m := reservedStart.Get().FindStringIndex(node.Value); m != nil {
		y.doc.AddConstraint(value.Slice(0, m[0]), extract.Constraint{Reason: "the text after the option cannot start an unquoted YAML value"})
	}
	return value.WithItem(sourcemap.NewBareValue(written, ""))
}

// mapElements returns the scalars of a sequence, as words that can be removed from it or added to it.
func (y *parser) mapElements(sequence *yaml.Node) []sourcemap.Text {
	var words []sourcemap.Text
	inBrackets := sequence.Style&yaml.FlowStyle != 0
	for _, node := range sequence.Content {
		value, written := y.mapScalar(resolveAlias(node))
		if value == nil {
			continue
		}
		item := sourcemap.NewElement(written, ", ")
		dash := len(strings.TrimRight(y.Content[:y.offsetOf(node)], sourcemap.Whitespace)) - 1
		switch {
		case node.Kind == yaml.AliasNode || node.Anchor != "" || !inBrackets && y.Content[dash] != '-':
			item.Separator = ""
			y.doc.RequireSingleWord(value, extract.ReasonAnnotatedElement)
		case !inBrackets:
			item.Outer.Start, item.Separator = y.FileOffset(dash), "\n"
			if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
				item.Inner = value.Trim().Bounds()
				item.Outer.End = item.Inner.End
			}
		case node.Style == 0:
			item.QuoteChars = ",[]{}"
		}
		words = append(words, value.WithItem(item))
	}
	if !inBrackets && len(words) == len(sequence.Content) {
		y.constrainSequence(sequence, sourcemap.Join(words))
	}
	return words
}

// constrainSequence ensures that a block sequence whose elements are all removed becomes [], not null.
func (y *parser) constrainSequence(sequence *yaml.Node, elements sourcemap.Text) {
	if !jvmargs.MentionsOption(elements.String()) {
		return
	}
	offset, last := y.FileOffset(y.findCodeEndAbove(sequence.Content[0].Line))+1, elements.Trim().Bounds()
	_, rest := sourcemap.SplitLineAround(y.doc.Source, last)
	if below := y.doc.FindNextCodeLine(last.End + len(rest)); extract.HasAction(y.doc.Source[offset:below.End]) {
		y.doc.AddConstraint(elements, extract.Constraint{Reason: "the option is the last element of a list that a template may add to"})
	} else {
		y.doc.AddConstraint(elements, extract.Constraint{Fallback: &extract.Insertion{Offset: offset, Text: " []"}})
	}
}

var lineComment = lazyregexp.New(`(^|\s)#.*`)

// findCodeEndAbove returns the index of the last character before line that is neither whitespace nor in a comment.
func (y *parser) findCodeEndAbove(line int) int {
	for line--; line > 0; line-- {
		start := y.lineStarts[line-1]
		if code := strings.TrimRight(lineComment.Get().ReplaceAllString(y.Content[start:y.lineStarts[line]], ""), sourcemap.Whitespace); code != "" {
			return start + len(code) - 1
		}
	}
	return 0
}
