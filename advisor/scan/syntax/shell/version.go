package shell

import (
	"slices"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

// versionTests records how a script depends on the Java version.
type versionTests struct {
	// derived contains the variables and functions whose value is derived from the version.
	derived        map[string]bool
	testCache      map[syntax.Node]bool
	hasVersionTest bool
	// armTruths contains, for each version test, whether each arm runs on the document's release.
	armTruths map[*syntax.Stmt][]condition.Truth
	// tested and untested contain the variables that are read inside a version test, and outside any.
	tested, untested map[string]bool
}

func (sc *script) findVersionTests(file *syntax.File) {
	sc.derived = map[string]bool{}
	// A function may test a variable that is assigned later in the file, so iterate to a fixed point.
	for found, pass := -1, 0; found < len(sc.derived); pass++ {
		sc.budget.ConsumeBytes(pass * len(sc.Content))
		found = len(sc.derived)
		sc.classifyReads(file)
	}
}

func (sc *script) classifyReads(file *syntax.File) {
	sc.testCache, sc.tested, sc.untested = map[syntax.Node]bool{}, map[string]bool{}, map[string]bool{}
	sc.collectVersionUses(file, false, "")
}

var constantPattern = lazyregexp.New(`^["']?(?i:true|false|yes|no|y|n|on|off|old|new|[\d.]*)["']?$`)

func (sc *script) collectVersionUses(root syntax.Node, tested bool, target string) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			b, ok := sc.parseBranch(node)
			if !ok || b.guardedFrom == len(b.arms) && b.excludedArms == nil {
				break
			}
			sc.hasVersionTest = true
			for _, statement := range slices.Concat(b.excludedArms...) {
				sc.collectVersionUses(statement, true, "")
			}
			for i, arm := range b.arms {
				for _, statement := range arm {
					sc.collectVersionUses(statement, tested || i >= b.guardedFrom, "")
				}
			}
			return false
		case *syntax.CallExpr:
			if !tested && isProbe(node.Args) { // the options of a feature probe are used only if it succeeds
				sc.collectVersionUses(node, true, "")
				return false
			}
		case *syntax.FuncDecl:
			if body := sc.sourceOf(node.Body); node.Name != nil && (probesVersion(body) || !jvmargs.MentionsOption(body) && sc.namesVersion(body)) {
				sc.derived[node.Name.Value] = true
			}
		case *syntax.Assign:
			if node == root || node.Name == nil || node.Value == nil {
				break
			}
			value := sc.sourceOf(node.Value)
			if tested && constantPattern.Get().MatchString(value) || strings.ContainsAny(value, "$`") && sc.isVersionTest(node.Value) && (!jvmargs.MentionsOption(value) || probesVersion(value)) {
				sc.derived[node.Name.Value] = true
			}
			sc.collectVersionUses(node, tested, node.Name.Value)
			return false
		case *syntax.ParamExp:
			if node.Param != nil && node.Param.Value != target {
				sc.tested[node.Param.Value] = sc.tested[node.Param.Value] || tested
				sc.untested[node.Param.Value] = sc.untested[node.Param.Value] || !tested
			}
		}
		return true
	})
}

func (sc *script) isVersionTest(node syntax.Node) bool {
	isMatch, cached := sc.testCache[node]
	if !cached {
		start, end := sc.findExtent(node)
		if strings.Contains(sc.Content[start:end], "$?") {
			// $? is the status of the command on the previous line.
			above := strings.TrimRight(sc.Content[:strings.LastIndexByte(sc.Content[:start], '\n')+1], sourcemap.Whitespace)
			start = strings.LastIndexByte(above, '\n') + 1
		}
		isMatch = probesVersion(sc.Content[start:end]) || sc.namesVersion(sc.Content[start:end])
		sc.testCache[node] = isMatch
	}
	return isMatch
}

func probesVersion(code string) bool {
	for line := range strings.Lines(code) {
		if (jvmargs.MentionsJava(strings.ToLower(line)) || strings.Contains(line, "-version")) && jvmargs.IsVersionProbe(line) {
			return true
		}
	}
	return false
}

// namesVersion reports whether code reads a variable, or calls a function, that returns the version.
func (sc *script) namesVersion(code string) bool {
	arithmetic := strings.Contains(code, "((")
	for start := 0; start < len(code); start++ {
		end := start
		for end < len(code) && sourcemap.IsNameByte(code[end]) {
			end++
		}
		if name, before := code[start:end], strings.TrimRight(code[:start], "{"); name != "" {
			// In any other position the name is a literal, as in [ "$1" = version ].
			read := strings.HasSuffix(before, "$") || arithmetic
			before = strings.TrimRight(before, " \t")
			called := before == "" || sourcemap.EndsWithAny(before, "(`!&|;\n") || strings.HasSuffix(before, "if")
			if (read || called) && sc.isVersionSymbol(name) {
				return true
			}
		}
		start = end
	}
	return false
}

func (sc *script) isVersionSymbol(name string) bool {
	return sc.derived[name] || jvmargs.IsVersionName(name)
}

// isReadOnlyUnderTest reports whether the variable name is read only inside version tests.
func (sc *script) isReadOnlyUnderTest(name string) bool {
	return sc.tested[name] && !sc.untested[name]
}
