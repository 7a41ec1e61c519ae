package jarscan

import (
	"bytes"
	"slices"
	"strings"

	"jvet/advisor/classfile"
)

const (
	threadClass    = "java/lang/Thread"
	urlClassLoader = "java/net/URLClassLoader"
)

// callKind classifies a called method by its name.
type callKind int

const (
	otherCall callKind = iota
	forNameCall
	fieldLookupCall
	methodLookupCall
	constructorLookupCall
	fieldOffsetCall
	systemLoaderCall
	ownLoaderCall
	threadControlCall
	// A class with one of the following calls may have a problem that its constants alone do not show.
	setAccessibleCall
	engineLookupCall
)

func classifyCall(name []byte) callKind {
	switch string(name) {
	case "forName", "loadClass":
		return forNameCall
	case "getDeclaredField", "findField":
		return fieldLookupCall
	case "getDeclaredMethod", "findMethod":
		return methodLookupCall
	case "getDeclaredConstructor":
		return constructorLookupCall
	case "objectFieldOffset", "staticFieldOffset", "trySetAccessible":
		return fieldOffsetCall
	case "getSystemClassLoader":
		return systemLoaderCall
	case "getClassLoader", "getContextClassLoader":
		return ownLoaderCall
	case "stop", "suspend", "resume":
		return threadControlCall
	case "setAccessible", "makeAccessible":
		return setAccessibleCall
	case "getEngineByName", "getEngineByExtension", "getEngineByMimeType":
		return engineLookupCall
	}
	return otherCall
}

// value is what is known about an operand. The zero value is unknown.
type value struct {
	class, text         []byte // a Class object's internal name; a string
	isApplicationLoader bool
}

// lookup is a reflective lookup of a member. Its class is nil unless the class and the name are constants.
type lookup struct {
	class, name []byte
	isField     bool
	offset      int
}

// methodInterpreter follows constants through one method. It reads the instructions in order and tracks only the top of
// the operand stack and the local variables, which suffices for the code that compilers emit for direct uses.
type methodInterpreter struct {
	*inspector
	method classfile.Member
	code   classfile.Code

	top     value
	locals  map[uint16]value
	operand lookup   // the class and the name that were pushed last
	lookups []lookup // those that setAccessible has not been called on yet
	// loaderCasts contains the offsets of casts to URLClassLoader, which are safe if the method tests the type.
	loaderCasts   []int
	hasLoaderTest bool
}

// checkCode locates the uses of in.suspects, and finds the problems that depend on constant operands.
func (in *inspector) checkCode() {
	clear(in.isSuspectUsed)
	locals := map[uint16]value{}
	for method := range in.class.Methods() {
		clear(locals)
		m := methodInterpreter{inspector: in, method: method, code: in.class.ReadCode(method), locals: locals}
		m.interpret()
	}
	for _, index := range in.class.ListConstants(classfile.References) { // a method reference, such as Thread::stop, is in no instruction
		if s := in.suspects[index]; s != nil && !in.isSuspectUsed[index] {
			in.record(s, nil, false, false)
		}
	}
}

func (m *methodInterpreter) interpret() {
	for instruction := range m.code.Instructions(0) {
		if s := m.useConstant(instruction.Constant()); s != nil {
			m.recordAt(s, instruction.Offset, selectHandlerTypes(s.kind))
		}
		m.top = m.execute(instruction)
	}
	for handler := range m.code.Handlers() { // the verifier loads each caught class
		if s := m.useConstant(handler.CatchType); s != nil && s.kind != NotExported {
			m.record(s, m.method.Name, false, false)
		}
	}
	if !m.hasLoaderTest && m.isNewSince(modulesRelease) {
		for _, offset := range m.loaderCasts {
			m.recordAt(&suspect{kind: LoaderCast, release: modulesRelease}, offset, selectHandlerTypes(LoaderCast))
		}
	}
}

func (m *methodInterpreter) useConstant(index classfile.Index) *suspect {
	if int(index) >= len(m.suspects) || m.suspects[index] == nil {
		return nil
	}
	m.isSuspectUsed[index] = true
	return m.suspects[index]
}

func (m *methodInterpreter) recordAt(s *suspect, offset int, handlerTypes []string) {
	var container callee
	hasHandler := isGuarded(&m.class, m.code, offset, handlerTypes)
	if !hasHandler && (s.kind == RemovedClass || s.kind == NotExported || s.kind == NotOpen) {
		container = newCallee(m.entry, &m.class, m.method)
	}
	m.recordInCallee(s, m.method.Name, hasHandler, false, container)
}

// execute returns the value on top of the stack after instruction.
func (m *methodInterpreter) execute(instruction classfile.Instruction) value {
	index := instruction.Constant()
	switch opcode := instruction.Opcode; {
	case opcode == classfile.LoadConstant:
		text := m.class.StringValue(index)
		if text != nil && m.top.class != nil {
			m.operand = lookup{class: m.top.class, name: text}
		}
		return value{class: m.class.ClassName(index), text: text}
	case opcode == classfile.LoadLocal:
		return m.locals[instruction.Operand]
	case opcode == classfile.StoreLocal:
		m.locals[instruction.Operand] = m.top
	case opcode.IsInvoke():
		return m.executeCall(m.class.Reference(index), instruction.Offset)
	case opcode == classfile.CheckCast && m.top.isApplicationLoader && string(m.class.ClassName(index)) == urlClassLoader:
		m.loaderCasts = append(m.loaderCasts, instruction.Offset)
	case opcode == classfile.InstanceOf:
		m.hasLoaderTest = m.hasLoaderTest || string(m.class.ClassName(index)) == urlClassLoader
	case opcode.IsSmallInteger() && m.top.class != nil: // the length of a constructor's array of parameter types
		m.operand = lookup{class: m.top.class}
	}
	return value{}
}

