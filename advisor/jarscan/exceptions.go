package jarscan

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"jvet/advisor/classfile"
	"jvet/flagdb"
	"jvet/flagdb/api"
)

// Exception is an exception of a run that may come from an incompatibility with the JDK. It contains only the identifiers
// in the exception's message, because a message may contain secrets.
type Exception struct {
	Type       string // the simple name, such as NoClassDefFoundError
	Kind       Kind
	Subject    string // as in a Problem, but empty for NotExported and NotOpen
	Release    int
	Package    string // MODULE/PACKAGE, for NotExported and NotOpen
	Target     string // the module that needs access to Package
	Site       string // the innermost method outside the JDK, if it is known
	IsUncaught bool   // it propagated out of the main method
}

// ExceptionLog collects the exceptions in the output of -Xlog:exceptions=info. The JVM logs an exception again for each
// frame that it unwinds, on a line followed by one that names the method. The zero value is ready to use.
type ExceptionLog struct {
	exceptions []*Exception
	current    *Exception // the one that was logged last; nil if that is of no interest
	heading    []byte     // the type, address and message of that exception
	isFirst    bool       // no frame has been logged for it yet
	// classFailures spares a monitor, which calls List repeatedly, from loading the API table each time.
	classFailures map[string]failure
}

// maxExceptionCount bounds the distinct exceptions that are kept.
const maxExceptionCount = 256

// AddLine reads one line of the log.
func (l *ExceptionLog) AddLine(line []byte) {
	if _, heading, found := bytes.Cut(line, []byte("Exception <a '")); found {
		heading = heading[:max(0, bytes.LastIndexByte(heading, '>'))]
		if !bytes.Equal(heading, l.heading) {
			l.heading, l.current, l.isFirst = append(l.heading[:0], heading...), nil, true
			if exception := parseException(string(heading)); exception.Type != "" {
				l.current = &exception
				l.keepCurrent()
			}
		}
	} else if _, frame, found := bytes.Cut(line, []byte(" method <{method} ")); found && l.current != nil {
		// {0x…} 'NAME' 'DESCRIPTOR' in 'CLASS'>
		if parts := strings.Split(string(frame), "'"); len(parts) > 5 {
			l.addFrame(parts[5], parts[1], parts[3])
		}
	}
}

func (l *ExceptionLog) addFrame(class, method, descriptor string) {
	e, isInJDK := l.current, strings.HasPrefix(class, "java/") || strings.HasPrefix(class, "jdk/") || strings.HasPrefix(class, "sun/") || strings.HasPrefix(class, "javax/security/")
	if l.isFirst && e.Kind == AlwaysThrows {
		e.Subject, e.Release = formatName(class+"."+method), new(platform).findThrowingRelease(class+"."+method)
		if l.keepCurrent(); e.Release == 0 {
			l.current = nil
			return
		}
		e = l.current
	}
	if e.Site == "" && !isInJDK {
		e.Site = formatName(class) + "." + method
	}
	l.isFirst, e.IsUncaught = false, method == "main" && (descriptor == "([Ljava/lang/String;)V" || descriptor == "()V")
}

// keepCurrent adds l.current to the list, or replaces it by its duplicate there. Programs routinely probe for classes and
// members of their own, so such an exception matters only while it is the last one.
func (l *ExceptionLog) keepCurrent() {
	e := l.current
	switch {
	case e.Kind == AlwaysThrows && e.Release == 0, e.Kind == MissingMember:
		return
	case e.Kind == MissingClass && (e.Type != "NoClassDefFoundError" || !isInJDKNamespace([]byte(toInternalName(e.Subject)))):
		return
	}
	position := slices.IndexFunc(l.exceptions, func(other *Exception) bool {
		return other.Kind == e.Kind && other.Subject == e.Subject && other.Package == e.Package && other.Target == e.Target
	})
	if position >= 0 {
		l.current = l.exceptions[position]
	} else if len(l.exceptions) < maxExceptionCount {
		l.exceptions = append(l.exceptions, e)
	}
}

