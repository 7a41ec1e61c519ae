package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Patch returns the repair as a unified diff for "git apply". The path is relative to the working
// directory or, for a file outside it, to the root of its checkout or to the directory argument.
func (r Repair) Patch() []byte {
	workingDirectory, checkout := ResolvePath("."), findCheckoutRoot(r.file.root)
	name, err := filepath.Rel(workingDirectory, r.file.resolved)
	if err != nil || !filepath.IsLocal(name) || filepath.IsAbs(r.file.path) && checkout != findCheckoutRoot(workingDirectory) {
		name, _ = filepath.Rel(cmp.Or(checkout, r.file.root), r.file.resolved)
	}
	name = filepath.ToSlash(name)
	patch := diff.Diff(quotePatchName("a/"+name), []byte(r.file.raw), quotePatchName("b/"+name), r.content)
	_, patch, _ = bytes.Cut(patch, []byte("\n")) // the "diff" line
	return patch
}

// quotePatchName formats name as git does: quoted if it has special characters, and followed by a tab
// if it has spaces.
func quotePatchName(name string) string {
	var quoted strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	switch {
	case quoted.Len() > len(name):
		return `"` + quoted.String() + `"`
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}
