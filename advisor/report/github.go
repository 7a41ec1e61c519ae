package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"jvet/advisor"
)

// writeGitHub writes the workflow commands with which GitHub Actions annotates a pull request.
func (r Report) writeGitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	p := NewPrinter(w)
	for _, f := range r.Findings {
		command := [...]string{advisor.Info: "notice", advisor.Warning: "warning", advisor.Error: "error"}[f.Severity]
		properties := joinNonEmpty(",", formatIf(f.File != "", "file=%s", property.Replace(filepath.ToSlash(f.File))),
			formatIf(f.Line > 0, "line=%d", f.Line), formatIf(f.Column > 0, "col=%d", f.Column), "title="+property.Replace(string(f.Rule)))
		p.Line(fmt.Sprintf("::%s %s::%s", command, properties, data.Replace(joinNonEmpty("\n", f.Message, f.Detail))))
	}
	return p.Flush()
}
