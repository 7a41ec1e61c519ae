package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/rules"
)

func newExplainCommand() *cli.Command {
	return &cli.Command{
		Name:  "explain",
		Usage: "Show a flag across releases, or the reasoning of a rule",
		UsageText: `jvet explain FLAG|RULE

jvet explain UseConcMarkSweepGC
jvet explain heap-too-small
jvet explain                       lists the rules`,
		Flags: newOutputFlags(),
		Action: func(c *cli.Context) error {
			args, _ := getJavaArgs(c)
			if args = slices.Concat(c.Args().Slice(), args); len(args) > 1 {
				return errors.New("explain accepts one flag or rule")
			}
			explanation, err := findExplanation(strings.TrimSpace(strings.Join(args, "")))
			if err != nil {
				return err
			}
			return writeOutput(c, explanation)
		},
	}
}

func findExplanation(query string) (report.Writable, error) {
	var list ruleList
	var names []string
	for _, rule := range rules.All() {
		if strings.EqualFold(string(rule.ID), strings.Trim(query, "[]")) {
			return ruleDescription{string(rule.ID), rule.Title, rule.Explanation}, nil
		}
		list, names = append(list, ruleDescription{Name: string(rule.ID), Title: rule.Title}), append(names, string(rule.ID))
	}
	if query == "" {
		return list, nil
	}
	if history, found := findFlagHistory(query); found {
		return history, nil
	}
	name := extractFlagName(query)
	suggestions := slices.Concat(flagdb.SuggestWords(name, names), flagdb.SuggestFlags(name))
	if strings.HasPrefix(query, "-") { // a value may be concatenated with the name
		name = extractFlagName(jvm.Mask(query))
	}
	if len(suggestions) == 0 {
		return nil, fmt.Errorf("no flag or rule is named %q; \"jvet explain\" lists the rules", name)
	}
	return nil, fmt.Errorf("no flag or rule is named %q; did you mean %s?", name, strings.Join(suggestions, ", "))
}

type ruleDescription struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Explanation string `json:"explanation,omitempty"`
}

func (r ruleDescription) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, r)
	}
	p := report.NewPrinter(w)
	p.Paragraph(r.Name+": ", "  ", r.Title)
	for _, paragraph := range splitParagraphs(r.Explanation) {
		p.Line("")
		p.Paragraph("", "", paragraph)
	}
	return p.Flush()
}

// splitParagraphs splits a rule's explanation at its blank lines, and joins the lines of each paragraph.
func splitParagraphs(text string) []string {
	all := strings.Split(text, "\n\n")
	for i, paragraph := range all {
		all[i] = strings.Join(strings.Fields(paragraph), " ")
	}
	return all
}

type ruleList []ruleDescription

func (l ruleList) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, l)
	}
	var rows []report.Metric
	for _, rule := range l {
		rows = append(rows, report.Metric{Label: rule.Name, Value: rule.Title})
	}
	p := report.NewPrinter(w)
	p.Metrics(rows)
	return p.Flush()
}
