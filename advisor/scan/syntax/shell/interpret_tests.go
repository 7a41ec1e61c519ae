package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/toolchain"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

var (
	isNumberName = lazyregexp.NewMatcher(`^\w*(ver|version|major|release|spec|feature)(_?(num|number|str|string))?$`)
	isOtherName  = lazyregexp.NewMatcher(`minor|update|patch|build|class|min_|max_|required|^(is|has|check)_`)
	// largeNumber matches a constant such as 180, which is compared with the version's digits and not with its major release.
	largeNumber = lazyregexp.New(`[\s"'][4-9]\d\b|[\s"']\d{3}`)
)

// isVersionNumberName reports whether a variable or function is named for the Java version or its major release.
func isVersionNumberName(name string) bool {
	return isNumberName(name) && !isOtherName(name) && jvmargs.IsVersionName(name)
}

// assumeVersion returns the value that name presumably has if it is set elsewhere, or by code that is not emulated.
func (it *interpreter) assumeVersion(name string) value {
	if it.assumedIndex < 0 || !isVersionNumberName(name) {
		return value{}
	}
	release := it.scope.Doc.Release
	forms := [assumedFormCount]string{strconv.Itoa(release.Major), condition.FormatSpecificationVersion(release), condition.FormatVersion(release)}
	if it.hasAssumption = true; strings.Contains(strings.ToLower(name), "major") {
		return newKnownValue(forms[0])
	}
	return newKnownValue(forms[it.assumedIndex])
}

const assumedFormCount = 3

// decideTest returns the result of test, which evaluates nodes. If that needs an unknown version variable, the
// result must be the same for each form that the version may have.
func (it *interpreter) decideTest(test func() condition.Truth, nodes ...syntax.Node) condition.Truth {
	status := it.status
	truth := test()
	if truth != condition.Independent || !slices.ContainsFunc(nodes, it.dependsOnVersion) {
		return truth
	}
	if it.assumedIndex >= 0 || slices.ContainsFunc(nodes, func(node syntax.Node) bool { return largeNumber.Get().MatchString(" " + it.sourceOf(node)) }) {
		return condition.Undecided
	}
	var results []condition.Truth
	for it.assumedIndex = 0; it.assumedIndex < assumedFormCount; it.assumedIndex++ {
		if it.status, truth = status, test(); truth != condition.Independent {
			results = append(results, truth)
		}
	}
	if it.assumedIndex = -1; len(slices.Compact(results)) != 1 {
		return condition.Undecided
	}
	return results[0]
}

// evaluateTest evaluates [[ ]] or (( )), or a part of the former.
func (it *interpreter) evaluateTest(node syntax.Node) condition.Truth {
	switch test := node.(type) {
	case *syntax.TestClause:
		return it.evaluateTest(test.X)
	case *syntax.ParenTest:
		return it.evaluateTest(test.X)
	case *syntax.ArithmCmd:
		return it.decideTest(func() condition.Truth {
			var result int
			if !it.evaluateExpansion(test, func(config *expand.Config) (err error) { result, err = expand.Arithm(config, test.X); return err }) {
				return condition.Independent
			}
			return condition.FromBool(result != 0)
		}, test)
	case *syntax.Word:
		return it.evaluateUnary("-n", test)
	case *syntax.UnaryTest:
		if word, isWord := test.X.(*syntax.Word); isWord && test.Op != syntax.TsNot {
			return it.evaluateUnary(test.Op.String(), word)
		}
		return it.evaluateTest(test.X).Not()
	case *syntax.BinaryTest:
		left, isLeftWord := test.X.(*syntax.Word)
		right, isRightWord := test.Y.(*syntax.Word)
		switch {
		case test.Op == syntax.AndTest:
			return it.evaluateTest(test.X).And(it.evaluateTest(test.Y))
		case test.Op == syntax.OrTest:
			return it.evaluateTest(test.X).Or(it.evaluateTest(test.Y))
		case isLeftWord && isRightWord:
			return it.decideTest(func() condition.Truth { return it.evaluateBashComparison(left, test.Op, right) }, left, right)
		}
	}
	return it.decideTest(func() condition.Truth { return condition.Independent }, node)
}

func (it *interpreter) evaluateBashComparison(left *syntax.Word, operator syntax.BinTestOperator, right *syntax.Word) condition.Truth {
	subject := it.expandWord(left)
	switch operator {
	case syntax.TsMatch, syntax.TsMatchShort:
		return it.matchGlob(subject, right)
	case syntax.TsNoMatch:
		return it.matchGlob(subject, right).Not()
	case syntax.TsReMatch:
		expression := it.sourceOf(right)
		if strings.ContainsAny(expression, `"'`) || strings.HasPrefix(expression, "$") {
			expanded := it.expandWord(right)
			if subject.isKnown = subject.isKnown && expanded.isKnown; strings.HasPrefix(expression, "$") {
				expression = expanded.text
			} else {
				subject.isKnown, expression = subject.isKnown && len(right.Parts) == 1, regexp.QuoteMeta(expanded.text)
			}
		}
		return matchExpression(subject, expression)
	default:
		if subject.text == "" && strings.HasPrefix(operator.String(), "-") { // [[ ]] reads an empty operand as 0
			subject.text = "0"
		}
		return it.compareValues(subject, operator.String(), it.expandWord(right))
	}
}

