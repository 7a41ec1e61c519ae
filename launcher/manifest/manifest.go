// Package manifest reads the main section of a jar's META-INF/MANIFEST.MF.
package manifest

import (
	"archive/zip"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Path is the name of the manifest in a jar.
const Path = "META-INF/MANIFEST.MF"

// maxSize is the JDK's limit for a manifest or a signature file.
const maxSize = 16 << 20

// Manifest contains the attributes of the main section. The zero value has none.
type Manifest struct{ attributes map[string]string }

// Parse reads a manifest. If an attribute is repeated, the last value applies, as in the JDK.
func Parse(reader io.Reader) (Manifest, error) {
	content, err := io.ReadAll(io.LimitReader(reader, maxSize+1))
	if err != nil {
		return Manifest{}, err
	} else if len(content) > maxSize {
		return Manifest{}, fmt.Errorf("the manifest exceeds %d MB", maxSize>>20)
	}
	mainSection, _, _ := strings.Cut(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), "\n\n")
	attributes := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(mainSection, "\n ", "")) {
		name, value, _ := strings.Cut(line, ":")
		attributes[strings.ToLower(name)] = strings.TrimSpace(value)
	}
	return Manifest{attributes}, nil
}

// Read returns the manifest of jar, or the zero value if it has none.
func Read(jar *zip.Reader) (Manifest, error) {
	index := slices.IndexFunc(jar.File, func(file *zip.File) bool { return strings.EqualFold(file.Name, Path) })
	if index < 0 {
		return Manifest{}, nil
	}
	reader, err := jar.File[index].Open()
	if err != nil {
		return Manifest{}, err
	}
	defer reader.Close()
	return Parse(reader)
}

// Get returns the value of the attribute name, in any letter case, or "".
func (m Manifest) Get(name string) string { return m.attributes[strings.ToLower(name)] }

// ResolveClassPath returns the paths in the Class-Path attribute, resolved against the directory of jarPath.
func (m Manifest) ResolveClassPath(jarPath string) []string {
	var paths []string
	for reference := range strings.FieldsSeq(m.Get("Class-Path")) {
		if parsed, err := url.Parse(reference); err == nil {
			reference = parsed.Path + parsed.Opaque
		}
		if !filepath.IsAbs(reference) {
			reference = filepath.Join(filepath.Dir(jarPath), reference)
		}
		paths = append(paths, reference)
	}
	return paths
}
