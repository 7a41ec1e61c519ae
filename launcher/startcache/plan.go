// Package startcache builds and validates class-data sharing (CDS) archives, which shorten the start-up of a JVM.
//
// A launch without a valid archive records the classes that it loads. A separate process then dumps the archive
// from that list, without running application code.
package startcache

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
	"jvet/launcher/jdk"
	"jvet/launcher/state"

	"jvet/flagdb/match"
)

const (
	minRelease = 11 // earlier releases archive application classes only with extra options, or not at all
	// minLinkingRelease is the first release that uses -XX:+AOTClassLinking, which saved 4 to 28% of the CPU time of four applications.
	minLinkingRelease = 25
)

// Plan contains everything that determines the archive of a launch, apart from the content of files.
type Plan struct {
	Store       state.Store
	Application state.Application
	JDK         jdk.JDK
	// Jars is the class path up to its first directory. The JVM cannot archive a class that a directory could override.
	Jars []string
	// WorkingDirectory is set if a path in Jars is relative.
	WorkingDirectory string
	// Options must be equal in the dump and in each launch that uses the archive.
	Options []string
	// CanLink allows an archive whose classes are already loaded and linked when the JVM starts.
	CanLink bool
	// Unsupported is the reason why this launch can have no archive, or empty.
	Unsupported string
}

// NewPlan returns the plan for line. hasCompressedOops is the JVM's effective setting, which depends on the heap size and the collector.
func NewPlan(store state.Store, application state.Application, installed jdk.JDK, line cmdline.CommandLine, hasCompressedOops bool) Plan {
	plan := Plan{Store: store, Application: application, JDK: installed, Unsupported: findUnsupportedReason(installed, line)}
	plan.CanLink = installed.Release.Major >= minLinkingRelease && hasCompressedOops
	if !hasCompressedOops {
		plan.Options = append(plan.Options, "-XX:-UseCompressedOops")
	}
	// The launcher adds module options for a module or a source file.
	usesClassPath := line.Program[0] == "-jar" || len(line.Program) == 1 && !strings.HasSuffix(line.Program[0], ".java")
	plan.CanLink = plan.CanLink && usesClassPath
	for _, option := range line.Options {
		switch {
		case slices.Contains(layoutFlags, option.FlagName()), match.AnyPrefix(option.Text, verificationOptions...):
			plan.Options = append(plan.Options, option.Text)
		case match.AnyPrefix(option.Text, moduleOptions...):
			plan.Options, plan.CanLink = append(plan.Options, option.Text), false
		case match.AnyPrefix(option.Text, unlinkableOptions...):
			plan.CanLink = false
		case strings.HasPrefix(option.Text, "-Djava.class.path="):
			usesClassPath = false
		}
	}
	if usesClassPath {
		plan.selectJars(line.ListClassPath())
	}
	return plan
}

func (p *Plan) selectJars(classPath []string) {
	for _, entry := range classPath {
		if info, err := os.Stat(entry); err == nil && !info.Mode().IsRegular() {
			return
		}
		if p.Jars = append(p.Jars, entry); !filepath.IsAbs(entry) && p.WorkingDirectory == "" {
			p.WorkingDirectory, _ = os.Getwd()
		}
	}
}

