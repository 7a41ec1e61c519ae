// Package jarscan finds the references in an application's class files that fail on a Java release.
// It indexes the class path, follows references from the entry points, and then reads the remaining classes.
// It never runs or loads the code.
package jarscan

import (
	"cmp"
	"math"
	"strings"
)

// Result is the outcome of a scan.
type Result struct {
	ArchiveCount int `json:"archives"`
	ClassCount   int `json:"classes"` // of the classes that were read
	// HasEntryPoint is set if the main class was found, so that Problem.Distance is meaningful.
	HasEntryPoint bool        `json:"-"`
	Problems      []Problem   `json:"-"` // in the order of CompareProblems
	ReadErrors    []ReadError `json:"-"`
}

// HasFatalProblem reports whether the JVM cannot start the program. It returns false if r is nil.
func (r *Result) HasFatalProblem() bool {
	return r != nil && len(r.Problems) > 0 && r.Problems[0].IsFatal
}

// ReadError describes an archive or a class that was not checked.
type ReadError struct {
	Path   string // a member of an archive is written as app.war!/WEB-INF/lib/a.jar
	Reason string
}

// Archive is a jar, a war or a class directory.
type Archive struct {
	Path        string // as in ReadError
	File        string // the file or directory on disk
	Coordinates string // Maven's GROUP:ARTIFACT:VERSION, if it is known
	Module      string // the module's name; empty on the class path
	ClassCount  int

	order         int  // the position on the class path
	isInContainer bool // it is a war or a Spring Boot jar, or is nested in one
	scope         *scope
	classes       []classEntry
	poms          []member
	requires      []string // the modules that its module-info class requires
}

// Kind is the category of a problem. The comments describe Problem.Subject and Problem.Release.
type Kind int

// The kinds of problems.
const (
	ClassTooNew      Kind = iota + 1 // no subject; the release that the class needs
	PreviewClass                     // no subject; the release that the class needs
	RemovedClass                     // the class; the first release without it
	RemovedMember                    // the member; the first release without it
	NewerAPI                         // the class or member; the first release with it
	NotExported                      // the class
	NotOpen                          // the member
	AlwaysThrows                     // the method; the first release in which it throws
	LoaderCast                       // no subject
	ScriptLookup                     // the engine's name
	OldASM                           // ASM's package; the newest release that it reads
	OldByteBuddy                     // Byte Buddy's package; the newest release that it knows
	MissingModule                    // the module
	UnresolvedModule                 // the module, which the JDK has but resolves only with --add-modules
	UnsafeAccess                     // no subject
	NativeAccess                     // no subject
	MissingClass                     // a class that is not the JDK's; only in an Exception
	MissingMember                    // the method; only in an Exception
)

// Unreachable is the distance of a class to which no chain of references leads from an entry point.
// Such a class may still be loaded by reflection.
const Unreachable = math.MaxInt32

// Problem is the set of references from one archive to one subject.
type Problem struct {
	Archive *Archive
	Kind    Kind
	Subject string // with dots: java.lang.Thread.stop
	Release int
	Package string // MODULE/PACKAGE, for NotExported and NotOpen
	Count   int    // of the references; for ClassTooNew and PreviewClass, of the classes

	// The remaining fields describe the reference that is most likely to fail.
	Site      string // the class, or the class and method, that contains it
	Distance  int    // the number of references between an entry point and the class
	IsGuarded bool   // an exception handler in the method, or in each of its callers, recovers from the failure
	IsFatal   bool   // the JVM cannot start the program
}

// CompareProblems orders problems by descending likelihood of a failure, and then by position and name.
func CompareProblems(a, b Problem) int {
	return cmp.Or(compareBools(b.IsFatal, a.IsFatal), compareBools(a.IsGuarded, b.IsGuarded), cmp.Compare(a.Distance, b.Distance),
		cmp.Compare(a.Archive.order, b.Archive.order), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject),
		cmp.Compare(a.Site, b.Site), cmp.Compare(a.Release, b.Release))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// formatName converts an internal name to the form used in source code.
func formatName[T string | []byte](name T) string { return strings.ReplaceAll(string(name), "/", ".") }

func getPackageName(class string) string {
	return class[:max(0, strings.LastIndexByte(class, '/'))]
}
