package jvm

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"jvet/flagdb"
	"jvet/flagdb/match"
)

// This file is the allow list of Mask: which values are harmless for which option.

// valueKind is what an option's value may contain.
type valueKind int

const (
	unknownValue    valueKind = iota // of an option that no release has
	secretValue                      // a command or free text
	numberValue                      // a number of any length, or a keyword
	keywordValue                     // a keyword or a small number
	textValue                        // a path, a class name or a list of parameters
	agentValue                       // a path, then secret arguments
	moduleValue                      // MODULE/PACKAGE=TARGETS
	modulePathValue                  // a path, if it looks like one
)

// keywords are the values of the JVM's enumerated options, and their common synonyms.
const keywords = "true false on off yes no none all auto default dump remote gc class jni module " +
	"permit allow warn debug deny enabled disabled trace info warning error summary detail " +
	"vm properties locale system security record create required normal quick-only high-only high-only-quick-internal " +
	"satb iu passive generational adaptive static compact aggressive balanced fine finer finest mods modules lib libs"

// IsKeyword reports whether word, in any letter case, is a value of an enumerated JVM option.
func IsKeyword(word string) bool { return match.InList(keywords, strings.ToLower(word)) }

// isTypoOf reports whether word is so close to name that it cannot be a secret.
func isTypoOf(word, name string) bool {
	const minLength = 5
	limit := min(1+len(word)/10, 2)
	return len(word) >= minLength && flagdb.EditDistance(strings.ToLower(word), strings.ToLower(name), limit) <= limit
}

func isPublicScalar(kind valueKind, value string) bool {
	if IsKeyword(value) || isSmallSize(value) || slices.ContainsFunc(strings.Fields(keywords), func(keyword string) bool { return isTypoOf(value, keyword) }) {
		return true
	}
	const maxShortNumber, maxUnit = 3, 3 // too short for a PIN; as in GiB
	number := strings.TrimRightFunc(value, func(r rune) bool { return unicode.IsLetter(r) || r == '%' })
	unit := value[len(number):]
	if kind != numberValue {
		return len(number) <= maxShortNumber && match.OnlyCharacters(number, match.Digits) && (unit == "" || unit == "%")
	}
	hex, isHex := strings.CutPrefix(strings.ToLower(value), "0x")
	return len(unit) <= maxUnit && (number == "" || match.OnlyCharacters(number, match.Digits+"+-.,_eE") || isVariable(number)) ||
		isHex && match.OnlyCharacters(hex, match.Digits+"abcdefkmgt") || isVariable(value)
}

// isSmallSize matches 512m and 8GB.
func isSmallSize(word string) bool {
	number := strings.TrimRightFunc(word, unicode.IsLetter)
	return len(number) <= len("131072") && match.OnlyCharacters(number, match.Digits) && match.InList("k m g kb mb gb", strings.ToLower(word[len(number):]))
}

// isVariable matches a reference that no shell expanded: $NAME, ${name} or $(NAME).
// In advice, an ellipsis replaces a value that depends on one.
func isVariable(word string) bool {
	name, hasDollar := strings.CutPrefix(word, "$")
	bare := strings.Trim(name, "{}()")
	return word == "…" || isPlaceholder(word) || hasDollar && bare != "" && (bare != name || name == strings.ToUpper(name)) && strings.TrimLeftFunc(bare, isNameRune) == ""
}

func isPublicProperty(name string) bool {
	return match.InList("java.security.manager java.ext.dirs java.endorsed.dirs java.compiler java.locale.providers "+
		"file.encoding java.io.tmpdir java.system.class.loader jdk.lang.Process.launchMechanism "+
		"com.sun.management.jmxremote.port com.sun.management.jmxremote.authenticate", name)
}

// isPublicParameter reports whether a parameter of -Xlog or Flight Recorder is harmless. rest starts with its value.
// A redaction filter is not, as it may be the secret itself.
func isPublicParameter(key, rest string) bool {
	key = strings.ToLower(key)
	value := rest[:strings.IndexFunc(rest+",", func(r rune) bool { return r == ':' || isSeparator(r) })]
	return match.InList("file filecount filesize foldmultilines", key) || flagdb.IsRecorderParameter(key) && !flagdb.IsRedactionFilter(key) ||
		value != "" && isPublicScalar(keywordValue, value)
}

