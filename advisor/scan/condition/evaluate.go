package condition

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb"
)

// maxCodeLength limits the bytes of a condition, which bounds the recursion. Real conditions have fewer than 300.
const maxCodeLength = 1000

var negation = lazyregexp.New(`^(?i:!|-?not\b)`)

// Evaluate returns the value of a boolean expression of Groovy, Kotlin, Scala, PowerShell, a batch file,
// a template or a CI system. If release is unknown, each test of the version is Undecided.
func Evaluate(code string, release flagdb.Release) Truth {
	if !DependsOnVersion(code) {
		return Independent
	}
	if code = strings.TrimSpace(code); !release.Known() || len(code) > maxCodeLength {
		return Undecided
	}
	if left, right, found := cutOutsideParentheses(code, "||", " or ", " -or "); found {
		return Evaluate(left, release).Or(Evaluate(right, release))
	}
	if left, right, found := cutOutsideParentheses(code, "&&", " and ", " -and "); found {
		return Evaluate(left, release).And(Evaluate(right, release))
	}
	if prefix := negation.Get().FindString(code); prefix != "" && !delayedExpansion.Get().MatchString(code) {
		return Evaluate(code[len(prefix):], release).Not()
	}
	if code[0] == '(' && FindClosingParenthesis(code, 0) == len(code)-1 {
		return Evaluate(code[1:len(code)-1], release)
	}
	return evaluateComparison(strings.ToLower(code), release)
}

var (
	delayedExpansion = lazyregexp.New(`^!\w+!`)
	identifier       = lazyregexp.New(`[A-Za-z_][\w.-]*`)
	isVersionCall    = lazyregexp.NewMatcher(`^(\w+_)*(is_?java_?(at_?least|\d)|javaversion|jvm_current)`)
)

// DependsOnVersion reports whether code reads the Java version.
func DependsOnVersion(code string) bool {
	if lower := strings.ToLower(code); !jvmargs.MentionsJava(lower) && !strings.Contains(lower, "major") {
		return false
	}
	return jvmargs.IsVersionProbe(code) || slices.ContainsFunc(identifier.Get().FindAllString(code, -1), func(name string) bool {
		name = strings.NewReplacer(".", "_", "-", "_").Replace(name)
		return jvmargs.IsVersionName(name) || isVersionCall(name)
	})
}

