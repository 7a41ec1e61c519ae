package jarscan

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/testdata/jdks"
)

func listPrograms() []string {
	return strings.Fields(`Jaxb Base64Subclass Packer RemovedMethod InternalPackage PrivateField PrivateMethodByName PrivateConstructor
		FilteredField InheritedStop SuspendReference SubjectLookup LoaderCast ScriptLookup GuardedByOneCaller DeferredFailure
		GuardedByCaller GuardedClass GuardedReflection TestedLoaderCast PublicMethod UnsafeOffset UnrelatedStop`)
}

// writeProgramJars writes one jar per program, and returns java's arguments for running all of them.
func writeProgramJars(t *testing.T) []string {
	enterTempDir(t)
	for _, name := range append(listPrograms(), "Programs") {
		writeJar(t, "lib/"+name+".jar", selectClasses(t, "", name))
	}
	return append([]string{"-cp", "lib/*", "Programs"}, listPrograms()...)
}

func TestPredictionsMatchRealJVMs(t *testing.T) {
	programArgs := writeProgramJars(t)
	compare := func(t *testing.T, major int, options ...string) {
		args := slices.Concat(options, programArgs)
		output, err := exec.Command(jdks.RequireJava(t, major), args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		var predicted []string
		for _, p := range Scan(t.Context(), newRequest(major, args...)).Problems {
			if !p.IsGuarded && p.Kind != UnsafeAccess && p.Kind != NativeAccess {
				predicted = append(predicted, strings.TrimSuffix(p.Archive.Path[len("lib/"):], ".jar"))
			}
		}
		failed := strings.Fields(string(output))
		slices.Sort(failed)
		if slices.Sort(predicted); !slices.Equal(slices.Compact(predicted), failed) {
			t.Errorf("JDK %d %v:\npredicted %v\nfailed    %v", major, options, predicted, failed)
		}
	}
	for _, major := range jdks.Majors {
		compare(t, major)
	}
	compare(t, 11, "--illegal-access=deny")
	compare(t, 17, "--add-opens", "java.base/java.lang=ALL-UNNAMED", "--add-exports=java.base/sun.security.x509=ALL-UNNAMED")
	compare(t, 25, "--add-exports=java.base/java.net=ALL-UNNAMED", "--add-opens=java.base/sun.security.x509=ALL-UNNAMED")
}

// readExceptions runs java with args, and returns the exceptions in its log as text.
func readExceptions(t *testing.T, major int, args ...string) []string {
	_ = exec.Command(jdks.RequireJava(t, major), append([]string{"-Xlog:exceptions=info:file=log:uptime:filecount=0"}, args...)...).Run()
	var log ExceptionLog
	for line := range bytes.Lines([]byte(jdks.ReadText(t, "log"))) {
		log.AddLine(line)
	}
	var texts []string
	for _, e := range log.List(flagdb.NewestUpdate(major)) {
		texts = append(texts, fmt.Sprint(kindNames[e.Kind], " ", e.Subject+e.Package, " ", e.Site, " ", e.IsUncaught))
	}
	return texts
}

func TestExceptionLogOfRealJVMs(t *testing.T) {
	args := writeProgramJars(t)
	actual := readExceptions(t, 21, args...)
	for _, expected := range []string{
		"removed javax.xml.bind.DatatypeConverter Jaxb.call false", "not-exported java.base/sun.security.x509 InternalPackage.call false",
		"not-open java.base/java.lang PrivateField.call false", "not-open java.base/java.util GuardedReflection.call false",
		"throws java.lang.Thread.stop InheritedStop.call false", "cast  LoaderCast.call false",
	} {
		if !slices.Contains(actual, expected) {
			t.Errorf("%q is not in %q", expected, actual)
		}
	}
	for _, major := range []int{11, 25} {
		expected := []string{"removed javax.xml.bind.DatatypeConverter Jaxb.call true"}
		if actual := readExceptions(t, major, "-cp", "lib/*", "Jaxb"); !slices.Equal(actual, expected) {
			t.Errorf("JDK %d: got %q, expected %q", major, actual, expected)
		}
	}
}

func TestExceptionLogIgnoresProbesAndFreeText(t *testing.T) {
	const mainFrame = " thrown in interpreter method <{method} {0x1} 'main' '([Ljava/lang/String;)V' in 'App'>"
	var log ExceptionLog
	for _, heading := range []string{
		"NoClassDefFoundError'{0x1}: org/optional/Plugin", "ClassNotFoundException'{0x2}: sun.misc.Cleaner",
		"UnsupportedOperationException'{0x3}", "NoClassDefFoundError'{0x4}: Could not initialize class a.B",
		"IllegalAccessException'{0x5}: user x does not open password=secret to all of us",
	} {
		log.AddLine([]byte("[0.1s] Exception <a 'java/lang/" + heading + ">"))
		log.AddLine([]byte(mainFrame))
	}
	release := flagdb.NewestUpdate(25)
	if exceptions := log.List(release); len(exceptions) > 0 {
		t.Errorf("got %+v", exceptions)
	}
	log.AddLine([]byte("[0.1s] Exception <a 'java/lang/NoSuchMethodError'{0x6}: 'void a.B.run(int)'>"))
	log.AddLine([]byte(mainFrame))
	expected := []Exception{{Type: "NoSuchMethodError", Kind: MissingMember, Subject: "a.B.run", Site: "App.main", IsUncaught: true}}
	if exceptions := log.List(release); !slices.Equal(exceptions, expected) {
		t.Errorf("got %+v, expected %+v", exceptions, expected)
	}
}
