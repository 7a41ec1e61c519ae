package jarscan

import (
	"archive/zip"
	"bytes"
	"context"
	"os/exec"
	"path/filepath"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/api"
	"jvet/testdata/jdks"
)

const jaxbProblem = " removed javax.xml.bind.DatatypeConverter"

func TestExecutableJarManifest(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "app/main.jar", selectClasses(t, "", "PrivateField", "UnsafeOffset").withManifest("Main-Class: PrivateField",
		"Class-Path: lib/a%20b.jar missing.jar", "Add-Opens: java.base/java.lang", "Enable-Native-Access: ALL-UNNAMED"))
	writeJar(t, "app/lib/a b.jar", selectClasses(t, "", "Jaxb").withManifest("Class-Path: ../main.jar"))
	assertScan(t, newRequest(25, "-jar", "app/main.jar"), "app/main.jar unsafe", "app/lib/a b.jar"+jaxbProblem)
	// The launcher reads those attributes only with -jar.
	assertScan(t, newRequest(25, "-cp", "app/main.jar", "PrivateField"),
		"app/main.jar not-open java.lang.String.value", "app/main.jar unsafe", "app/main.jar native", "app/lib/a b.jar"+jaxbProblem)
}

func TestSuppliedAndShadowedClasses(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "app.jar", selectClasses(t, "", "Jaxb"))
	writeJar(t, "api.jar", selectClasses(t, "", "Programs").withRenamedClass("Programs", "javax/xml/bind/DatatypeConverter"))
	writeJar(t, "patch.jar", selectClasses(t, "", "Programs").withRenamedClass("Programs", "Jaxb"))
	assertScan(t, newRequest(25, "-cp", "app.jar:api.jar", "Jaxb"))
	assertScan(t, newRequest(25, "-cp", "patch.jar:app.jar", "Jaxb"))
	assertScan(t, newRequest(10, "-cp", "app.jar", "Jaxb"), "app.jar unresolved java.xml.bind")
	assertScan(t, newRequest(10, "--add-modules=java.xml.bind", "-cp", "app.jar", "Jaxb"))
}

func TestPreviousReleaseExcludesOldProblems(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "app.jar", selectClasses(t, "", "Jaxb", "PrivateField", "LoaderCast", "InheritedStop"))
	request := newRequest(21, "-cp", "app.jar", "Main")
	request.Previous = flagdb.NewestUpdate(17)
	assertScan(t, request, "app.jar throws java.lang.Thread.stop")
}

func TestFatalProblems(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "new.jar", selectClasses(t, "", "Jaxb").withVersion(17, 0).withManifest("Premain-Class: Jaxb"))
	writeJar(t, "preview.jar", selectClasses(t, "", "Programs").withVersion(21, 0xffff))
	writeJar(t, "old.jar", selectClasses(t, "", "Base64Subclass"))
	assertScan(t, newRequest(11, "-cp", "new.jar", "Jaxb"), "new.jar too-new fatal")
	assertScan(t, newRequest(11, "-cp", "new.jar", "Other"), "new.jar too-new")
	assertScan(t, newRequest(11, "-javaagent:new.jar=option", "Other"), "new.jar too-new fatal")
	assertScan(t, newRequest(21, "-cp", "preview.jar", "Programs"), "preview.jar preview fatal")
	assertScan(t, newRequest(21, "--enable-preview", "-cp", "preview.jar", "Programs"))
	assertScan(t, newRequest(25, "--enable-preview", "-cp", "preview.jar", "Programs"), "preview.jar preview fatal")
	assertScan(t, newRequest(11, "-cp", "old.jar", "Base64Subclass"), "old.jar removed sun.misc.BASE64Encoder fatal")
}

func TestNewerAPI(t *testing.T) {
	enterTempDir(t)
	classes := selectClasses(t, "", "UnrelatedStop")
	// JDK 9 made ByteBuffer.flip covariant.
	classes["UnrelatedStop.class"] = bytes.Replace(classes["UnrelatedStop.class"], []byte("\x13()Ljava/nio/Buffer;"), []byte("\x17()Ljava/nio/ByteBuffer;"), 1)
	writeJar(t, "app.jar", classes)
	assertScan(t, newRequest(8, "-cp", "app.jar", "UnrelatedStop"), "app.jar newer java.nio.ByteBuffer.flip")
	assertScan(t, newRequest(11, "-cp", "app.jar", "UnrelatedStop"))
}

func TestMultiReleaseJar(t *testing.T) {
	enterTempDir(t)
	content := selectClasses(t, "", "Jaxb")
	replacement := selectClasses(t, "", "Programs").withRenamedClass("Programs", "Jaxb").withVersion(17, 0)
	content["META-INF/versions/17/Jaxb.class"] = replacement["Jaxb.class"]
	writeJar(t, "plain.jar", content)
	writeJar(t, "multi.jar", content.withManifest("Multi-Release: true"))
	assertScan(t, newRequest(11, "-cp", "multi.jar", "Jaxb"), "multi.jar"+jaxbProblem)
	assertScan(t, newRequest(21, "-cp", "multi.jar", "Jaxb"))
	assertScan(t, newRequest(21, "-cp", "plain.jar", "Jaxb"), "plain.jar"+jaxbProblem)
}

