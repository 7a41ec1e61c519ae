package jarscan

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/classfile"
)

// The libraries are recognized by the end of a class name and by its content, because shading changes the package.
const (
	asmReaderSuffix        = "ClassReader" // Guice also prefixes it with $
	byteBuddyVersionSuffix = "/ClassFileVersion"
)

// checkBytecodeLibrary reports an ASM or a Byte Buddy that rejects the class files of the target release.
func (in *inspector) checkBytecodeLibrary() {
	var s suspect
	name := in.entry.name
	switch {
	case strings.HasSuffix(name, asmReaderSuffix):
		s.kind, s.release = OldASM, findASMLimit(&in.class)
		if in.entry.archive.scope.findClass([]byte(strings.TrimSuffix(name, "/jar/asm/"+asmReaderSuffix)+byteBuddyVersionSuffix)) != nil {
			return // Byte Buddy's own copy, whose version check Byte Buddy controls
		}
	case strings.HasSuffix(name, byteBuddyVersionSuffix):
		s.kind, s.release = OldByteBuddy, findByteBuddyLimit(&in.class)
		if in.target.findLastValue("-D"+formatName(getPackageName(name))+".experimental") == "true" {
			return
		}
	}
	if s.release > 0 && in.isNewSince(s.release+1) {
		s.subject = formatName(getPackageName(name))
		in.record(&s, nil, false, false)
	}
}

// findASMLimit returns the release N in a constructor's "if (readShort(offset + 6) > Opcodes.VN) throw", or 0.
func findASMLimit(class *classfile.Class) int {
	for method := range class.Methods() {
		if string(method.Name) != "<init>" {
			continue
		}
		var call, limit classfile.Instruction
		for instruction := range class.ReadCode(method).Instructions(0) {
			if instruction.Opcode == classfile.IfIntLessEqual && limit.Opcode == classfile.PushByte && string(class.Reference(call.Constant()).Name) == "readShort" {
				return classfile.Version{Major: limit.Operand}.Release()
			}
			call, limit = limit, instruction
		}
	}
	return 0
}

// findByteBuddyLimit returns the highest N among the fields JAVA_VN, or 0.
func findByteBuddyLimit(class *classfile.Class) int {
	limit := 0
	for field := range class.Fields() {
		if number, found := strings.CutPrefix(string(field.Name), "JAVA_V"); found {
			release, _ := strconv.Atoi(number)
			limit = max(limit, release)
		}
	}
	return limit
}

// isASMUnused reports whether problem is about a copy of ASM with which no other code reads class files.
func isASMUnused(problem *Problem) bool {
	if problem.Kind != OldASM {
		return false
	}
	reader := problem.Archive.scope.findClass([]byte(toInternalName(problem.Site)))
	return reader == nil || !reader.isUsedOutside.Load()
}

// isNashornName reports whether ScriptEngineManager returns Nashorn for a name, an extension or a MIME type.
func isNashornName(name string) bool {
	_, language, _ := strings.CutLast("/"+strings.ToLower(name), "/")
	return slices.Contains([]string{"nashorn", "js", "javascript", "ecmascript"}, language)
}

// hasScriptEngine reports whether the class path registers an engine that is known under name.
func (s *scope) hasScriptEngine(name string) bool {
	providers := []string{"nashorn", "graal", "truffle", "rhino", "javascript"}
	if strings.EqualFold(name, "nashorn") {
		providers = providers[:1]
	}
	return slices.ContainsFunc(providers, func(provider string) bool { return strings.Contains(s.scriptEngines, provider) }) ||
		s.parent != nil && s.parent.hasScriptEngine(name)
}
