package extract

import (
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
)

// actionOpener matches the start of an action of a Go template (Helm), Jinja or ERB. It captures that of a Go comment.
var actionOpener = lazyregexp.New(`^(?:\{\{(-?\s*/\*)?|\{%[-+]?\s*[a-z]|\{#\s|<%[-=#\s])`)

// maxOpenerLength limits the text that actionOpener is matched against.
const maxOpenerLength = 64

// findActions returns the template actions in source. One regular expression for whole actions is 20 times slower.
func findActions(source string) (actions []sourcemap.Span) {
	isMissing := map[string]bool{} // keeps the search linear if a closing delimiter does not occur
	findEnd := func(start int, closer string) int {
		if !isMissing[closer] {
			if length := strings.Index(source[start:], closer); length >= 0 {
				return start + length + len(closer)
			}
		}
		isMissing[closer] = true
		return -1
	}
	for start := 0; start+1 < len(source); start++ {
		var closer string
		switch source[start : start+2] {
		case "{{":
			closer = "}}"
		case "{%":
			closer = "%}"
		case "{#":
			closer = "#}"
		case "<%":
			closer = "%>"
		default:
			continue
		}
		m := actionOpener.Get().FindStringSubmatch(source[start:min(start+maxOpenerLength, len(source))])
		if m == nil {
			continue
		}
		bodyStart := start + len(m[0])
		if m[1] != "" { // a comment may contain }}
			bodyStart = max(bodyStart, findEnd(bodyStart, "*/"))
		}
		if end := findEnd(bodyStart, closer); end > 0 {
			if closer == "}}" && strings.HasSuffix(source[:start], "$") { // GitHub Actions
				start--
			}
			actions, start = append(actions, sourcemap.Span{Start: start, End: end}), end-1
		}
	}
	return actions
}

// HasAction reports whether s contains the opening delimiter of a template action.
func HasAction(s string) bool {
	return strings.Contains(s, "{{") || strings.Contains(s, "{%") || strings.Contains(s, "<%")
}

// IsTemplate reports whether source contains a whole template action.
func IsTemplate(source string) bool { return HasAction(source) && len(findActions(source)) > 0 }

// hasOnlyActions reports whether part contains only template actions and whitespace.
func hasOnlyActions(part string) bool {
	if part = strings.Trim(part, sourcemap.Whitespace); part != "" && (!sourcemap.StartsWithAny(part, "{<$") || !sourcemap.EndsWithAny(part, "}>")) {
		return false
	}
	consumed := 0
	for _, action := range findActions(part) {
		if strings.Trim(part[consumed:action.Start], sourcemap.Whitespace) != "" {
			return false
		}
		consumed = action.End
	}
	return consumed == len(part)
}