func TestNestedArchives(t *testing.T) {
	enterTempDir(t)
	library := selectClasses(t, "", "Jaxb").with("META-INF/maven/g/lib/pom.properties", []byte("groupId=g\r\nartifactId=lib\r\nversion=1.2\r\n")).
		with("META-INF/maven/g/shaded/pom.properties", []byte("groupId=g\nartifactId=shaded\nversion=3\n")).encode(zip.Deflate)
	api := selectClasses(t, "", "Programs").withRenamedClass("Programs", "javax/xml/bind/DatatypeConverter").encode(zip.Deflate)
	boot := selectClasses(t, "BOOT-INF/classes/", "Packer").withVersion(17, 0).with("BOOT-INF/lib/lib-1.2.jar", library).withManifest("Start-Class: Packer")
	writeFile(t, "boot.jar", boot.encode(zip.Store))
	result := assertScan(t, newRequest(11, "-jar", "boot.jar"), "boot.jar too-new fatal", "boot.jar!/BOOT-INF/lib/lib-1.2.jar"+jaxbProblem)
	if coordinates := result.Problems[1].Archive.Coordinates; coordinates != "g:lib:1.2" {
		t.Errorf("got the coordinates %q", coordinates)
	}

	writeJar(t, "complete.war", members{"WEB-INF/lib/lib.jar": library, "WEB-INF/lib/api.jar": api})
	writeJar(t, "app.ear", members{"web.war": members{"WEB-INF/lib/lib.jar": library}.encode(zip.Deflate)})
	writeFile(t, "unpacked/WEB-INF/lib/lib.jar", library)
	request := NewPathRequest([]string{"complete.war", "app.ear", "unpacked"})
	request.Release = flagdb.NewestUpdate(11)
	assertScan(t, request, "app.ear!/web.war!/WEB-INF/lib/lib.jar"+jaxbProblem, "unpacked/WEB-INF/lib/lib.jar"+jaxbProblem)
}

func TestBytecodeLibraries(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "used.jar", selectClasses(t, "", "ClassReader", "ReaderUser", "ClassFileVersion").
		withRenamedClass("ClassReader", "shaded/asm/$ClassReader").withRenamedClass("ClassFileVersion", "net/bytebuddy/ClassFileVersion"))
	writeJar(t, "unused.jar", selectClasses(t, "", "ClassReader").withRenamedClass("ClassReader", "other/ClassReader"))
	assertScan(t, newRequest(17, "-cp", "*", "Main"))
	assertScan(t, newRequest(21, "-cp", "*", "Main"), "used.jar asm shaded.asm")
	assertScan(t, newRequest(25, "-cp", "*", "Main"), "used.jar asm shaded.asm", "used.jar byte-buddy net.bytebuddy")
	assertScan(t, newRequest(25, "-Dnet.bytebuddy.experimental=true", "-cp", "*", "Main"), "used.jar asm shaded.asm")
}

func TestObjenesisInstantiatorIsGuarded(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "lib.jar", selectClasses(t, "", "PrivateField").withRenamedClass("PrivateField", "org/objenesis/instantiator/Android"))
	if result := assertScan(t, newRequest(25, "-cp", "lib.jar", "Main"), "lib.jar not-open java.lang.String.value"); !result.Problems[0].IsGuarded {
		t.Error("the reference is not guarded")
	}
}

func TestScriptEngineOnClassPath(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "app.jar", selectClasses(t, "", "ScriptLookup").
		with("META-INF/services/javax.script.ScriptEngineFactory", []byte("org.openjdk.nashorn.api.scripting.NashornScriptEngineFactory")))
	assertScan(t, newRequest(25, "-cp", "app.jar", "ScriptLookup"))
}

func TestModules(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "agent.jar", selectClasses(t, "", "Programs").withManifest("Premain-Class: Programs"))
	writeJar(t, "script.jar", selectClasses(t, "", "ScriptLookup"))
	request := newRequest(11, "-javaagent:agent.jar", "-cp", "script.jar", "ScriptLookup")
	request.Installed = flagdb.NewFlagList(nil, "java.base")
	assertScan(t, request, "agent.jar module java.instrument fatal", "script.jar module java.scripting")

	writeFile(t, "module-info.java", []byte("module app { requires jdk.scripting.nashorn; requires static java.sql; }"))
	if output, err := exec.Command(jdks.RequireJava(t, 11)+"c", "-d", "modules/app", "module-info.java").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	writeJar(t, "modules/some-lib-1.0.jar", selectClasses(t, "", "PrivateField"))
	// A named module has no default access, and ALL-UNNAMED does not include it.
	assertScan(t, newRequest(11, "--add-opens=java.base/java.lang=ALL-UNNAMED", "-p", "modules", "-m", "app/a.Main"),
		"modules/some-lib-1.0.jar not-open java.lang.String.value")
	assertScan(t, newRequest(17, "--add-opens=java.base/java.lang=some.lib", "-p", "modules", "-m", "app/a.Main"),
		"modules/app module jdk.scripting.nashorn fatal")
}