var (
	// layoutFlags change the format of archived classes and objects.
	layoutFlags = []string{
		"UnlockExperimentalVMOptions", "UnlockDiagnosticVMOptions", "UseCompressedClassPointers", "UseCompactObjectHeaders",
		"ObjectAlignmentInBytes", "CompactStrings", "BytecodeVerificationLocal",
	}
	verificationOptions = []string{"-Xverify:all", "--enable-preview"}
	// moduleOptions are recorded in the archived module graph.
	moduleOptions = []string{"--add-opens=", "--add-exports=", "--add-reads=", "--enable-native-access="}
	// unlinkableOptions make the JVM reject a linked archive, or need to observe each class as it is loaded.
	unlinkableOptions = []string{
		"-javaagent", "-agentlib", "-agentpath", "-Xrun", "--add-modules", "--module-path", "--source", "--illegal-native-access",
		"-Dcom.sun.management", "-XX:StartFlightRecording", "-XX:+UseShenandoahGC", "-XX:+UseEpsilonGC", "-XX:+EnableJVMCI", "-XX:+UseJVMCI",
	}
	// userCDSOptions show that the user manages class-data sharing.
	userCDSOptions = []string{
		"-Xshare", "-XX:Shared", "-XX:AOT", "-XX:+AOT", "-XX:-AOT", "-XX:ArchiveClassesAtExit", "-XX:+AutoCreateSharedArchive",
		"-XX:+RecordDynamicDumpInfo", "-XX:DumpLoadedClassList", "-XX:-UseSharedSpaces", "-XX:+RequireSharedSpaces", "-Xlog:cds", "-Xlog:aot",
	}
	// conflictingOptions change where classes come from, in ways that an archive does not represent.
	conflictingOptions = []string{
		"-Xbootclasspath", "--patch-module", "--upgrade-module-path", "--limit-modules",
		"-Djava.system.class.loader", "-Djdk.util.jar.", "-Djdk.net.URLClassPath.",
	}
)

func findUnsupportedReason(installed jdk.JDK, line cmdline.CommandLine) string {
	switch {
	case installed.VM != flagdb.HotSpot || installed.Home == "":
		return "java is not a HotSpot JDK that jvet can identify"
	case installed.Release.Major < minRelease:
		return fmt.Sprintf("archives need JDK %d or later", minRelease)
	case installed.Release.Major > flagdb.Newest().Major:
		return "the JDK is newer than jvet's flag database"
	case line.IsIncomplete || len(line.Diagnostics) > 0:
		return "jvet could not read all the options"
	}
	for _, option := range line.Options {
		if match.AnyPrefix(option.Text, userCDSOptions...) {
			return fmt.Sprintf("the option %s configures class-data sharing", option)
		} else if match.AnyPrefix(option.Text, conflictingOptions...) {
			return fmt.Sprintf("the option %s changes how classes are loaded", option)
		}
	}
	return ""
}

// formatEntryName returns the name of the plan's entry in the store.
func (p Plan) formatEntryName() string {
	digest := fnv.New64a()
	fmt.Fprintf(digest, "%q %q %q %q %t %q", p.JDK.Home, p.Jars, p.WorkingDirectory, p.Options, p.CanLink, p.Unsupported)
	return fmt.Sprintf("%s-%016x", p.Application.ID, digest.Sum64())
}

// openEntry creates and locks the plan's entry.
func (p Plan) openEntry() (directory string, lock *os.File, err error) {
	if directory, err = p.Store.CreateEntry(p.formatEntryName()); err == nil {
		directory, err = state.ResolveTrusted(directory)
	}
	if err == nil && strings.ContainsAny(directory, "%"+string(os.PathListSeparator)) {
		err = errors.New("the JVM cannot use a path that contains % or the path list separator")
	}
	if err == nil {
		lock, err = state.LockEntry(directory, 0)
	}
	return directory, lock, err
}

// formatSilencingOption returns an -Xlog option that keeps the JVM's warnings about an archive off the application's stdout.
func formatSilencingOption(release flagdb.Release, options []jvm.Option) string {
	silencing := "-Xlog:cds*=off"
	if release.Major >= minLinkingRelease {
		silencing += ",aot*=off"
	}
	// Each -Xlog option resets the decorators of its output, so the user's are repeated.
	for _, option := range slices.Backward(options) {
		fields := append(strings.Split(option.Text, ":"), "", "", "")
		if output, decorators := fields[2], fields[3]; fields[0] == "-Xlog" && fields[1] != "async" && slices.Contains([]string{"", "stdout", "#0"}, output) {
			return strings.TrimRight(silencing+"::"+decorators, ":")
		}
	}
	return silencing
}
