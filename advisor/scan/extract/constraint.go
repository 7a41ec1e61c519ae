package extract

import (
	"strings"

	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// Constraint requires that a rewrite keeps at least one of a set of words, because the file would
// otherwise be invalid or change its meaning.
type Constraint struct {
	WordOffsets  []int
	Reason       string
	IsSingleWord bool       // the word must not become several words either
	Fallback     *Insertion // if non-nil, the insertion that allows all words to be removed
}

// The reasons for a Constraint that several readers share.
const (
	ReasonSingleArgument   = "the option is passed as exactly one argument"
	ReasonBecomesEmpty     = "the value or command would become empty, which changes its meaning"
	ReasonAnnotatedElement = "the list element has an anchor, an alias or a comment"
)

// AddConstraint applies n to the words of value, if value contains options.
func (d *Document) AddConstraint(value sourcemap.Text, n Constraint) {
	if !jvmargs.MentionsOption(value.String()) {
		return
	}
	for _, word := range value.Fields() {
		n.WordOffsets = append(n.WordOffsets, word[0].Start)
	}
	d.Budget.Consume(len(n.WordOffsets))
	d.Constraints = append(d.Constraints, n)
}

// RequireSingleWord records that word must remain exactly one word.
func (d *Document) RequireSingleWord(word sourcemap.Text, reason string) {
	d.AddConstraint(word, Constraint{Reason: reason, IsSingleWord: true})
}

// RecordSingleArgument constrains an argument that comes from a variable or its default. If it became
// empty, java would treat the empty argument as the main class.
func (d *Document) RecordSingleArgument(argument sourcemap.Text, word sourcemap.Span) {
	if len(argument) > 0 && (!word.Contains(argument[0].Span) || strings.Contains(d.Source[word.Start:argument[0].Start], "$")) {
		d.RequireSingleWord(argument, ReasonSingleArgument)
	}
}

// Insertion is text to insert at an offset.
type Insertion struct {
	Offset int
	Text   string
}
