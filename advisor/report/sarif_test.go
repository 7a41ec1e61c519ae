package report

import (
	"strings"
	"testing"

	"jvet/advisor"
)

func TestSARIFAndGitHubEscaping(t *testing.T) {
	r := Report{Findings: []Finding{{
		Rule: "bad-value", Severity: advisor.Info, Message: "100% [a](b) ${0}", Detail: "::error::x", File: "c:d/a b,#.sh", Line: 2, Column: 3,
	}}}
	for format, expected := range map[Format][]string{
		GitHub: {"::notice file=c%3Ad/a b%2C#.sh,line=2,col=3,title=bad-value::100%25 [a](b) ${0}%0A::error::x\n"},
		SARIF:  {`"uri": "./c:d/a%20b,%23.sh"`, `"text": "100% \\[a\\](b) ${{0}}\n::error::x"`, `"level": "note"`},
	} {
		var out strings.Builder
		if err := r.Write(&out, format); err != nil {
			t.Fatal(err)
		}
		for _, want := range expected {
			if !strings.Contains(out.String(), want) {
				t.Errorf("no %s in %s", want, out.String())
			}
		}
	}
}
