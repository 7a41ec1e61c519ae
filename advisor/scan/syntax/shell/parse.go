package shell

import (
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/lazyinit"

	"mvdan.cc/sh/v3/syntax"
)

// parseShell tries each dialect, because a sourced script does not name its own. The parser limits the nesting depth.
func parseShell(source string) (*syntax.File, error) {
	if len(source) > complexity.MaxParseSize {
		return nil, complexity.ErrTooLarge
	}
	var first error
	lazyinit.Shell.Init()
	for _, dialect := range []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX, syntax.LangMirBSDKorn, syntax.LangZsh} {
		file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(strings.NewReader(source), "")
		if err == nil {
			return file, nil
		} else if first == nil {
			first = err
		}
	}
	return nil, first
}

var shebangPattern = lazyregexp.New(`^#!\s*\S*[/ ](env\s+(-\S+\s+)*)?((ba|da|a|k|z|mk)?sh|openrc-run|with-contenv)\b`)

// HasShebang reports whether source starts with the #! line of a shell.
func HasShebang(source string) bool { return shebangPattern.Get().MatchString(source) }

var (
	// buildProperty matches a property such as ${app.home}, which a build substitutes.
	buildProperty = lazyregexp.New(`\$\{\w+(\.[\w-]+)+\}`)
	crlf          = lazyregexp.New(`\r\n`)
)

// normalizeScript replaces what the parser rejects. It accepts CRLF, but then reports wrong end offsets for words.
// Each pattern has a literal prefix, which makes its search fast.
func normalizeScript(source sourcemap.Text) sourcemap.Text {
	source = source.Replace(crlf.Get(), func(match sourcemap.Text, _ byte) sourcemap.Text { return match.SliceFrom(1) })
	return source.Replace(buildProperty.Get(), sourcemap.CollapseToUnknown)
}
