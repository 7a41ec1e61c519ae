package classfile

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"jvet/testdata/jdks"
)

func openRuntimeJar(t *testing.T) *zip.ReadCloser {
	jar, err := zip.OpenReader(filepath.Join(filepath.Dir(jdks.RequireJava(t, 8)), "..", "jre", "lib", "rt.jar"))
	if err != nil {
		jdks.SkipOrFail(t, "JDK 8 has no rt.jar: %v", err)
	}
	t.Cleanup(func() { _ = jar.Close() })
	return jar
}

// A wrong instruction size would leave a method's end undecoded, or misread an operand as a constant's index.
func TestDecodeJDKClasses(t *testing.T) {
	jar := openRuntimeJar(t)
	var class Class
	methodCount := 0
	for _, file := range jar.File {
		if !strings.HasPrefix(file.Name, "java/") || !strings.HasSuffix(file.Name, ".class") {
			continue
		}
		data, _ := fs.ReadFile(jar, file.Name)
		if err := class.Parse(data); err != nil || string(class.Name)+".class" != file.Name || class.Version.Release() > 8 {
			t.Fatalf("%s: got the name %q, version %v and error %v", file.Name, class.Name, class.Version, err)
		}
		for method := range class.Methods() {
			code, end := class.ReadCode(method), 0
			for instruction := range code.Instructions(0) {
				end = instruction.Offset + int(code.measureInstruction(instruction.Offset))
				if instruction.Opcode.IsInvoke() && class.Reference(instruction.Constant()).Name == nil {
					t.Fatalf("%s.%s: %+v calls no method", class.Name, method.Name, instruction)
				}
			}
			if methodCount++; end != len(code.bytecode) {
				t.Fatalf("%s.%s: decoded %d of %d bytes", class.Name, method.Name, end, len(code.bytecode))
			}
		}
	}
	if methodCount < 10_000 {
		t.Errorf("decoded only %d methods", methodCount)
	}
}

func TestParseTruncatedClass(t *testing.T) {
	data, err := fs.ReadFile(openRuntimeJar(t), "java/lang/Object.class")
	var class Class
	if err != nil || class.Parse(data) != nil {
		t.Fatalf("cannot read Object.class: %v", err)
	}
	for size := range data {
		if class.Parse(data[:size]) == nil {
			t.Fatalf("parsed the first %d of %d bytes", size, len(data))
		}
	}
}
