package extract

import (
	"testing"

	"jvet/advisor/scan/sourcemap"
)

func TestEmbeddedFileDepthBoundary(t *testing.T) {
	depth := 0
	readRecursively := func(s *Scope, name string, source sourcemap.Text) error {
		depth++
		return s.ReadFile(name, source)
	}
	if _, err := Parse("nested", "text", func(_, _ string) Reader { return readRecursively }, Context{}); err != nil || depth != 8 {
		t.Errorf("depth = %d, error %v; expected 8", depth, err)
	}
}
