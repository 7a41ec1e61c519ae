// Package jvmargs recognizes JVM options, java commands and related variable names in any syntax.
package jvmargs

import (
	"slices"
	"strings"

	"jvet/advisor/scan/sourcemap"
)

// jvmOnlyOptions are the options that identify a JVM. The prefix -X is insufficient: curl has -XPOST,
// Maven -X and javac -Xlint. An entry must match the whole option name, because nvcc has -Xcompiler
// and scalac -Xlog-implicits; a trailing * makes it a prefix.
var jvmOnlyOptions = []string{
	"-xx:*", "-xms", "-xmx", "-xmn", "-xss", "-xlog", "-xloggc", "-xverify", "-xdebug", "-xnoagent", "-xrun*", "-xbootclasspath", "-xshare:*",
	"-xincgc", "-xnoclassgc", "-xfuture", "-xcheck:*", "-xprof", "-xconcgc", "-xoss", "-xusealtsigs", "-xcomp", "-xint", "-xbatch",
	"-verbose:*", "-verbosegc", "-noverify", "-d64", "-d32", "-javaagent:*", "-agentlib:*", "-agentpath:*", "-djava.*", "-dsun.*", "-djdk.*",
	"--add-opens", "--add-exports", "--add-modules", "--add-reads", "--illegal-access", "--permit-illegal-access",
	"--enable-preview", "--enable-native-access", "--sun-misc-unsafe*", "--finalization",
}

// maxOptionNameLength exceeds the length of every entry of jvmOnlyOptions.
const maxOptionNameLength = 32

// IsJVMOption reports whether word starts with an option that only a JVM accepts, ignoring case.
func IsJVMOption(word string) bool {
	if rest := strings.TrimLeft(word, "–—"); len(rest) < len(word) {
		word = "-" + rest[:min(len(rest), maxOptionNameLength)]
	}
	return len(word) > 2 && word[0] == '-' && slices.ContainsFunc(jvmOnlyOptions, func(name string) bool {
		name, isPrefix := strings.CutSuffix(name, "*")
		if len(word) < len(name) || word[2]|0x20 != name[2] || !strings.EqualFold(word[:len(name)], name) {
			return false
		}
		rest := word[len(name):]
		return isPrefix || rest == "" || rest[0] != '-' && !sourcemap.IsLetter(rest[0])
	})
}

// MayBeOption reports whether word starts with "-" or with an unknown value.
func MayBeOption(word sourcemap.Text) bool {
	return word.StartsUnknown() || strings.HasPrefix(word.String(), "-")
}

// MentionsOption reports whether s may contain JVM options. It is a fast prefilter.
func MentionsOption(s string) bool {
	for i := strings.IndexByte(s, '-'); i >= 0; i = strings.IndexByte(s, '-') {
		if i+1 < len(s) && strings.IndexByte("XxDdvnja-", s[i+1]) >= 0 && IsJVMOption(s[i:]) {
			return true
		}
		s = s[i+1:]
	}
	return strings.Contains(s, "–X") || strings.Contains(s, "—X")
}

// HasMultipleOptions reports whether word contains several options separated by spaces.
func HasMultipleOptions(word string) bool {
	first, rest, _ := strings.Cut(word, " ")
	return strings.HasPrefix(first, "-") && !strings.Contains(first, "=-") && !strings.HasPrefix(first, "-XX:On") && MentionsOption(rest)
}

// MentionsJVM reports whether source contains a JVM option or refers to java. Other files are not parsed.
func MentionsJVM(source string) bool {
	return MentionsOption(source) || strings.Contains(source, "java ") || strings.Contains(source, `"java"`) || strings.Contains(source, "JAVA_") ||
		strings.Contains(source, "$JAVA") || strings.Contains(source, "${JAVA")
}