func (m *methodInterpreter) executeCall(method classfile.Reference, offset int) value {
	kind, operand := classifyCall(method.Name), m.operand
	if kind == forNameCall && m.top.text != nil {
		return value{class: bytes.ReplaceAll(m.top.text, []byte("."), []byte("/"))}
	}
	m.operand = lookup{}
	switch kind {
	case fieldLookupCall, methodLookupCall, constructorLookupCall:
		if kind == constructorLookupCall {
			operand.name = []byte("<init>")
		}
		m.lookups = append(m.lookups, lookup{operand.class, operand.name, kind == fieldLookupCall, offset})
	case fieldOffsetCall, setAccessibleCall:
		if last := len(m.lookups) - 1; last >= 0 {
			if kind == setAccessibleCall {
				m.checkLookup(m.lookups[last], offset)
			}
			m.lookups = m.lookups[:last]
		}
	case systemLoaderCall:
		return value{isApplicationLoader: true}
	case ownLoaderCall: // a container loads nested code with a URLClassLoader of its own
		owner := string(m.class.ClassName(method.Owner))
		return value{isApplicationLoader: !m.entry.archive.isInContainer && (owner == "java/lang/Class" || owner == threadClass)}
	case engineLookupCall:
		if name := string(m.top.text); isNashornName(name) && m.isNewSince(nashornRemovalRelease) && !m.entry.archive.scope.hasScriptEngine(name) {
			m.record(&suspect{kind: ScriptLookup, release: nashornRemovalRelease, subject: name}, m.method.Name, false, false)
		}
	}
	return value{}
}

// checkLookup checks a lookup whose result is passed to setAccessible at offset.
func (m *methodInterpreter) checkLookup(l lookup, offset int) {
	if l.name == nil || !isInJDKNamespace(l.class) {
		return
	}
	s := m.evaluate(string(l.class)+"."+string(l.name), func(p *platform) failure {
		return p.checkReflection(string(l.class), string(l.name), l.isField, m.entry.archive.Module)
	})
	switch {
	case s == nil:
	case strings.Contains(m.entry.name, "objenesis/instantiator/"):
		// Spring, Mockito and Kryo bundle Objenesis, which selects these classes only on Android and on other JVMs.
		m.record(s, m.method.Name, true, false)
	case s.kind == RemovedMember:
		m.recordAt(s, l.offset, []string{"Throwable", "Exception", "ReflectiveOperationException", "NoSuchFieldException", "NoSuchMethodException"})
	default:
		m.recordAt(s, offset, selectHandlerTypes(s.kind))
	}
}

// selectHandlerTypes returns the simple names of the classes that catch the failure of kind.
func selectHandlerTypes(kind Kind) []string {
	unchecked := []string{"Throwable", "Exception", "RuntimeException"}
	switch kind {
	case AlwaysThrows:
		return append(unchecked, "UnsupportedOperationException")
	case NotOpen:
		return append(unchecked, "InaccessibleObjectException")
	case LoaderCast:
		return append(unchecked, "ClassCastException")
	}
	return []string{"Throwable", "Error", "LinkageError", "NoClassDefFoundError", "IncompatibleClassChangeError", "NoSuchMethodError", "NoSuchFieldError", "IllegalAccessError"}
}

// These bounds keep the time linear in the size of a class. Beyond them, a reference counts as unguarded.
const (
	maxExaminedHandlers     = 256
	maxExaminedInstructions = 32
)

// isGuarded reports whether a handler for one of handlerTypes covers offset and recovers.
func isGuarded(class *classfile.Class, code classfile.Code, offset int, handlerTypes []string) bool {
	const maxRethrowCount = 4
	handlerCount, rethrowCount := 0, 0
	for handler := range code.Handlers() {
		if handlerCount++; handlerCount > maxExaminedHandlers || rethrowCount > maxRethrowCount {
			break
		}
		if offset < handler.Start || offset >= handler.End {
			continue
		}
		name := class.ClassName(handler.CatchType)
		if slices.Contains(handlerTypes, string(name[bytes.LastIndexByte(name, '/')+1:])) {
			if !isRethrowing(code, handler.Target) {
				return true
			}
			rethrowCount++
		}
	}
	return false
}

// isRethrowing reports whether the handler at offset throws before its first jump, or later throws the exception that
// it caught, as try-with-resources does.
func isRethrowing(code classfile.Code, offset int) bool {
	var store, previous classfile.Instruction
	count, hasJumped, end := 0, false, code.FindHandlerEnd(offset)
	for instruction := range code.Instructions(offset) {
		if count++; count == 1 {
			store = instruction
		} else if count > maxExaminedInstructions || instruction.Offset >= end {
			break
		}
		if instruction.Opcode == classfile.Throw && (!hasJumped || previous.Opcode == classfile.LoadLocal && previous.Operand == store.Operand) {
			return true
		}
		previous, hasJumped = instruction, hasJumped || instruction.Opcode.IsJump()
	}
	return false
}
