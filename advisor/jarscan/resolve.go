package jarscan

import "jvet/advisor/classfile"

// evaluate returns the suspect for a check that fails on the target and not in the same way on the previous release, or nil.
func (in *inspector) evaluate(subject string, check func(*platform) failure) *suspect {
	result := check(in.target)
	if result.kind == 0 {
		return nil
	}
	if in.previous != nil && result.kind != MissingModule { // a runtime's modules do not depend on the release
		// A class that the previous release did not have yet cannot have been used there.
		if earlier := check(in.previous); earlier.kind == result.kind || earlier.kind == NewerAPI {
			return nil
		}
	}
	if result.kind == MissingModule || result.kind == UnresolvedModule {
		subject = result.source
	}
	return &suspect{failure: result, subject: formatName(subject)}
}

// jdkClass is the result of the checks that depend only on a JDK class and on the module that refers to it.
type jdkClass struct {
	suspect *suspect
	// members caches the suspects by name and descriptor. It is nil if every member works, as for most classes.
	members map[string]*suspect
}

// classState is the immutable part of a jdkClass. The inspectors share it, so that its cost does not grow with the CPU count.
type classState struct {
	suspect          *suspect
	hasNotableMember bool
}

// maxCacheSize bounds the cached keys, in bytes. Real code refers to a few thousand classes and members of the JDK.
const maxCacheSize = 8 << 20

// resolveJDKClass returns the state of the class name, or nil if the name is outside the JDK's namespaces.
func (in *inspector) resolveJDKClass(name []byte) *jdkClass {
	if !isInJDKNamespace(name) {
		return nil
	}
	module, key := in.entry.archive.Module, name
	if module != "" {
		in.key = append(append(append(in.key[:0], name...), ' '), module...)
		key = in.key
	}
	class := in.cache[string(key)]
	if class != nil {
		return class
	}
	className, keyText := string(name), string(key)
	shared, isShared := in.target.classStates.Load(keyText)
	if !isShared {
		s := in.evaluate(className, func(p *platform) failure { return p.checkClass(className, module) })
		shared = classState{s, s == nil && in.target.hasNotableMember(className)}
	}
	state := shared.(classState)
	class = &jdkClass{suspect: state.suspect}
	if state.hasNotableMember {
		class.members = map[string]*suspect{}
	}
	if in.cacheSize += len(key); in.cacheSize < maxCacheSize {
		in.cache[keyText] = class
		in.target.classStates.Store(keyText, shared)
	}
	return class
}

// checkJDKMember returns the suspect for a member of class, whose name is owner, or nil.
func (in *inspector) checkJDKMember(class *jdkClass, owner []byte, reference classfile.Reference) *suspect {
	if class.members == nil {
		return nil
	}
	in.key = append(append(in.key[:0], reference.Name...), reference.Descriptor...)
	s, isCached := class.members[string(in.key)]
	if isCached {
		return s
	}
	s = in.evaluate(string(owner)+"."+string(reference.Name), func(p *platform) failure {
		return p.checkMember(string(owner), string(reference.Name), string(reference.Descriptor))
	})
	if in.cacheSize += len(in.key); in.cacheSize < maxCacheSize {
		class.members[string(in.key)] = s
	}
	return s
}

// checkClassName returns the suspect for a reference to the class name, or nil if it works or the class path supplies it.
func (in *inspector) checkClassName(name []byte) *suspect {
	return in.selectSuspect(in.resolveJDKClass(name), name)
}

func (in *inspector) selectSuspect(class *jdkClass, name []byte) *suspect {
	if class == nil || class.suspect == nil || in.entry.archive.scope.findClass(name) != nil {
		return nil
	}
	return class.suspect
}

func isInJDKNamespace(name []byte) bool {
	hasPrefix := func(prefix string) bool { return len(name) > len(prefix) && string(name[:len(prefix)]) == prefix }
	return hasPrefix("java") || hasPrefix("sun/") || hasPrefix("com/sun/") || hasPrefix("jdk/") || hasPrefix("org/w3c/") ||
		hasPrefix("org/xml/") || hasPrefix("org/omg/") || hasPrefix("org/ietf/") || hasPrefix("org/jcp/") || hasPrefix("netscape/")
}
