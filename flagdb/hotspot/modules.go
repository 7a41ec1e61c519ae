package hotspot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// moduleGraph is the set of modules that the options make available.
type moduleGraph struct {
	*evaluator
	known   flagdb.ReleaseView
	added   []string
	limited []string // from --limit-modules; their dependencies are also available
	// hasModulePath is set if a module path may supply modules and packages that are not in the JDK.
	hasModulePath bool
	patched       map[string]bool
}

// checkModules follows jdk.internal.module.ModuleBootstrap.
func (e *evaluator) checkModules() {
	if len(e.modules) == 0 {
		return
	}
	g := moduleGraph{evaluator: e, known: flagdb.ModuleTable.ForRelease(e.Release), patched: map[string]bool{}}
	for _, option := range e.modules {
		switch name, value, _ := strings.Cut(option.Text, "="); name {
		case "--module-path", "-p", "--upgrade-module-path":
			g.hasModulePath = g.hasModulePath || !e.containsNoFiles(value)
		case "--limit-modules":
			g.limited = append(splitList(value), "java.base")
		case "--add-modules":
			g.added = append(g.added, splitList(value)...)
		case "--patch-module":
			g.checkPatch(option, value)
		}
	}
	for _, option := range e.modules {
		name, value, _ := strings.Cut(option.Text, "=")
		if value == "" {
			e.reportError(flagdb.BadSyntax, option, "The option requires a value.")
			continue
		}
		switch name {
		case "--add-modules", "--limit-modules":
			for _, module := range splitList(value) {
				g.checkRoot(option, module, name == "--add-modules")
			}
		case "--add-opens", "--add-exports", "--add-reads":
			g.checkAccessOption(option, name, value)
		case "--enable-native-access", "--enable-final-field-mutation":
			g.checkTargets(option, value)
		case "--patch-module":
			if module, _, ok := strings.Cut(value, "="); ok {
				g.checkResolved(option, module)
			}
		}
	}
}

