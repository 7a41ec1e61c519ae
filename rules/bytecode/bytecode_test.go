package bytecode

import (
	"testing"

	"jvet/advisor"
	"jvet/advisor/jarscan"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

type fixture = ruletest.Fixture

// withProblems returns a setup for a preflight that found problems in one archive of 10 classes.
func withProblems(problems ...jarscan.Problem) func(*fixture) {
	return func(f *fixture) {
		archive := &jarscan.Archive{Path: "lib/a-1.0.jar", Coordinates: "g:a:1.0", ClassCount: 10}
		f.Run, f.GC, f.Code = nil, nil, &jarscan.Result{HasEntryPoint: true}
		for _, problem := range problems {
			problem.Archive, problem.Site, problem.Count = archive, "a.B.run", max(1, problem.Count)
			f.Code.Problems = append(f.Code.Problems, problem)
		}
	}
}

func newTester(t *testing.T, rule advisor.Rule, major int) ruletest.Tester {
	return ruletest.NewTester(t, rule, major, jvm.G1)
}

func TestRemovedAPI(t *testing.T) {
	rule := newTester(t, RemovedAPI(), 25)
	jaxb := jarscan.Problem{Kind: jarscan.RemovedClass, Subject: "javax.xml.bind.JAXB", Release: 11, Distance: jarscan.Unreachable}
	rule.Assert("unreachable", `^warning: a-1.0.jar \(g:a:1.0\) uses javax.xml.bind.JAXB, which was removed in JDK 11.* a.B.run.*jakarta.xml.bind-api`, withProblems(jaxb))
	rule.AssertBoundary("distance after a failed run", maxSuspectedDistance, maxSuspectedDistance+1, ruletest.AnyFinding, func(f *fixture, x float64) {
		jaxb.Distance = int(x)
		withProblems(jaxb)(f)
		f.Run = &advisor.Run{ExitCode: new(1)}
	})
	jaxb.IsGuarded = true
	rule.Assert("guarded", `^info: 1 archive may use removed API`, withProblems(jaxb))
}

func TestClassVersion(t *testing.T) {
	rule := newTester(t, ClassVersion(), 17)
	rule.Assert("main class", `^error.*compiled for Java 21, which JDK 17`, withProblems(jarscan.Problem{Kind: jarscan.ClassTooNew, Release: 21, IsFatal: true}))
	rule.AssertBoundary("majority", 6, 5, ruletest.Warning, func(f *fixture, x float64) {
		withProblems(jarscan.Problem{Kind: jarscan.ClassTooNew, Release: 21, Count: int(x), Distance: jarscan.Unreachable})(f)
	})
	rule.Assert("preview", `add\[--enable-preview\]`, withProblems(jarscan.Problem{Kind: jarscan.PreviewClass, Release: 17}))
	rule.Assert("older preview", `only JDK 14 .*add\[\]`, withProblems(jarscan.Problem{Kind: jarscan.PreviewClass, Release: 14}))
}

func TestNewerAPI(t *testing.T) {
	rule := newTester(t, NewerAPI(), 8)
	rule.Assert("reachable", `^warning.*JDK 9 introduced.*--release 8`, withProblems(jarscan.Problem{Kind: jarscan.NewerAPI, Release: 9, Distance: 5}))
	rule.Assert("unreachable", ruletest.Info, withProblems(jarscan.Problem{Kind: jarscan.NewerAPI, Release: 9, Distance: jarscan.Unreachable}))
}

func TestEncapsulatedAPI(t *testing.T) {
	newTester(t, EncapsulatedAPI(), 25).Assert("opening implies exporting",
		`add\[--add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=java.base/sun.net=ALL-UNNAMED\]`, withProblems(
			jarscan.Problem{Kind: jarscan.NotExported, Package: "java.base/sun.nio.ch"}, jarscan.Problem{Kind: jarscan.NotOpen, Package: "java.base/sun.nio.ch"},
			jarscan.Problem{Kind: jarscan.NotExported, Package: "java.base/sun.net"},
			jarscan.Problem{Kind: jarscan.NotOpen, Package: "java.base/java.lang", IsGuarded: true}))
}

func TestChangedAPI(t *testing.T) {
	setup := withProblems(jarscan.Problem{Kind: jarscan.AlwaysThrows, Subject: "java.lang.System.setSecurityManager", Release: 18},
		jarscan.Problem{Kind: jarscan.LoaderCast, Release: 9}, jarscan.Problem{Kind: jarscan.ScriptLookup, Subject: "js", Release: 15})
	newTester(t, ChangedAPI(), 23).Assert("allowed", `(?s)URLClassLoader.*nashorn-core.*add\[-Djava.security.manager=allow\]`, setup)
	newTester(t, ChangedAPI(), 24).Assert("removed", `add\[\]`, setup)
}

func TestOldBytecodeLibrary(t *testing.T) {
	newTester(t, OldBytecodeLibrary(), 25).Assert("shaded", `Byte Buddy .* up to Java 20.*-Dx.bytebuddy.experimental=true`,
		withProblems(jarscan.Problem{Kind: jarscan.OldByteBuddy, Subject: "x.bytebuddy", Release: 20}))
}

func TestMissingModule(t *testing.T) {
	rule := newTester(t, MissingModule(), 17)
	rule.Assert("jlink", `^error.*java.instrument to jlink`, withProblems(jarscan.Problem{Kind: jarscan.MissingModule, Subject: "java.instrument", IsFatal: true}))
	rule.Assert("removed", `No JDK 17 has`, withProblems(jarscan.Problem{Kind: jarscan.MissingModule, Subject: "java.xml.bind"}))
	rule.Assert("unresolved", `add\[--add-modules=java.xml.bind\]`, withProblems(jarscan.Problem{Kind: jarscan.UnresolvedModule, Subject: "java.xml.bind"}))
}

func TestRestrictedAPI(t *testing.T) {
	newTester(t, RestrictedAPI(), 25).Assert("one note", `(?s)^info: [^:]*Unsafe or native access.*--enable-native-access=ALL-UNNAMED.*add\[\]$`,
		withProblems(jarscan.Problem{Kind: jarscan.UnsafeAccess}, jarscan.Problem{Kind: jarscan.NativeAccess}))
}

func TestUnreadableArchive(t *testing.T) {
	newTester(t, UnreadableArchive(), 25).Assert("many", `^warning: a.jar was not checked.*2 other files could not be read`, func(f *fixture) {
		withProblems()(f)
		for range maxReadErrorFindings + 2 {
			f.Code.ReadErrors = append(f.Code.ReadErrors, jarscan.ReadError{Path: "a.jar", Reason: "it is truncated"})
		}
	})
}

func TestLinkageError(t *testing.T) {
	rule := newTester(t, LinkageError(), 25)
	withExit := func(code *int, e jarscan.Exception) func(*fixture) {
		return func(f *fixture) { f.Run.ExitCode, f.Exceptions = code, []jarscan.Exception{e} }
	}
	denial := jarscan.Exception{Type: "InaccessibleObjectException", Kind: jarscan.NotOpen, Package: "java.base/java.time", Target: "app"}
	rule.Assert("caught", `^warning: InaccessibleObjectException.*add\[--add-opens=java.base/java.time=app\]`, withExit(new(1), denial))
	rule.Assert("probe", ruletest.NoFinding, withExit(new(0), denial))
	rule.Assert("running", ruletest.Info, withExit(nil, denial))
	rule.Assert("stopped", ruletest.Info, withExit(new(143), denial))
	for _, kind := range []jarscan.Kind{
		jarscan.RemovedClass, jarscan.MissingClass, jarscan.MissingMember, jarscan.ClassTooNew, jarscan.OldASM, jarscan.OldByteBuddy, jarscan.LoaderCast, jarscan.AlwaysThrows,
	} {
		rule.Assert("uncaught", `^error: SomeError: \w`, withExit(new(1), jarscan.Exception{Type: "SomeError", Kind: kind, Subject: "a.B", IsUncaught: true}))
	}
}
