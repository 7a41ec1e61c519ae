package jvm

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jvet/flagdb"
	"jvet/flagdb/match"
)

// Masked replaces text that may be a secret.
const Masked = "***"

// maxUnmaskedLength bounds the running time of Mask.
const maxUnmaskedLength = 32 << 10

// Mask returns the option up to the first part that is not known to be harmless, and Masked for the rest.
// Names are shown; a value is shown only if mask_allow.go allows it for that name. The argument may be
// mistyped, or be several options quoted as one.
func Mask(option string) string {
	if IsProgramFile(option) && !strings.ContainsAny(option, "=:@ \t\n") && !strings.HasPrefix(option, "-") {
		return option
	}
	scanned := option[:min(len(option), maxUnmaskedLength)]
	s := maskScanner{rest: scanned}
	for s.skipFunc(isSeparator); s.rest != "" && s.scanOption(); {
		s.skipFunc(isSeparator)
	}
	if visible := scanned[:len(scanned)-len(s.rest)]; visible != option {
		return visible + Masked
	}
	return option
}

// MaskAll returns options with Mask applied to each. It returns nil for an empty list.
func MaskAll(options []string) []string {
	var masked []string
	for _, option := range options {
		masked = append(masked, Mask(option))
	}
	return masked
}

// MaskExcerpt returns excerpt, a part of the option's text, if Mask leaves that part visible, and Masked otherwise.
// A message that quotes part of an option must pass it through MaskExcerpt.
func (o Option) MaskExcerpt(excerpt string) string {
	if masked := o.String(); masked != o.Text && !strings.Contains(strings.ToLower(masked), strings.ToLower(excerpt)) {
		return Masked
	}
	return excerpt
}

// IsDash reports whether r is a hyphen or a Unicode dash, which word processors substitute for one.
func IsDash(r rune) bool { return r == '−' || unicode.Is(unicode.Pd, r) }

// IsProgramFile reports whether a word names a jar or a class file.
func IsProgramFile(word string) bool {
	return slices.Contains([]string{".jar", ".war", ".class"}, path.Ext(word))
}

// isSeparator matches what may occur between two options in one argument.
func isSeparator(r rune) bool {
	return strings.ContainsRune("\\,;`\uFFFD", r) || unicode.In(r, unicode.White_Space, unicode.Quotation_Mark, unicode.Cf)
}

