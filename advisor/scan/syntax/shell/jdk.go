package shell

import (
	"path"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"

	"mvdan.cc/sh/v3/syntax"
)

// isInstaller matches the commands by which a script installs or selects a JDK.
var isInstaller = lazyregexp.NewMatcher(`^(apt|apt-get|yum|dnf|microdnf|apk|zypper|rpm|dpkg|brew|conda|(update-)?(java-)?alternatives|sdk|jabba|jenv|asdf|mise|module|ln)$`)

// recordJDKSelection records a statement that selects a JDK, regardless of its branch.
func (sc *script) recordJDKSelection(s *extract.Scope, command syntax.Node) {
	var assigns []*syntax.Assign
	switch command := command.(type) {
	case *syntax.DeclClause:
		assigns = command.Args
	case *syntax.CallExpr:
		assigns = command.Assigns
		args := command.Args
		if len(args) > 0 && args[0].Lit() == "sudo" {
			args = args[1:]
		}
		if len(args) > 0 && isInstaller(path.Base(args[0].Lit())) {
			s.RecordJDKArtifacts(sc.textOf(command).Fields())
		}
	}
	for _, assign := range assigns {
		if assign.Name != nil && assign.Value != nil {
			s.RecordJDKVariable(assign.Name.Value, sc.textOf(assign.Value))
		}
	}
}
