package jarscan

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"jvet/advisor/classfile"
	"jvet/flagdb/jvm"
	"jvet/launcher/manifest"
)

// launch is what the options and the manifests say about how the code is started.
type launch struct {
	options    []jvm.Option // with those that the main jar's manifest implies
	mainClass  *classEntry
	otherRoots []*classEntry // Spring Boot's start class, and the agents' classes
	agents     []*Archive
}

// addRequest indexes the module path, the class path and the agents, in the order in which the JVM searches them.
func (x *index) addRequest(ctx context.Context) launch {
	request := x.request
	result := launch{options: slices.Clone(request.options)}
	var rootNames []string
	for _, entry := range request.modulePath {
		for _, path := range listModules(entry) {
			archive := &Archive{Path: path, File: path, Module: deriveModuleName(path), scope: &x.shared}
			attributes, _ := x.addPath(ctx, archive)
			if archive.requires == nil {
				archive.Module = cmp.Or(attributes.Get("Automatic-Module-Name"), archive.Module)
			}
			if archive.Module == request.mainModule {
				request.mainClass = cmp.Or(request.mainClass, attributes.Get("Main-Class"))
			}
		}
	}
	mainScope := &x.shared
	for position, path := range request.classPath {
		archiveCount := len(x.archives)
		attributes := x.addClassPathEntry(ctx, path)
		if request.isExecutable && position == 0 && len(x.archives) > archiveCount {
			request.mainClass, mainScope = attributes.Get("Main-Class"), x.archives[archiveCount].scope
			rootNames = append(rootNames, attributes.Get("Start-Class"), attributes.Get("Launcher-Agent-Class"))
			result.options = append(result.options, convertManifestOptions(attributes)...)
		}
	}
	for _, path := range request.agents {
		archiveCount := len(x.archives)
		rootNames = append(rootNames, x.addClassPathEntry(ctx, path).Get("Premain-Class"))
		result.agents = append(result.agents, x.archives[archiveCount:min(archiveCount+1, len(x.archives))]...)
	}
	result.mainClass = mainScope.findClass([]byte(toInternalName(request.mainClass)))
	for _, name := range rootNames {
		if entry := mainScope.findClass([]byte(toInternalName(name))); entry != nil && name != "" {
			result.otherRoots = append(result.otherRoots, entry)
		}
	}
	return result
}

// convertManifestOptions returns the options that are equivalent to the attributes of an executable jar.
func convertManifestOptions(attributes manifest.Manifest) []jvm.Option {
	var texts []string
	for _, name := range []string{"add-exports", "add-opens"} {
		for source := range strings.FieldsSeq(attributes.Get(name)) {
			texts = append(texts, "--"+name+"="+source+"="+AllUnnamed)
		}
	}
	if modules := attributes.Get("Enable-Native-Access"); modules != "" {
		texts = append(texts, "--enable-native-access="+modules)
	}
	return jvm.NewOptions(texts...)
}

// listModules returns the modules in an entry of the module path, which is a module or a directory of modules.
func listModules(entry string) []string {
	isUnpackedModule := func(directory string) bool {
		_, err := os.Stat(filepath.Join(directory, "module-info.class"))
		return err == nil
	}
	children, err := os.ReadDir(entry)
	if err != nil || isUnpackedModule(entry) {
		return []string{entry}
	}
	var paths []string
	for _, child := range children {
		if path := filepath.Join(entry, child.Name()); strings.HasSuffix(path, ".jar") || isUnpackedModule(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// deriveModuleName returns the name of an automatic module, as ModuleFinder.of does: a-b-1.2.jar is a.b.
func deriveModuleName(path string) string {
	var words []string
	for position, part := range strings.Split(strings.TrimSuffix(filepath.Base(path), ".jar"), "-") {
		if number, _, _ := strings.Cut(part, "."); position > 0 && number != "" && strings.Trim(number, "0123456789") == "" {
			break
		}
		words = append(words, strings.FieldsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
	}
	return strings.Join(words, ".")
}

// readModuleInfo applies a module declaration, which has no effect on the class path.
func (x *index) readModuleInfo(entry *classEntry) {
	if entry.archive.Module == "" {
		return
	}
	var class classfile.Class
	data, err := x.reader.read(entry.member)
	if err == nil {
		err = class.Parse(data)
	}
	if err != nil {
		x.recordError(entry.formatPath(), err)
	} else if module := class.ReadModule(); module.Name != "" {
		entry.archive.Module, entry.archive.requires = module.Name, module.Requires
	}
}

// findMissingModules returns the modules without which the JVM does not start: java.instrument for an agent, and the
// JDK modules that the main module requires, directly or not.
func (x *index) findMissingModules(started launch, target *platform) []Problem {
	var problems []Problem
	addIfMissing := func(archive *Archive, module, site string) {
		if target.isModuleMissing(module) {
			problems = append(problems, Problem{Archive: archive, Kind: MissingModule, Subject: module, Site: site, Count: 1, IsFatal: true})
		}
	}
	for _, agent := range started.agents {
		addIfMissing(agent, "java.instrument", "-javaagent")
	}
	modules := map[string]*Archive{}
	for _, archive := range slices.Backward(x.archives) {
		modules[archive.Module] = archive
	}
	isVisited := map[string]bool{"": true}
	var visit func(name string)
	visit = func(name string) {
		archive := modules[name]
		if isVisited[name] || archive == nil {
			return
		}
		isVisited[name] = true
		for _, required := range archive.requires {
			if visit(required); modules[required] == nil {
				addIfMissing(archive, required, "module-info")
			}
		}
	}
	visit(x.request.mainModule)
	return problems
}

func (e *classEntry) formatPath() string {
	if e.zipContent == nil {
		return e.path
	}
	return e.archive.Path + "!/" + e.path
}