func TestCorruptInput(t *testing.T) {
	enterTempDir(t)
	content := selectClasses(t, "", "Jaxb", "Packer")
	whole := content.encode(zip.Deflate)
	writeFile(t, "cut.jar", whole[:len(whole)/2])
	writeFile(t, "pom.xml", []byte("<project/>"))
	writeJar(t, "app.jar", content.with("Packer.class", content["Packer.class"][:100]).with("Empty.class", nil))
	assertScan(t, newRequest(25, "-cp", "cut.jar:pom.xml:missing.jar:app.jar", "Jaxb"), "app.jar"+jaxbProblem,
		"app.jar!/Empty.class: not a class file", "app.jar!/Packer.class: the class file is truncated", "cut.jar: it is truncated or not a zip file")
}

// A Spring Boot jar may start with a launch script, which shifts every offset in the archive.
func TestArchiveWithPrefix(t *testing.T) {
	enterTempDir(t)
	content := selectClasses(t, "", "Packer").with("Filler", make([]byte, 3*fileBufferSize)).encode(zip.Store)
	writeFile(t, "app.jar", append([]byte("#!/bin/sh\n"), content...))
	assertScan(t, newRequest(25, "-cp", "app.jar", "Packer"), "app.jar removed java.util.jar.Pack200")
}

func TestLimits(t *testing.T) {
	enterTempDir(t)
	nested := selectClasses(t, "", "Jaxb")
	for range maxNestingDepth {
		nested = members{"WEB-INF/lib/a.jar": nested.encode(zip.Deflate)}
	}
	writeJar(t, "deep.war", nested)
	assertScan(t, newRequest(25, "-jar", "deep.war"), "deep.war!/WEB-INF/lib/a.jar!/WEB-INF/lib/a.jar!/WEB-INF/lib/a.jar: it exceeds the limit of 3 nested archives")

	var buffer bytes.Buffer // only the headers claim these sizes
	writer := zip.NewWriter(&buffer)
	for _, name := range []string{"Large.class", "WEB-INF/lib/large.jar"} {
		_, _ = writer.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: uint64(maxNestedSize) + 1})
	}
	_ = writer.Close()
	writeFile(t, "large.war", buffer.Bytes())
	assertScan(t, newRequest(25, "-jar", "large.war"), "large.war!/Large.class: it exceeds the limit of 32 MB",
		"large.war!/WEB-INF/lib/large.jar: the compressed nested archives exceed the limit of "+maxNestedSize.String())
}

func TestMaxDistanceAndCancellation(t *testing.T) {
	enterTempDir(t)
	writeJar(t, "app.jar", selectClasses(t, "", "InheritedStop", "Jaxb"))
	request := newRequest(25, "-cp", "app.jar", "InheritedStop")
	request.MaxDistance = 1
	assertScan(t, request, "app.jar throws java.lang.Thread.stop")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result := Scan(ctx, request); result != nil {
		t.Errorf("got %+v after the cancellation", result)
	}
}

func TestClassDirectoryDetection(t *testing.T) {
	enterTempDir(t)
	for name, content := range selectClasses(t, "", "Jaxb").withRenamedClass("Jaxb", "a/Main") {
		writeFile(t, filepath.Join("target", "classes", name), content)
	}
	if IsClassDirectory(".") || !IsClassDirectory("target/classes") {
		t.Error("expected only target/classes to be a class directory")
	}
	if result := Scan(t.Context(), newRequest(25, "Main")); result != nil {
		t.Errorf("scanned the working directory: %+v", result)
	}
	t.Chdir("target/classes")
	assertScan(t, newRequest(25, "a.Main"), "."+jaxbProblem)
}

// FuzzInspect covers the class file reader and everything that interprets its results.
func FuzzInspect(f *testing.F) {
	for _, content := range compilePrograms(f) {
		f.Add(content)
	}
	target := newPlatform(api.Load(), flagdb.NewestUpdate(25), "", nil)
	f.Fuzz(func(_ *testing.T, content []byte) {
		in := newInspector(target, nil)
		if in.class.Parse(content) == nil {
			in.class.ReadModule()
			in.checkClass(&classEntry{name: string(in.class.Name), archive: &Archive{scope: &scope{}}})
		}
	})
}

// BenchmarkScan reads the 20,000 classes of JDK 8's rt.jar.
func BenchmarkScan(b *testing.B) {
	request := NewPathRequest([]string{filepath.Join(filepath.Dir(jdks.RequireJava(b, 8)), "..", "jre", "lib", "rt.jar")})
	request.Release = flagdb.NewestUpdate(25)
	for b.Loop() {
		if result := Scan(b.Context(), request); result == nil {
			b.Fatal("rt.jar was not found")
		}
	}
}
