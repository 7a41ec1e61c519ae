package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/classfile"
	"jvet/flagdb/api"
)

// symbol is a fact that holds in some releases.
type symbol struct {
	kind  symbolKind
	owner string // a class or a package
	name  string // depends on kind
}

type symbolKind int

const (
	anyClass symbolKind = iota
	publicClass
	supertype     // name is the supertype
	visibleMember // name is NAME:DESCRIPTOR of a public or protected member
	hiddenName    // name is that of a member that is not public
	modulePackage // name is the module, here and below
	exportedPackage
	openPackage
)

// symbolSet maps each symbol to the releases that have it.
type symbolSet map[symbol]api.Releases

// addJDK adds every class of the JDK in home, and returns the JDK's major release as a set.
func (s symbolSet) addJDK(home string) (api.Releases, error) {
	if _, err := os.Stat(filepath.Join(home, "jre", "lib", "rt.jar")); err == nil {
		return 1 << 8, s.addJDK8(home)
	}
	directory, err := os.MkdirTemp("", "jvet-gen")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(directory)
	extract := exec.Command(filepath.Join(home, "bin", "jimage"), "extract", "--dir", directory, filepath.Join(home, "lib", "modules"))
	if output, err := extract.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("jimage: %w: %s", err, output)
	}
	files := os.DirFS(directory)
	object, err := readClass(files, "java.base/java/lang/Object.class")
	if err != nil {
		return 0, err
	}
	release := api.Releases(1) << object.Version.Release()
	return release, visitClasses(files, ".class", func(path string, class *classfile.Class) {
		module, _, _ := strings.Cut(path, "/")
		s.addClass(class, module, release)
	})
}

func (s symbolSet) addJDK8(home string) error {
	for _, pattern := range []string{"jre/lib/*.jar", "jre/lib/ext/*.jar", "lib/tools.jar"} {
		paths, _ := filepath.Glob(filepath.Join(home, pattern))
		for _, path := range paths {
			if err := visitArchive(path, ".class", func(_ string, class *classfile.Class) { s.addClass(class, "", 1<<8) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// addSignatures adds the exported API in javac's ct.sym, whose paths are RELEASES/MODULE/CLASS with a base-36 digit per release.
func (s symbolSet) addSignatures(home string) error {
	return visitArchive(filepath.Join(home, "lib", "ct.sym"), ".sig", func(path string, class *classfile.Class) {
		parts := strings.Split(path, "/")
		var releases api.Releases
		for _, digit := range parts[0] {
			major, _ := strconv.ParseUint(string(digit), 36, 8)
			releases |= 1 << major
		}
		s.addClass(class, parts[1], releases)
	})
}

func (s symbolSet) addClass(class *classfile.Class, module string, releases api.Releases) {
	add := func(kind symbolKind, owner, name string) { s[symbol{kind, owner, name}] |= releases }
	if declaration := class.ReadModule(); declaration.Name != "" {
		for _, name := range declaration.Exports {
			add(exportedPackage, name, module)
		}
		for _, name := range declaration.Opens {
			add(openPackage, name, module)
		}
		return
	}
	name := string(class.Name)
	if _, inner, isNested := strings.CutLast(name, "$"); isNested && (inner == "" || inner[0] <= '9') {
		return // anonymous or local
	}
	if module != "" {
		add(modulePackage, getPackageName(name), module)
	}
	add(anyClass, name, "")
	if class.Access&classfile.Public != 0 {
		add(publicClass, name, "")
	}
	for _, parent := range class.Supertypes {
		add(supertype, name, string(parent))
	}
	for _, member := range slices.AppendSeq(slices.Collect(class.Fields()), class.Methods()) {
		if member.Access&(classfile.Public|classfile.Protected) != 0 {
			add(visibleMember, name, string(member.Name)+":"+string(member.Descriptor))
		}
		if member.Access&(classfile.Public|classfile.Synthetic) == 0 && string(member.Name) != "<clinit>" && strings.HasPrefix(name, "java/") {
			add(hiddenName, name, string(member.Name))
		}
	}
}

func getPackageName(class string) string {
	name, _, _ := strings.CutLast(class, "/")
	return name
}

func visitArchive(path, extension string, visit func(path string, class *classfile.Class)) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	return visitClasses(archive, extension, visit)
}

func visitClasses(files fs.FS, extension string, visit func(path string, class *classfile.Class)) error {
	return fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, extension) {
			return err
		}
		class, err := readClass(files, path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		visit(path, class)
		return nil
	})
}

func readClass(files fs.FS, path string) (*classfile.Class, error) {
	data, err := fs.ReadFile(files, path)
	if err != nil {
		return nil, err
	}
	var class classfile.Class
	return &class, class.Parse(data)
}
