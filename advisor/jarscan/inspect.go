package jarscan

import (
	"bytes"
	"slices"
	"strings"

	"jvet/advisor/classfile"
)

// The first releases with a behaviour.
const (
	modulesRelease        = 9  // the application class loader is no longer a URLClassLoader
	nashornRemovalRelease = 15 // JEP 372
	restrictionRelease    = 24 // the JVM warns about sun.misc.Unsafe (JEP 498) and JNI (JEP 472)
)

// inspector finds the problems in class files. Each goroutine has its own.
type inspector struct {
	target   *platform
	previous *platform // nil unless the request names an earlier release

	reader        memberReader
	class         classfile.Class
	entry         *classEntry
	suspects      []*suspect // by constant index; nil for a constant that resolves
	isSuspectUsed map[classfile.Index]bool
	jdkClasses    []*jdkClass // by constant index
	cache         map[string]*jdkClass
	cacheSize     int
	key           []byte

	problems   map[problemKey]*Problem
	readErrors []ReadError
	discovered []*classEntry // the classes that became reachable
}

func newInspector(target, previous *platform) *inspector {
	return &inspector{
		target: target, previous: previous,
		cache: map[string]*jdkClass{}, problems: map[problemKey]*Problem{}, isSuspectUsed: map[classfile.Index]bool{},
	}
}

// suspect is a problem without a site.
type suspect struct {
	failure
	subject string
	// threadOwner, if not nil, is the class through which a method of Thread may be called.
	threadOwner *classEntry
}

type problemKey struct {
	archive     *Archive
	kind        Kind
	subject     string
	threadOwner *classEntry
	callee      callee // the method that contains the reference, if a handler in its callers could recover
}

// inspect reads entry, records its problems, and marks the classes that it refers to as reachable.
func (in *inspector) inspect(entry *classEntry) {
	data, err := in.reader.read(entry.member)
	if err == nil {
		err = in.class.Parse(data)
	}
	if err != nil {
		in.readErrors = append(in.readErrors, ReadError{entry.formatPath(), err.Error()})
		return
	}
	if string(in.class.Name) == entry.name { // otherwise it is a resource, which no class loader finds under this name
		in.checkClass(entry)
	}
}

// checkClass checks in.class, which was read from entry.
func (in *inspector) checkClass(entry *classEntry) {
	in.entry = entry
	if !in.checkVersion() {
		return
	}
	needsCode := in.checkConstants()
	in.checkDeclarations()
	if needsCode {
		in.checkCode()
	}
}

// record adds a reference in method, which is nil for a reference outside any method.
func (in *inspector) record(s *suspect, method []byte, isGuarded, isFatal bool) {
	in.recordInCallee(s, method, isGuarded, isFatal, callee{})
}

func (in *inspector) recordInCallee(s *suspect, method []byte, isGuarded, isFatal bool, container callee) {
	site := formatName(in.entry.name)
	if method != nil {
		site += "." + string(method)
	}
	problem := Problem{
		Archive: in.entry.archive, Kind: s.kind, Subject: s.subject, Release: s.release, Count: 1,
		Site: site, Distance: int(in.entry.distance.Load()), IsGuarded: isGuarded, IsFatal: isFatal,
	}
	if s.kind == NotExported || s.kind == NotOpen {
		problem.Package = s.source
	}
	mergeProblem(in.problems, problemKey{in.entry.archive, s.kind, s.subject, s.threadOwner, container}, problem)
}

func mergeProblem(problems map[problemKey]*Problem, key problemKey, problem Problem) {
	if existing := problems[key]; existing == nil {
		problems[key] = new(problem)
	} else if problem.Count += existing.Count; CompareProblems(problem, *existing) < 0 {
		*existing = problem
	} else {
		existing.Count = problem.Count
	}
}

// isNewSince reports whether a behaviour that starts in release applies to the target and not to the previous release.
func (in *inspector) isNewSince(release int) bool {
	return in.target.major >= release && (in.previous == nil || in.previous.major < release)
}

// checkVersion reports whether the target can load the class. If not, the class's other problems are irrelevant.
func (in *inspector) checkVersion() bool {
	version, major := in.class.Version, in.target.major
	s := suspect{release: version.Release()}
	switch {
	case version.Release() > major:
		s.kind = ClassTooNew
	case version.IsPreview() && (version.Release() < major || !in.target.hasOption("--enable-preview")):
		s.kind = PreviewClass
	default:
		return true
	}
	in.record(&s, nil, false, in.entry.isRequired)
	return version.Release() == major // only --enable-preview is missing
}