// List returns the exceptions so far, in the order of their first occurrence, for a run on release.
func (l *ExceptionLog) List(release flagdb.Release) []Exception {
	candidates := l.exceptions
	if l.current != nil && l.current.IsUncaught && !slices.Contains(candidates, l.current) {
		candidates = append(slices.Clip(candidates), l.current)
	}
	loadPlatform := sync.OnceValue(func() *platform { return newPlatform(api.Load(), release, "", nil) })
	if l.classFailures == nil {
		l.classFailures = map[string]failure{}
	}
	var exceptions []Exception
	for _, candidate := range candidates {
		e := *candidate
		e.IsUncaught = e.IsUncaught && candidate == l.current
		if e.Kind == MissingClass {
			result, isCached := l.classFailures[e.Subject]
			if !isCached {
				result = loadPlatform().checkClass(toInternalName(e.Subject), "")
				l.classFailures[e.Subject] = result
			}
			if result.kind == RemovedClass {
				e.Kind, e.Release = RemovedClass, result.release
			} else if !e.IsUncaught {
				continue
			}
		}
		exceptions = append(exceptions, e)
	}
	return exceptions
}

// parseException parses "TYPE'{ADDRESS}: MESSAGE". It returns the zero value for an exception of no interest.
func parseException(heading string) Exception {
	class, rest, _ := strings.Cut(heading, "'")
	_, message, _ := strings.Cut(rest, "}: ")
	if !strings.HasPrefix(class, "java/lang/") {
		return Exception{}
	}
	e := Exception{Type: class[strings.LastIndexByte(class, '/')+1:]}
	switch e.Type {
	case "InaccessibleObjectException", "IllegalAccessError", "IllegalAccessException":
		e.Kind, e.Package, e.Target = parseAccessMessage(message)
	case "NoClassDefFoundError", "ClassNotFoundException":
		if name := cutIdentifier(message); name == message && name != "" { // not "Could not initialize class X"
			e.Kind, e.Subject = MissingClass, formatName(name)
		}
	case "NoSuchMethodError":
		// 'void a.B.run(int)' from JDK 13, and a.B.run(I)V before.
		signature, _, _ := strings.Cut(message, "(")
		if name := cutIdentifier(signature[strings.LastIndexAny(signature, " '")+1:]); name != "" {
			e.Kind, e.Subject = MissingMember, name
		}
	case "UnsupportedClassVersionError":
		if release := parseClassRelease(message, "(class file version "); strings.Contains(message, "more recent version") {
			e.Kind, e.Subject, e.Release = ClassTooNew, formatName(cutIdentifier(message)), release
		}
	case "ClassCastException":
		if strings.Contains(message, "$AppClassLoader cannot be cast to class java.net.URLClassLoader") {
			e.Kind, e.Release = LoaderCast, modulesRelease
		}
	case "UnsupportedOperationException":
		e.Kind = AlwaysThrows // if its first frame confirms that
	case "IllegalArgumentException":
		if strings.HasPrefix(message, "Unsupported class file major version ") {
			e.Kind, e.Release = OldASM, parseClassRelease(message, "major version ")
		} else if strings.Contains(message, "is not supported by the current version of Byte Buddy") {
			e.Kind, e.Release = OldByteBuddy, parseClassRelease(message, "(")
		}
	}
	if e.Kind == 0 {
		return Exception{}
	}
	return e
}

// parseAccessMessage parses the end of a message such as
//
//	module java.base does not "opens java.time" to unnamed module @7d6f77cc
//	module java.base does not export sun.nio.ch to module com.example
func parseAccessMessage(message string) (kind Kind, source, target string) {
	before, after, _ := strings.CutLast(strings.ReplaceAll(message, `"`, ""), " does not ")
	module, words := before[strings.LastIndexByte(before, ' ')+1:], strings.Fields(after)
	if len(words) < 5 || words[2] != "to" || module != cutIdentifier(module) || words[1] != cutIdentifier(words[1]) {
		return 0, "", ""
	}
	if target = AllUnnamed; words[3] == "module" {
		target = cutIdentifier(words[4])
	}
	switch strings.TrimSuffix(words[0], "s") {
	case "open":
		kind = NotOpen
	case "export":
		kind = NotExported
	}
	return kind, module + "/" + words[1], target
}

// parseClassRelease returns the release of the class file version that follows prefix in message.
func parseClassRelease(message, prefix string) int {
	_, rest, _ := strings.Cut(message, prefix)
	digits, _, _ := strings.Cut(cutIdentifier(rest), ".")
	major, _ := strconv.ParseUint(digits, 10, 16)
	return classfile.Version{Major: uint16(major)}.Release()
}

// cutIdentifier returns the qualified Java name at the start of text.
func cutIdentifier(text string) string {
	if end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._$/<>", r)
	}); end >= 0 {
		return text[:end]
	}
	return text
}
