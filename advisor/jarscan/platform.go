package jarscan

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"jvet/flagdb"
	"jvet/flagdb/api"
	"jvet/flagdb/jvm"
)

// AllUnnamed is the target of --add-opens and --add-exports that stands for the class path.
const AllUnnamed = "ALL-UNNAMED"

// platform decides whether a reference to the JDK works on one release with the given options.
type platform struct {
	table     api.Table
	major     int
	installed flagdb.FlagList
	modules   flagdb.ReleaseView
	options   []jvm.Option

	classStates  sync.Map // a classState for each key of inspector.cache
	moduleStates sync.Map // the Kind that checkModule returns, by module name
}

func newPlatform(table api.Table, release flagdb.Release, installed flagdb.FlagList, options []jvm.Option) *platform {
	return &platform{table: table, major: release.Major, installed: installed, modules: flagdb.ModuleTable.ForRelease(release), options: options}
}

// failure is the reason that a reference fails. The zero value means that it works, or that the table does not know it.
type failure struct {
	kind    Kind
	release int
	source  string // MODULE/PACKAGE, or the module for MissingModule and UnresolvedModule
}

// listOptionValues returns the value of each option of the form name=VALUE.
func (p *platform) listOptionValues(name string) []string {
	var values []string
	for _, option := range p.options {
		if value, found := strings.CutPrefix(option.Text, name+"="); found {
			values = append(values, value)
		}
	}
	return values
}

// findLastValue returns the effective value of an option that may be given only once, or "".
func (p *platform) findLastValue(name string) string {
	values := append([]string{""}, p.listOptionValues(name)...)
	return values[len(values)-1]
}

// hasListItem reports whether an option of the form name=A,B has item.
func (p *platform) hasListItem(name, item string) bool {
	return slices.ContainsFunc(p.listOptionValues(name), func(list string) bool { return slices.Contains(strings.Split(list, ","), item) })
}

// checkAvailability returns the failure of a class or member that exists only in releases.
func (p *platform) checkAvailability(releases api.Releases, removedKind Kind) failure {
	earlier := releases & (1<<min(p.major, api.Newest) - 1)
	switch {
	case releases == 0 || releases.Contains(p.major):
		return failure{}
	case earlier == 0:
		return failure{kind: NewerAPI, release: releases.First()}
	}
	return failure{kind: removedKind, release: earlier.Last() + 1}
}

// lookupClass adds to the table the classes that only Oracle's builds had.
func (p *platform) lookupClass(name string) api.Class {
	switch {
	case strings.HasPrefix(name, "javafx/"):
		if has, _ := p.installed.HasModule("javafx.base"); !has {
			return api.Class{Releases: 1<<8 | 1<<9 | 1<<10}
		}
	case strings.HasPrefix(name, "com/sun/image/codec/jpeg/"):
		return api.Class{Releases: 1 << 8}
	}
	return p.table.LookupClass(name)
}

// checkClass returns the failure of a reference to the class name from module, which is "" for the class path.
func (p *platform) checkClass(name, module string) failure {
	class := p.lookupClass(name)
	if result := p.checkAvailability(class.Releases, RemovedClass); result.kind != 0 || class.Releases == 0 || p.major < 9 {
		return result
	}
	packageName := getPackageName(name)
	state := p.table.LookupPackage(packageName, p.major)
	source := state.Module + "/" + formatName(packageName)
	switch {
	case state.Module == "":
	case p.major > api.Newest && p.modules.IsAbsent(source):
		_, last := p.modules.FindReleaseRange(source)
		return failure{kind: RemovedClass, release: last.Major + 1}
	case p.checkModule(state.Module) != 0:
		return failure{kind: p.checkModule(state.Module), source: state.Module}
	case !state.IsExported && !p.isGranted("--add-exports", source, module) && !p.isOpen(state, class, source, module):
		return failure{kind: NotExported, source: source}
	}
	return failure{}
}

// checkModule returns MissingModule, UnresolvedModule, or 0 if the classes of module can be loaded.
func (p *platform) checkModule(module string) (kind Kind) {
	if cached, isCached := p.moduleStates.Load(module); isCached {
		return cached.(Kind)
	}
	if p.isModuleMissing(module) {
		kind = MissingModule
	} else if p.isModuleUnresolved(module) {
		kind = UnresolvedModule
	}
	p.moduleStates.Store(module, kind)
	return kind
}

func (p *platform) isModuleMissing(module string) bool {
	if p.major < 9 || !flagdb.IsJDKModule(module) {
		return false
	}
	has, isKnown := p.installed.HasModule(module)
	return isKnown && !has || !isKnown && p.modules.IsAbsent(module)
}

