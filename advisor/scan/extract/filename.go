package extract

import (
	"path"
	"path/filepath"
	"strings"
)

// SplitFileName returns a file's name and extension in lower case, without the ending that marks a template.
func SplitFileName(file string) (name, ext string) {
	name = strings.ToLower(path.Base(filepath.ToSlash(file)))
	for _, suffix := range []string{".j2", ".jinja", ".jinja2", ".erb", ".tpl", ".tmpl", ".gotmpl", ".template", ".in", ".dist", ".example", ".sample"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name, path.Ext(name)
}