// checkConstants fills in.suspects, and reports whether the methods must be decoded. Few classes need that.
func (in *inspector) checkConstants() (needsCode bool) {
	class, count := &in.class, in.class.ConstantCount()
	in.suspects = slices.Grow(in.suspects[:0], int(count))[:count]
	clear(in.suspects)
	in.jdkClasses = slices.Grow(in.jdkClasses[:0], int(count))[:count]
	clear(in.jdkClasses)
	for _, index := range class.ListConstants(classfile.Classes) {
		name := class.ClassName(index)
		in.followReference(name)
		if jdkClass := in.resolveJDKClass(name); jdkClass != nil {
			in.jdkClasses[index], in.suspects[index] = jdkClass, in.selectSuspect(jdkClass, name)
			needsCode = needsCode || in.suspects[index] != nil || string(name) == urlClassLoader
		}
	}
	for _, index := range class.ListConstants(classfile.Texts) {
		in.checkAnnotation(class.Text(index))
	}
	hasThreadControl := false
	for _, index := range class.ListConstants(classfile.Signatures) {
		kind := classifyCall(class.SignatureName(index))
		needsCode, hasThreadControl = needsCode || kind >= setAccessibleCall, hasThreadControl || kind == threadControlCall
	}
	for _, index := range class.ListConstants(classfile.References) {
		switch owner := class.ReferenceOwner(index); {
		case owner >= count:
		case in.jdkClasses[owner] == nil && hasThreadControl:
			in.suspects[index] = in.checkInheritedThreadMethod(class.Reference(index))
		case in.jdkClasses[owner] != nil && in.jdkClasses[owner].members != nil:
			in.suspects[index] = in.checkReference(class.Reference(index))
		default:
			in.suspects[index] = in.suspects[owner]
		}
		needsCode = needsCode || in.suspects[index] != nil
	}
	return needsCode
}

// followReference updates the reachability of the class name.
func (in *inspector) followReference(name []byte) {
	distance, isReader := in.entry.distance.Load(), bytes.HasSuffix(name, []byte(asmReaderSuffix))
	if distance == Unreachable && !isReader {
		return
	}
	referenced := in.entry.archive.scope.findClass(name)
	if referenced == nil {
		return
	}
	if isReader && !strings.HasPrefix(in.entry.name, getPackageName(referenced.name)+"/") {
		referenced.isUsedOutside.Store(true)
	}
	if distance != Unreachable && referenced.distance.CompareAndSwap(Unreachable, distance+1) {
		in.discovered = append(in.discovered, referenced)
	}
}

// checkReference returns the suspect for a reference to a member of a usable JDK class, or nil.
func (in *inspector) checkReference(reference classfile.Reference) *suspect {
	class := in.jdkClasses[reference.Owner]
	owner, name := in.class.ClassName(reference.Owner), reference.Name
	if s := in.checkJDKMember(class, owner, reference); s != nil || !in.isNewSince(restrictionRelease) {
		return s
	}
	switch string(owner) {
	case "sun/misc/Unsafe":
		if isUnsafeMemoryAccess(name) && in.target.findLastValue("--sun-misc-unsafe-memory-access") != "allow" {
			in.record(&suspect{kind: UnsafeAccess}, nil, false, false)
		}
	case "java/lang/System", "java/lang/Runtime":
		if string(name) == "load" || string(name) == "loadLibrary" {
			in.recordNativeAccess()
		}
	}
	return nil
}

func isUnsafeMemoryAccess(name []byte) bool {
	switch string(name) {
	case "allocateInstance", "fullFence", "getLoadAverage", "getUnsafe", "loadFence", "pageSize", "park", "storeFence", "throwException", "unpark":
		return false
	}
	return true
}

func (in *inspector) recordNativeAccess() {
	if !in.target.hasListItem("--enable-native-access", in.entry.archive.FormatAccessTarget()) {
		in.record(&suspect{kind: NativeAccess}, nil, false, false)
	}
}

// checkInheritedThreadMethod handles a call such as worker.stop(), whose owner may be a subclass of Thread. These methods
// are final, so the hierarchy alone decides, once the scan has read it.
func (in *inspector) checkInheritedThreadMethod(reference classfile.Reference) *suspect {
	if string(reference.Descriptor) != "()V" || classifyCall(reference.Name) != threadControlCall {
		return nil
	}
	s := in.checkJDKMember(in.resolveJDKClass([]byte(threadClass)), []byte(threadClass), reference)
	entry := in.entry.archive.scope.findClass(in.class.ClassName(reference.Owner))
	if s == nil || entry == nil {
		return nil
	}
	return &suspect{s.failure, s.subject, entry}
}

// checkAnnotation reports the lifecycle annotations, which the JVM silently drops if their class is missing.
func (in *inspector) checkAnnotation(descriptor []byte) {
	const prefix = "Ljavax/annotation/"
	if len(descriptor) < len(prefix) || string(descriptor[:len(prefix)]) != prefix {
		return
	}
	switch string(descriptor) {
	case "Ljavax/annotation/PostConstruct;", "Ljavax/annotation/PreDestroy;", "Ljavax/annotation/Resource;":
		if s := in.checkClassName(descriptor[1 : len(descriptor)-1]); s != nil {
			in.record(s, nil, false, false)
		}
	}
}

// checkDeclarations checks the supertypes, the native methods, and the classes that identify a bytecode library.
func (in *inspector) checkDeclarations() {
	for position, name := range in.class.Supertypes {
		if s := in.checkClassName(name); s != nil {
			// The class of a JavaFX application is not fatal: some vendors' builds include JavaFX.
			in.record(s, nil, false, in.entry.isRequired && !strings.HasPrefix(s.subject, "javafx."))
		}
		if position == 0 {
			in.entry.extendsThread, in.entry.superclass = string(name) == threadClass, in.entry.archive.scope.findClass(name)
		}
	}
	if in.isNewSince(restrictionRelease) && in.class.HasNativeMethod {
		in.recordNativeAccess()
	}
	in.checkBytecodeLibrary()
}
