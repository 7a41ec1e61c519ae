package cli

import (
	"os/exec"
	"strings"
	"testing"

	"jvet/testdata/jdks"
)

func TestUsageErrorsEscapeControlCharacters(t *testing.T) {
	for _, command := range []string{"check --x%", "check x%", "run --x%", "help x%", "help --x%", "--help --x%", "analyze x%", "compare x% x%"} {
		output, err := exec.Command(jdks.BuildJvet(t), strings.Fields(strings.ReplaceAll(command, "%", "\x1b[31m"))...).CombinedOutput()
		if err == nil || !strings.HasPrefix(string(output), "jvet: ") || strings.Contains(string(output), "\x1b") {
			t.Errorf("jvet %s: %v, %q", command, err, output)
		}
	}
}