func isNameRune(r rune) bool { return r == '_' || r == '.' || isAlphanumeric(r) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// maskScanner consumes the text that may be shown. Its scan methods report whether another option may follow.
type maskScanner struct{ rest string }

func (s *maskScanner) peekFunc(matches func(rune) bool) string {
	return s.rest[:len(s.rest)-len(strings.TrimLeftFunc(s.rest, matches))]
}

func (s *maskScanner) skip(length int) { s.rest = s.rest[length:] }

func (s *maskScanner) skipFunc(matches func(rune) bool) string {
	skipped := s.peekFunc(matches)
	s.skip(len(skipped))
	return skipped
}

func (s *maskScanner) skipAny(characters string) string {
	return s.skipFunc(func(r rune) bool { return strings.ContainsRune(characters, r) })
}

func (s *maskScanner) scanOption() bool {
	dashCount := utf8.RuneCountInString(s.skipFunc(IsDash))
	lower := strings.ToLower(s.rest[:min(len(s.rest), len("xmx"))])
	switch {
	case dashCount == 0 && !match.AnyPrefix(s.rest, "XX:", "Xmx", "Xms", "Xmn", "Xss"):
		return s.scanBareWord()
	case match.AnyPrefix(lower, "xx", "x:"):
		return s.scanFlag()
	case strings.HasPrefix(s.rest, "D"):
		return s.scanProperty()
	case strings.HasPrefix(s.rest, "J-"): // the prefix of JVM options for javac and sbt
		s.skip(len("J"))
		return true
	}
	return s.scanLauncherOption(dashCount > 1)
}

// scanBareWord accepts a comment sign, an @file, a variable, and a size or a boolean flag that a space separates from its option.
func (s *maskScanner) scanBareWord() bool {
	word := s.peekFunc(func(r rune) bool { return !isSeparator(r) })
	if word == "#" || word[0] == '@' || word[0] == '+' && flagdb.IsKnownFlag(word[1:]) || isVariable(word) || isSmallSize(word) {
		s.skip(len(word))
		return true
	}
	return false
}

func (s *maskScanner) scanFlag() bool {
	s.skipAny("xX")
	s.skipAny(":;=")
	sign := s.skipFunc(func(r rune) bool { return r == '+' || IsDash(r) })
	if match.AnyPrefix(s.rest, "Xmx", "Xms", "Xmn", "Xss", "Xlog") {
		return s.scanLauncherOption(false)
	}
	name := s.skipFunc(isNameRune)
	if s.skipAny(":=") == "" {
		return sign != "" || name == "" || classifyFlag(name) != unknownValue
	}
	return s.scanValue(classifyFlag(name))
}

func (s *maskScanner) scanProperty() bool {
	name := s.skipFunc(func(r rune) bool { return r != '=' && r != ':' && !isSeparator(r) })
	if s.rest == "" || !strings.ContainsAny(s.rest[:1], "=:") {
		s.skipFunc(isSeparator)
		return false
	}
	s.skip(1)
	return isPublicProperty(name[len("D"):]) && s.scanValue(textValue)
}

func (s *maskScanner) scanLauncherOption(isLong bool) bool {
	if prefix := findSizePrefix(s.rest); prefix != "" {
		s.skip(len(prefix))
		s.skipAny(":=")
		return s.scanValue(numberValue)
	}
	name := s.peekFunc(func(r rune) bool { return isNameRune(r) || strings.ContainsRune("-@?", r) })
	kind := classifyOption(name)
	if kind == unknownValue {
		name = trimAttachedValue(name, s.rest[len(name):], isLong)
	}
	s.skip(len(name))
	if kind == unknownValue && !strings.HasPrefix(name, "X") {
		if s.skipAny(":=") == "" {
			s.skipFunc(isSeparator)
		}
		return false // it may be the application's, and the next word its value
	}
	if s.skipAny(":=") == "" && kind != unknownValue {
		if kind == textValue && strings.HasPrefix(s.rest, "/") { // -Xbootclasspath/a:
			return s.scanValue(kind)
		}
		if s.skipFunc(unicode.IsSpace); kind != moduleValue || strings.HasPrefix(s.rest, "-") {
			return true
		}
	}
	return s.scanValue(kind)
}

// trimAttachedValue returns the part of an unknown option's name that cannot be a value, as in -pVALUE.
// next is the text after name.
func trimAttachedValue(name, next string, isLong bool) string {
	lower := func(r rune) bool { return unicode.IsLower(r) || strings.ContainsRune("-_.", r) }
	_, first := utf8.DecodeRuneInString(name)
	lowercaseName := name[:len(name)-len(strings.TrimLeftFunc(name[first:], lower))]
	isWordLike := isLong || strings.HasPrefix(name, "X")
	switch {
	case len(name) <= len("jar"), isWordLike && match.AnyPrefix(next, "=", ":"):
		return name
	case isWordLike, lowercaseName == name && strings.HasPrefix(next, "="):
		return lowercaseName
	}
	return name[:first]
}

func (s *maskScanner) scanValue(kind valueKind) bool {
	switch kind {
	case secretValue:
		return false
	case agentValue:
		return s.scanText(func(string, string) bool { return false })
	case modulePathValue: // -p is also a common option for a password
		return (strings.ContainsAny(s.rest, `/\.`) || IsKeyword(s.rest)) && s.scanText(isPublicParameter)
	case moduleValue:
		value := s.rest
		return s.scanText(func(key, rest string) bool { return key+"="+rest == value || strings.Contains(key, "/") })
	case textValue:
		return s.scanText(isPublicParameter)
	}
	value := cutScalar(s.rest)
	if value != "" && !isPublicScalar(kind, value) {
		return false
	}
	if s.skip(len(value)); kind == unknownValue { // the value may continue
		s.skipFunc(isSeparator)
		return value != "" && match.AnyPrefix(s.rest, "-X", "-D")
	}
	return true
}

// cutScalar returns the start of text up to a separator or a concatenated option. A decimal comma is no separator.
func cutScalar(text string) string {
	for i, r := range text {
		isDecimalComma := r == ',' && strings.IndexAny(text[i+1:min(i+2, len(text))], match.Digits) == 0
		if isSeparator(r) && !isDecimalComma || IsDash(r) && match.AnyPrefix(text[i+utf8.RuneLen(r):], "X", "x", "D", "-", "agent", "javaagent") {
			return text[:i]
		}
	}
	return text
}

// scanText consumes a path or a list of parameters. It stops at a further option, at the credentials of a URL,
// at a word that is no part of a path, and after an "=" that isPublic rejects.
func (s *maskScanner) scanText(isPublic func(key, rest string) bool) bool {
	text, keyStart, previous := s.rest, 0, ','
	for i, r := range text {
		s.rest = text[i:]
		switch {
		case IsDash(r) && (isSeparator(previous) || strings.HasPrefix(s.rest, "--")):
			return true
		case unicode.IsSpace(previous) && !isSeparator(r) && !startsWithPath(s.rest):
			return true
		case strings.HasSuffix(text[:i], "://"):
			return false
		case r == '=' && !isPublic(text[keyStart:i], text[i+1:]):
			s.skip(1)
			return false
		case strings.ContainsRune(",:;=", r):
			keyStart = i + 1
		}
		if !unicode.IsSpace(previous) || !isSeparator(r) {
			previous = r
		}
	}
	s.rest = ""
	return true
}

// startsWithPath reports whether the first word of text is the rest of a path that contains a space.
func startsWithPath(text string) bool {
	word := text[:strings.IndexFunc(text+" ", func(r rune) bool { return unicode.IsSpace(r) || r == '=' })]
	return strings.ContainsAny(word, `/\`) || match.AnySubstring(word, ".log", ".jar", ".jfr", ".hprof")
}
