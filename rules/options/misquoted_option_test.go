package options_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestMisquotedOptionFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "'-Xmx3g -Xms2g'", "error misquoted-option", []string{"Quoting", "Use -Xmx3g -Xms2g"}},
		{"21", `'"-Xmx3g' '-Xms2g"'`, "error misquoted-option, error misquoted-option", []string{"quote is part of the argument"}},
		{"21", "'$JAVA_OPTS' -jar app.jar", "error misquoted-option", []string{"No shell expanded"}},
		{"21", "'-Xmx1g -jar app.jar'", "error misquoted-option", []string{"merged several arguments"}},
		{"21", "'-Denv=prod -Xmx1g'", "warning misquoted-option", []string{"includes the options"}},
	})
}

func TestMisquotedOptionLengthLimit(t *testing.T) {
	const prefix = "-Xmx1g -Da="
	for length, isSplit := range map[int]bool{8 << 10: true, 8<<10 + 1: false} {
		argument := prefix + strings.Repeat("x", length-len(prefix))
		arguments := applyRepair(newFacts(t, "21", "'"+argument+"'")).CommandLine.Args
		assertEqual(t, fmt.Sprint("split at length ", length), arguments[0] == "-Xmx1g", isSplit)
	}
}
