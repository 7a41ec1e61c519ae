package cli

import (
	"fmt"
	"strings"
	"testing"

	"jvet/rules"
	"jvet/testdata/jdks"
)

const rulesPreface = `# Rules

Each finding names its rule in brackets. ` + "`jvet explain RULE`" + ` prints the text below; ` + "`--ignore RULE` or `JVET_IGNORE`" + ` suppresses a rule.

<!-- Generated from the rules: make docs -->

| Rule | Finds |
|---|---|
`

func TestRulesDocs(t *testing.T) {
	escape := strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`, "$", `\$`, "|", `\|`).Replace
	var table, sections strings.Builder
	for _, rule := range rules.All() {
		if rule.Title == "" || rule.Explanation == "" || strings.Contains(table.String(), "["+string(rule.ID)+"]") {
			t.Errorf("%s needs a title, an explanation and a unique id", rule.ID)
		}
		fmt.Fprintf(&table, "| [%s](#%[1]s) | %s |\n", rule.ID, escape(rule.Title))
		fmt.Fprintf(&sections, "\n## %s\n\n%s\n", rule.ID, escape(strings.Join(splitParagraphs(rule.Explanation), "\n\n")))
	}
	assertDocCurrent(t, jdks.TestdataPath("..", "docs", "rules.md"), rulesPreface+table.String()+sections.String())
}
