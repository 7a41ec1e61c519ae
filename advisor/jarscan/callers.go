package jarscan

import (
	"cmp"
	"context"
	"slices"

	"jvet/advisor/classfile"
)

// callee is a method that only its own package can call. The zero value stands for any other method.
type callee struct {
	entry            *classEntry
	name, descriptor string // an empty descriptor matches every overload
}

// newCallee returns the callee for a method of class, which was read from entry. A privileged action runs where it is
// constructed, so its constructor stands for its methods.
func newCallee(entry *classEntry, class *classfile.Class, method classfile.Member) callee {
	isPublicClass := class.Access&classfile.Public != 0
	isAction := slices.ContainsFunc(class.Supertypes, func(name []byte) bool {
		return string(name) == "java/security/PrivilegedAction" || string(name) == "java/security/PrivilegedExceptionAction"
	})
	switch {
	case isAction && !isPublicClass && string(method.Name) == "run":
		return callee{entry: entry, name: "<init>"}
	case method.Access&(classfile.Public|classfile.Protected) == 0, method.Access&classfile.Static != 0 && !isPublicClass:
		return callee{entry, string(method.Name), string(method.Descriptor)}
	}
	return callee{}
}

// isCalledBy reports whether reference, a constant of class, may resolve to c, which may be inherited or an override.
func (c callee) isCalledBy(class *classfile.Class, reference classfile.Reference) bool {
	if string(reference.Name) != c.name || c.descriptor != "" && string(reference.Descriptor) != c.descriptor {
		return false
	}
	owner := c.entry.archive.scope.findClass(class.ClassName(reference.Owner))
	extends := func(subclass, superclass *classEntry) bool {
		return superclass != nil && subclass.isAnyInHierarchy(func(e *classEntry) bool { return e.name == superclass.name })
	}
	return extends(owner, c.entry) || c.name != "<init>" && extends(c.entry, owner)
}

// problemSite is a problem whose references are all in callee, or all in methods that are not callees.
type problemSite struct {
	*Problem
	callee callee
}

// These bounds limit the classes that are read again. Beyond them, a reference counts as unguarded.
const (
	maxCallDepth       = 3
	maxCallerReadCount = 2_000 // per archive and kind of problem
)

// markGuardedByCallers sets IsGuarded where every caller recovers from the failure, as with a library's fallbacks.
// It stops at the first problem of each archive and kind that remains unguarded, which already decides the severity.
func (x *index) markGuardedByCallers(ctx context.Context, sites []problemSite) {
	slices.SortFunc(sites, func(a, b problemSite) int {
		return cmp.Or(CompareProblems(*a.Problem, *b.Problem), cmp.Compare(a.callee.descriptor, b.callee.descriptor))
	})
	searches := map[problemKey]*callerSearch{}
	for _, site := range sites {
		key := problemKey{archive: site.Archive, kind: site.Kind}
		if searches[key] == nil {
			searches[key] = &callerSearch{reader: &x.reader, handlerTypes: selectHandlerTypes(site.Kind), results: map[callee]bool{}}
		}
		if search := searches[key]; !site.IsGuarded && !search.isFinished {
			site.IsGuarded = search.areCallsGuarded(ctx, site.callee, 1)
			search.isFinished = !site.IsGuarded
		}
	}
}

// callerSearch looks for the handlers of one kind of failure in one archive.
type callerSearch struct {
	reader       *memberReader
	class        classfile.Class
	handlerTypes []string
	results      map[callee]bool
	readCount    int
	isFinished   bool
}

// areCallsGuarded reports whether method has a caller, and every chain of calls to it passes a handler that recovers.
func (s *callerSearch) areCallsGuarded(ctx context.Context, method callee, depth int) bool {
	if result, isKnown := s.results[method]; isKnown || method.entry == nil || depth > maxCallDepth {
		return result
	}
	var unguardedCallers []callee
	callCount, packageName, classes := 0, getPackageName(method.entry.name), method.entry.archive.classes
	for position := range classes {
		entry := &classes[position]
		if getPackageName(entry.name) != packageName {
			continue
		}
		data, err := s.reader.read(entry.member)
		if s.readCount++; s.readCount > maxCallerReadCount || ctx.Err() != nil || err != nil || s.class.Parse(data) != nil {
			return false
		}
		count, callers := s.findCalls(entry, method)
		callCount, unguardedCallers = callCount+count, append(unguardedCallers, callers...)
	}
	s.results[method] = callCount > 0 && !slices.ContainsFunc(unguardedCallers, func(caller callee) bool { return !s.areCallsGuarded(ctx, caller, depth+1) })
	return s.results[method]
}

// findCalls returns the number of calls to method in s.class, and the caller for each call that has no handler.
func (s *callerSearch) findCalls(entry *classEntry, method callee) (count int, unguardedCallers []callee) {
	class := &s.class
	isCall := func(index classfile.Index) bool { return method.isCalledBy(class, class.Reference(index)) }
	if !slices.ContainsFunc(class.ListConstants(classfile.References), isCall) {
		return 0, nil
	}
	for caller := range class.Methods() {
		code := class.ReadCode(caller)
		// A handler in main reports a failure, and one in a static initializer stores it to throw it later, as in cglib.
		canRecover := string(caller.Name) != "main" && string(caller.Name) != "<clinit>"
		for instruction := range code.Instructions(0) {
			if instruction.Opcode.IsInvoke() && isCall(instruction.Constant()) {
				if count++; !canRecover || !isGuarded(class, code, instruction.Offset, s.handlerTypes) {
					unguardedCallers = append(unguardedCallers, newCallee(entry, class, caller))
				}
			}
		}
	}
	if count == 0 { // a method reference, which may be called from anywhere
		return 1, []callee{{}}
	}
	return count, unguardedCallers
}