func matchExpression(subject value, expression string) condition.Truth {
	if !subject.isKnown {
		return condition.Independent
	}
	isMatch, err := regexp.MatchString(expression, subject.text)
	if err != nil {
		return condition.Independent
	}
	return condition.FromBool(isMatch)
}

func (it *interpreter) matchGlob(subject value, word *syntax.Word) condition.Truth {
	var expression string
	if word.Lit() == "*" {
		return condition.True
	}
	if !subject.isKnown || !it.evaluateExpansion(word, func(config *expand.Config) error {
		glob, err := expand.Pattern(config, word)
		if err == nil {
			expression, err = pattern.Regexp(glob, pattern.EntireString)
		}
		return err
	}) {
		return condition.Independent
	}
	return matchExpression(subject, expression)
}

func (it *interpreter) matchCase(subject *syntax.Word, patterns []*syntax.Word) condition.Truth {
	return it.decideTest(func() condition.Truth {
		truth := condition.False
		for _, word := range patterns {
			truth = truth.Or(it.matchGlob(it.expandWord(subject), word))
		}
		return truth
	}, subject, patterns[0])
}

// evaluateTestCommand evaluates the arguments of [ or test.
func (it *interpreter) evaluateTestCommand(args []*syntax.Word) condition.Truth {
	if last := len(args) - 1; last >= 0 && args[last].Lit() == "]" {
		args = args[:last]
	}
	it.budget.Consume(len(args))
	findOperator := func(operator string) int {
		return slices.IndexFunc(args, func(arg *syntax.Word) bool { return arg.Lit() == operator })
	}
	if i := findOperator("-o"); i > 0 {
		return it.evaluateTestCommand(args[:i]).Or(it.evaluateTestCommand(args[i+1:]))
	} else if i := findOperator("-a"); i > 0 {
		return it.evaluateTestCommand(args[:i]).And(it.evaluateTestCommand(args[i+1:]))
	}
	var nodes []syntax.Node
	for _, arg := range args {
		nodes = append(nodes, arg)
	}
	switch {
	case findOperator("!") == 0:
		return it.evaluateTestCommand(args[1:]).Not()
	case len(args) == 1:
		return it.evaluateUnary("-n", args[0])
	case len(args) == 2:
		return it.evaluateUnary(args[0].Lit(), args[1])
	}
	return it.decideTest(func() condition.Truth {
		if len(args) != 3 {
			return condition.Independent
		}
		return it.compareValues(it.expandWord(args[0]), strings.Trim(it.sourceOf(args[1]), `\"'`), it.expandWord(args[2]))
	}, nodes...)
}

var (
	modularFile = lazyregexp.New(`/(jmods|lib/modules|lib/jrt-fs\.jar)["/]*$`)
	javaProgram = lazyregexp.New(`^"?\$\{?JAVA_HOME\}?"?/bin/java"?$`)
)

func (it *interpreter) evaluateUnary(operator string, operand *syntax.Word) condition.Truth {
	code, major := it.sourceOf(operand), it.scope.Doc.Release.Major
	if operator != "-n" && operator != "-z" {
		switch removal, _, isRemovedLater := toolchain.FindRemovedFile(code); {
		case isRemovedLater && major >= removal.Release:
			return condition.False
		case javaProgram.Get().MatchString(code), isRemovedLater && !strings.Contains(code, "/sh/"): // jre/sh is IBM's, on AIX
			return condition.True
		case modularFile.Get().MatchString(code):
			return condition.FromBool(major >= toolchain.ModularImageRelease)
		}
		return condition.Independent
	}
	return it.decideTest(func() condition.Truth {
		if v := it.expandWord(operand); v.isKnown {
			return condition.FromBool((v.text == "") == (operator == "-z"))
		}
		return condition.Independent
	}, operand)
}

func (it *interpreter) compareValues(left value, operator string, right value) condition.Truth {
	if !left.isKnown || !right.isKnown {
		return condition.Independent
	}
	if !strings.HasPrefix(operator, "-") {
		return condition.Compare(operator, strings.Compare(left.text, right.text))
	}
	a, leftErr := strconv.Atoi(strings.TrimSpace(left.text))
	b, rightErr := strconv.Atoi(strings.TrimSpace(right.text))
	switch {
	case leftErr == nil && rightErr == nil:
		return condition.Compare(operator, cmp.Compare(a, b))
	case it.assumedIndex >= 0: // the script cannot mean this form of the version
		return condition.Independent
	}
	return condition.False // the shell reports that an integer is expected
}