// lookupModule returns a module's state. An installed JDK may omit modules, as a jlink image does, or add some, such
// as JavaFX.
func (g moduleGraph) lookupModule(module string) (state string, certain bool) {
	state, certain = g.known.Lookup(module)
	if has, known := g.Installed.HasModule(module); has {
		return cmp.Or(state, "resolved"), true
	} else if known {
		return "", true
	}
	return state, certain
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

func (g moduleGraph) checkPatch(option jvm.Option, value string) {
	module, paths, _ := strings.Cut(value, "=")
	if value != "" && (module == "" || paths == "") {
		g.reportError(flagdb.BadSyntax, option, "The syntax is --patch-module=MODULE=PATH.")
	} else if g.patched[module] {
		g.reportError(flagdb.BadModule, option, "A module may be patched only once; list its paths in one option.")
	}
	g.patched[module] = true
}

// checkRoot validates a root module, which must exist.
func (g moduleGraph) checkRoot(option jvm.Option, module string, isAdding bool) {
	state, certain := g.lookupModule(module)
	switch {
	case isAdding && (module == "ALL-DEFAULT" || module == "ALL-MODULE-PATH"):
	case isAdding && module == "ALL-SYSTEM" && len(g.known.ListPresent("jdk.incubator.")) == 0:
	case isAdding && module == "ALL-SYSTEM", state != "" && certain && strings.HasPrefix(module, "jdk.incubator."):
		if isAdding {
			g.reportWarning(unconditionalSink, flagdb.Incubating, option, "The JVM warns about every incubator module in use.")
		}
	case !certain:
		g.doubtModule(option, module)
	case state == "" && !g.hasModulePath:
		g.reportMissingModule(flagdb.Fails, option, module)
	}
}

// checkAccessOption checks MODULE/PACKAGE=TARGETS, or for --add-reads MODULE=TARGETS.
func (g moduleGraph) checkAccessOption(option jvm.Option, name, value string) {
	source, targets, assigned := strings.Cut(value, "=")
	source = strings.TrimRight(source, "/")
	module, pkg, _ := strings.Cut(source, "/")
	syntax, wellFormed := "MODULE/PACKAGE", module != "" && pkg != "" && !strings.Contains(pkg, "/")
	if name == "--add-reads" {
		syntax, wellFormed, module, pkg = "MODULE", source != "", source, ""
	}
	if !wellFormed || len(splitList(targets)) == 0 {
		var replacements []string
		if wellFormed && !assigned {
			replacements = []string{option.Text + "=ALL-UNNAMED"}
		} else if suggestion := g.suggestPackage(source); suggestion != "" && name != "--add-reads" {
			replacements = []string{name + "=" + suggestion + "=" + cmp.Or(targets, "ALL-UNNAMED")}
		}
		g.reportError(flagdb.BadSyntax, option, fmt.Sprintf("The syntax is %s=%s=TARGET, where the class path is the target ALL-UNNAMED.", name, syntax), replacements...)
		return
	}
	if accessSpecs := splitList(value); strings.Contains(targets, "/") && !g.hasModulePath &&
		!slices.ContainsFunc(accessSpecs, func(accessSpec string) bool { return !strings.Contains(accessSpec, "/") }) {
		for i := range accessSpecs {
			accessSpecs[i] = name + "=" + accessSpecs[i]
		}
		g.reportWarning(unconditionalSink, flagdb.BadModule, option, "Each package requires a separate option; commas separate only the targets.", accessSpecs...)
		return
	}
	if !g.checkResolved(option, module) {
		return
	}
	if present, certain := g.known.Lookup(source); pkg != "" && !g.patched[module] && !g.known.IsAbsent(module) {
		if !certain {
			g.reportUnknown(option, fmt.Sprintf("The database does not record whether JDK %s has the package %q.", g.Release, option.MaskExcerpt(pkg)))
		} else if present == "" && !g.mayHavePackage(pkg) {
			diagnostic := Diagnostic{Kind: flagdb.BadModule, Verdict: flagdb.Warns, Option: option,
				Detail: fmt.Sprintf("The module %s has no package %q.%s", module, option.MaskExcerpt(pkg), describeAvailability(g.known, source))}
			if suggestion := g.suggestPackage(source); suggestion != "" {
				diagnostic.Replacements = []string{name + "=" + suggestion + "=" + targets}
			} else if first, _ := g.known.FindReleaseRange(source); !first.Known() && !match.AnyPrefix(pkg, "java.", "javax.", "jdk.", "sun.", "com.sun.") {
				diagnostic.UnknownName = pkg // a vendor's, such as com.ibm; the database has all those in the JDK's own namespaces
			}
			g.reportDiagnostic(unconditionalSink, diagnostic)
		}
	}
	g.checkTargets(option, targets)
}

// suggestPackage returns the MODULE/PACKAGE of this JDK that source unambiguously refers to, or "". It corrects
// swapped dots and slashes, a trailing class or *, a wrong module, and one wrong letter.
func (g moduleGraph) suggestPackage(source string) string {
	if first, _ := g.known.FindReleaseRange(source); first.Known() {
		return "" // it is valid in another release
	}
	parts := strings.FieldsFunc(source, func(r rune) bool { return r == '.' || r == '/' })
	if class := slices.IndexFunc(parts, func(part string) bool { return part == "*" || unicode.IsUpper(rune(part[0])) }); class >= 0 {
		parts = parts[:class]
	}
	dottedName, candidates := strings.Join(parts, "."), []string(nil)
	_, packageName, _ := strings.Cut(source, "/")
	for key := range g.known.Keys("") {
		module, pkg, isPackage := strings.Cut(key, "/")
		if !isPackage {
			continue
		}
		exact := pkg == packageName || pkg == dottedName || module+"."+pkg == dottedName
		if !exact && (!strings.HasPrefix(source, module) || flagdb.EditDistance(key, source, 1) > 1) {
			continue
		}
		if state, _ := g.lookupModule(module); state != "resolved" || g.known.IsAbsent(key) {
			continue
		} else if exact {
			return key
		}
		candidates = append(candidates, key)
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	return ""
}

// mayHavePackage reports whether pkg, which the Linux JDK does not have, may exist on another operating system.
func (g moduleGraph) mayHavePackage(pkg string) bool {
	return g.mayRunOn("darwin") && (strings.Contains(pkg, "apple") || strings.HasPrefix(pkg, "sun.lwawt")) ||
		g.mayRunOn("windows") && strings.Contains(pkg, "windows")
}

func (g moduleGraph) checkTargets(option jvm.Option, targets string) {
	for _, module := range splitList(targets) {
		if module != "ALL-UNNAMED" {
			g.checkResolved(option, module)
		}
	}
}

// checkResolved reports whether module is known to be in the boot layer, and warns if it is known not to be.
func (g moduleGraph) checkResolved(option jvm.Option, module string) bool {
	state, certain := g.lookupModule(module)
	requested := slices.Contains(g.added, module) || slices.Contains(g.added, "ALL-SYSTEM") ||
		slices.Contains(g.added, "java.se.ee") && strings.HasPrefix(module, "java.")
	switch {
	case !certain:
		g.doubtModule(option, module)
	case state != "" && !requested && g.limited != nil && !slices.Contains(g.limited, module):
		g.reportUnknown(option, fmt.Sprintf("The database does not record whether --limit-modules includes %s.", module))
	case state == "resolved", state != "" && requested:
		return true
	case g.hasModulePath:
	case state != "":
		g.reportWarning(unconditionalSink, flagdb.BadModule, option, fmt.Sprintf("The module %s is resolved only with --add-modules=%[1]s.", module))
	case flagdb.EditDistance(strings.ToUpper(module), "ALL-UNNAMED", 2) <= 2:
		g.reportWarning(unconditionalSink, flagdb.BadModule, option, "The target for the class path is ALL-UNNAMED.", strings.Replace(option.Text, module, "ALL-UNNAMED", 1))
	default:
		g.reportMissingModule(flagdb.Warns, option, module)
	}
	return false
}

func (g moduleGraph) reportMissingModule(verdict flagdb.Verdict, option jvm.Option, module string) {
	diagnostic := Diagnostic{Kind: flagdb.BadModule, Verdict: verdict, Option: option, Detail: fmt.Sprintf("This JDK has no module %q.%s", option.MaskExcerpt(module), describeAvailability(g.known, module))}
	if !flagdb.IsJDKModule(module) && !strings.HasPrefix(strings.ToUpper(module), "ALL_") && !strings.HasPrefix(strings.ToUpper(module), "ALL-") {
		diagnostic.UnknownName = module
	}
	g.reportDiagnostic(unconditionalSink, diagnostic)
}

func (g moduleGraph) doubtModule(option jvm.Option, module string) {
	g.reportUnknown(option, fmt.Sprintf("The database does not record whether JDK %s has the module %q.", g.Release, option.MaskExcerpt(module)))
}
