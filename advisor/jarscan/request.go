package jarscan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// Request describes the code to scan and the JDK that is to run it.
type Request struct {
	Release   flagdb.Release
	Installed flagdb.FlagList // lists the modules of the runtime, if it is installed
	// Previous, if known, excludes the problems that the same code has on that release.
	Previous flagdb.Release
	// MaxDistance, if positive, limits the scan to the classes within that distance of an entry point.
	MaxDistance int
	// MaxNestedSize, if positive, replaces the default limit on the memory for compressed nested archives.
	MaxNestedSize units.Bytes
	// OnProgress, if not nil, is called on the goroutine of Scan with the bytes of class files read so far.
	OnProgress func(done, total int64)

	classPath, modulePath, agents []string
	mainClass, mainModule         string
	isExecutable                  bool // the manifest of classPath[0] describes the launch
	areIndependent                bool // the entries of classPath were named as paths, and need not form one application
	options                       []jvm.Option
}

// NewLaunchRequest returns the request for the code that line would run.
func NewLaunchRequest(line cmdline.CommandLine) Request {
	if len(line.Program) == 0 || line.IsIncomplete {
		return Request{}
	}
	request := Request{classPath: line.ListClassPath(), options: line.Options}
	switch line.Program[0] {
	case "-jar":
		request.isExecutable = true
	case "-m":
		request.mainModule, request.mainClass, _ = strings.Cut(line.Program[1], "/")
	default:
		request.mainClass = line.Program[0]
	}
	// The working directory is the default class path, and may be a large tree without classes.
	request.classPath = slices.DeleteFunc(slices.Clone(request.classPath), func(entry string) bool {
		if entry != "." || request.isExecutable {
			return false
		}
		_, err := os.Stat(toInternalName(request.mainClass) + ".class")
		return err != nil && !IsClassDirectory(entry)
	})
	var modulePath, upgradePath string
	for _, option := range line.Options {
		name, value, _ := strings.Cut(option.Text, "=")
		if agent, isAgent := strings.CutPrefix(name, "-javaagent:"); isAgent {
			request.agents = append(request.agents, agent)
		} else if appended, isAppended := strings.CutPrefix(option.Text, "-Xbootclasspath/a:"); isAppended {
			request.classPath = append(request.classPath, filepath.SplitList(appended)...)
		} else if name == "--module-path" {
			modulePath = value
		} else if name == "--upgrade-module-path" {
			upgradePath = value
		}
	}
	request.modulePath = append(filepath.SplitList(upgradePath), filepath.SplitList(modulePath)...)
	return request
}

// NewPathRequest returns the request for archives and class directories. They share one class path, except that an
// archive with nested jars is an application of its own. A single archive is treated as the argument of -jar.
func NewPathRequest(paths []string) Request {
	return Request{classPath: paths, isExecutable: len(paths) == 1, areIndependent: true}
}

func toInternalName(class string) string { return strings.ReplaceAll(class, ".", "/") }