// isModuleUnresolved reports whether module is one of the Java EE modules, which JDK 9 and 10 resolve only on request.
func (p *platform) isModuleUnresolved(module string) bool {
	state, _ := p.modules.Lookup(module)
	return state == "on-request" && strings.HasPrefix(module, "java.") && p.major <= 10 &&
		!slices.ContainsFunc([]string{module, "java.se.ee", "java.xml.ws", "ALL-SYSTEM"}, func(root string) bool { return p.hasListItem("--add-modules", root) })
}

func (p *platform) isGranted(option, source, module string) bool {
	return p.hasListItem(option+"="+source, cmp.Or(module, AllUnnamed))
}

// isOpen reports whether module may use deep reflection on class. Up to JDK 15, the packages of JDK 8 are open to
// the class path by default (JEP 261); JDK 16 reverses the default (JEP 396), and JDK 17 ignores the option (JEP 403).
func (p *platform) isOpen(state api.Package, class api.Class, source, module string) bool {
	mode := p.findLastValue("--illegal-access")
	isPermitted := mode != "deny" && (p.major < 16 || p.major == 16 && mode != "")
	return state.IsOpen || p.isGranted("--add-opens", source, module) || isPermitted && module == "" && class.Releases.Contains(8)
}

// hasNotableMember reports whether a member of the class className may be missing, always throw, or be restricted.
func (p *platform) hasNotableMember(className string) bool {
	switch className {
	case threadClass, "java/lang/ThreadGroup", "java/lang/System", "java/lang/Runtime", "java/security/Policy", "javax/security/auth/Subject", "sun/misc/Unsafe":
		return true
	}
	return !p.table.HasAllMembers(p.table.LookupClass(className), p.major)
}

// checkMember returns the failure of a reference to a member of a class that is itself usable.
func (p *platform) checkMember(className, name, descriptor string) failure {
	releases := p.table.LookupMember(p.table.LookupClass(className), name, descriptor)
	if result := p.checkAvailability(releases, RemovedMember); result.kind != 0 {
		return result
	}
	if since := p.findThrowingRelease(className + "." + name); since > 0 && p.major >= since {
		return failure{kind: AlwaysThrows, release: since}
	}
	return failure{}
}

// findThrowingRelease returns the release from which method always throws UnsupportedOperationException, or 0.
func (p *platform) findThrowingRelease(method string) int {
	const securityManagerRemoval = 24 // JEP 486
	mode := p.findLastValue("-Djava.security.manager")
	if mode != "" && mode != "disallow" && p.major < securityManagerRemoval || p.hasOption("-Djava.security.manager") {
		if method == "java/lang/System.setSecurityManager" || method == "javax/security/auth/Subject.getSubject" {
			return securityManagerRemoval
		}
	}
	switch method {
	case "java/lang/Thread.countStackFrames":
		return 14
	case "java/lang/System.setSecurityManager":
		return 18
	case "java/lang/ThreadGroup.stop", "java/lang/ThreadGroup.suspend", "java/lang/ThreadGroup.resume":
		return 19
	case "java/lang/Thread.stop", "java/lang/Thread.suspend", "java/lang/Thread.resume":
		return 20
	case "javax/security/auth/Subject.getSubject":
		return 23
	case "java/security/Policy.setPolicy":
		return securityManagerRemoval
	}
	return 0
}

// checkReflection returns the failure of setAccessible on a declared member of the class className.
func (p *platform) checkReflection(className, name string, isField bool, module string) failure {
	class := p.table.LookupClass(className)
	if !class.Releases.Contains(p.major) {
		return failure{} // a lookup by name, which is a probe
	}
	state := p.table.LookupPackage(getPackageName(className), p.major)
	releases, isRecorded := class.LookupHiddenName(name)
	if result := p.checkAvailability(releases, RemovedMember); result.kind == RemovedMember {
		return result
	} else if result.kind == NewerAPI || releases == 0 && (isRecorded || state.IsExported) {
		return failure{} // the member is public, or belongs to another platform
	}
	const fieldFilterRelease = 12 // JDK-8210522 hides every field of these classes from reflection
	if isField && p.major >= fieldFilterRelease && slices.Contains([]string{
		"java/lang/Class", "java/lang/ClassLoader", "java/lang/Module", "java/lang/reflect/AccessibleObject",
		"java/lang/reflect/Constructor", "java/lang/reflect/Field", "java/lang/reflect/Method",
	}, className) {
		return failure{kind: RemovedMember, release: fieldFilterRelease}
	}
	source := state.Module + "/" + formatName(getPackageName(className))
	if state.Module == "" || p.isOpen(state, class, source, module) {
		return failure{}
	}
	return failure{kind: NotOpen, source: source}
}

func (p *platform) hasOption(text string) bool {
	return slices.ContainsFunc(p.options, func(option jvm.Option) bool { return option.Text == text })
}

// FormatAccessTarget returns the name by which --add-opens and similar options refer to the archive's module.
func (a *Archive) FormatAccessTarget() string { return cmp.Or(a.Module, AllUnnamed) }