// classifyFlag returns the kind of value of a -XX flag, or of the one that name is a typo of.
func classifyFlag(name string) valueKind {
	if !flagdb.IsKnownFlag(name) {
		candidates := flagdb.SuggestFlags(name)
		if len(candidates) == 0 || !strings.EqualFold(name, candidates[0]) && !isTypoOf(name, candidates[0]) {
			return classifyUnlistedFlag(name)
		}
		name = candidates[0]
	}
	switch flag := flagdb.LastEffectiveFlag(name); {
	case flag.Type == "bool":
		return keywordValue
	case !flag.IsString():
		return numberValue
	case strings.HasSuffix(name, "File"), strings.HasSuffix(name, "Path"), match.InList("AOTCache AOTCacheOutput AOTConfiguration AOTLibrary "+
		"AllocateHeapAt AllocateOldGenAt ArchiveClassesAtExit DumpLoadedClassList CompileCommand CompileOnly ControlIntrinsic "+
		"DisableIntrinsic AbortVMOnException FlightRecorderOptions StartFlightRecording MallocLimit", name):
		return textValue
	case strings.HasPrefix(name, "On"):
		return secretValue
	}
	return keywordValue
}

// classifyUnlistedFlag covers the -XX options that the JVM reads without a flag of that name.
func classifyUnlistedFlag(name string) valueKind {
	switch {
	case name == "Flags", name == "VMOptionsFile":
		return textValue
	case len(flagdb.MatchOptions("-XX:"+name+"=")) > 0:
		return numberValue
	}
	return unknownValue
}

// findSizePrefix returns the name at the start of text if it is that of an option followed directly by a size.
func findSizePrefix(text string) string {
	for _, name := range [...]string{"xmx", "xms", "xmn", "xss", "xoss", "xmaxf", "xminf", "xmaxjitcodesize", "mx", "ms", "ss", "oss"} {
		if len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
			continue
		}
		value := text[len(name):]
		isOpenJ9Option := isSmallSize(value[min(1, len(value)):]) && unicode.IsLower(rune(value[0])) // -Xmso256k
		if name[0] == 'x' && !isOpenJ9Option || isSmallSize(cutScalar(value)) {
			return text[:len(name)]
		}
	}
	return ""
}

// optionKinds maps the name of each option other than -XX and -D, without dashes, to its value kind.
var optionKinds = sync.OnceValue(func() map[string]valueKind {
	kinds := map[string]valueKind{"jar": keywordValue, "module": textValue, "permit-illegal-access": keywordValue}
	for _, known := range flagdb.KnownOptions() {
		name := strings.TrimLeft(known.Name[:strings.IndexAny(known.Name+"=", "=:/")], "-")
		switch {
		case match.AnyPrefix(known.Name, "-XX:", "-D"), kinds[name] > keywordValue:
		case strings.HasPrefix(name, "Xrun"):
			kinds[name] = secretValue
		case strings.Contains(name, "agent") && name != "Xnoagent":
			kinds[name] = agentValue
		case name == "p", name == "module-path":
			kinds[name] = modulePathValue
		case known.ValueSyntax == "module":
			kinds[name] = moduleValue
		case match.InList("Xlog Xloggc Xbootclasspath class-path classpath cp splash ea da enableassertions disableassertions", name):
			kinds[name] = textValue
		default:
			kinds[name] = keywordValue
		}
	}
	return kinds
})

// classifyOption returns the kind of value of the option with this name, or of the one that name is a typo of.
func classifyOption(name string) valueKind {
	kind, isExact := optionKinds()[name]
	if isExact {
		return kind
	}
	for known, candidate := range optionKinds() {
		// Select the most restrictive candidate, so that the result does not depend on map order.
		if (strings.EqualFold(name, known) || isTypoOf(name, known)) && (kind == unknownValue || candidate < kind) {
			kind = candidate
		}
	}
	return kind
}