// FindClosingParenthesis returns the index of the parenthesis that closes the one at code[start], or -1.
func FindClosingParenthesis(code string, start int) int {
	depth := 0
	for i := start; i < min(len(code), start+maxCodeLength); i++ {
		switch code[i] {
		case '"', '\'':
			i = max(i, sourcemap.FindClosingQuote(code[:min(len(code), i+maxCodeLength)], i))
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func cutOutsideParentheses(code string, operators ...string) (left, right string, found bool) {
	for i := 0; i < len(code); i++ {
		if code[i] == '(' {
			i = max(i, FindClosingParenthesis(code, i))
		}
		for _, operator := range operators {
			if strings.HasPrefix(code[i:], operator) {
				return code[:i], code[i+len(operator):], true
			}
		}
	}
	return "", "", false
}

// releaseConstant captures the major release of "1.8", 11 or JavaVersion.VERSION_1_8, and any further components.
const releaseConstant = `["']?(?:[\w.]*version_|[\w.]*\.(?:of|toversion)\(["']?)?(?:1[._])?(\d\d?)((?:[._]\d+)*)\*?["')]*`

var (
	infixComparison  = lazyregexp.New(`(?:([<>]=?|[=!]==?)|\s-?(lt|le|gt|ge|eq|ne|lss|leq|gtr|geq|equ|neq|like)\s)\s*` + releaseConstant + `$`)
	prefixComparison = lazyregexp.New(`^(lt|le|gt|ge|eq|ne)()\s.*\s` + releaseConstant + `$`)
	methodComparison = lazyregexp.New(`(iscompatiblewith|isjavaatleast|startswith|equals)()\(\s*` + releaseConstant + `$`)
	namedComparison  = lazyregexp.New(`^[\w.()]*(?:isjava|\.java)(\d\d?)(compatible)?(\(\))?$`)
	// isOtherComponent matches code that reads a property of the JDK other than its major release.
	isOtherComponent = lazyregexp.NewMatcher(`minor|update|patch|build_?n|vendor|vm.name|class.version|substring|split|:~`)
)

// evaluateComparison evaluates lower-case code that compares the version with a constant.
func evaluateComparison(code string, release flagdb.Release) Truth {
	if m := namedComparison.Get().FindStringSubmatch(code); m != nil {
		major, _ := strconv.Atoi(m[1])
		return FromBool(release.Major == major || m[2] != "" && release.Major > major)
	}
	m := infixComparison.Get().FindStringSubmatch(code)
	if m == nil {
		m = methodComparison.Get().FindStringSubmatch(code)
	}
	if m == nil {
		m = prefixComparison.Get().FindStringSubmatch(code)
	}
	if m == nil || isOtherComponent(code) {
		return Undecided
	}
	major, _ := strconv.Atoi(m[3])
	if major < oldestComparedRelease || major == release.Major && strings.Trim(m[4], "._0") != "" {
		return Undecided
	}
	return Compare(m[1]+m[2], cmp.Compare(release.Major, major))
}

// oldestComparedRelease excludes the 0 and 1 of a flag, or of the first component of "1.8".
const oldestComparedRelease = 4

// Compare applies a comparison operator of any syntax, in lower case, to the result of cmp.Compare.
func Compare(operator string, order int) Truth {
	switch strings.TrimPrefix(operator, "-") {
	case "<", "lt", "lss":
		return FromBool(order < 0)
	case "<=", "le", "leq":
		return FromBool(order <= 0)
	case ">", "gt", "gtr":
		return FromBool(order > 0)
	case ">=", "ge", "geq", "iscompatiblewith", "isjavaatleast":
		return FromBool(order >= 0)
	case "=", "==", "===", "eq", "equ", "like", "startswith", "equals":
		return FromBool(order == 0)
	case "!=", "!==", "ne", "neq":
		return FromBool(order != 0)
	}
	return Undecided
}

// lastLegacyRelease is the last release before the module system and unified logging, which split most option lists.
const lastLegacyRelease = 8

// EvaluateName returns whether something that is named for a release, such as JAVA8_OPTS, applies to release.
// JAVA11_OPTS may mean "11 and later", so it is Undecided for a later release.
func EvaluateName(name string, release flagdb.Release) Truth {
	switch major := jvmargs.FindNamedRelease(name); {
	case major == 0:
		return Independent
	case !release.Known() || lastLegacyRelease < major && major < release.Major:
		return Undecided
	default:
		return FromBool(major == release.Major)
	}
}

// FormatVersion returns the java.version property of release.
func FormatVersion(release flagdb.Release) string {
	if release.Major <= lastLegacyRelease {
		return "1." + strconv.Itoa(release.Major) + ".0_" + strconv.Itoa(release.Update)
	}
	if release.Update == 0 {
		return strconv.Itoa(release.Major)
	}
	return strconv.Itoa(release.Major) + ".0." + strconv.Itoa(release.Update)
}

// FormatSpecificationVersion returns the java.specification.version property of release.
func FormatSpecificationVersion(release flagdb.Release) string {
	if release.Major <= lastLegacyRelease {
		return "1." + strconv.Itoa(release.Major)
	}
	return strconv.Itoa(release.Major)
}

// FormatVersionLine returns the first line of java -version on release. The date is arbitrary, because only its position matters.
func FormatVersionLine(release flagdb.Release) string {
	line := `openjdk version "` + FormatVersion(release) + `"`
	if release.Major > lastLegacyRelease {
		line += " 2026-01-20"
	}
	return line
}
