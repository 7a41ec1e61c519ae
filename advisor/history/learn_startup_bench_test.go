package history

import (
	"os/exec"
	"strings"
	"testing"

	"jvet/testdata/jdks"
)

// BenchmarkHotLoop measures what each start-up candidate costs a run that turns out to be a long computation.
func BenchmarkHotLoop(b *testing.B) {
	java, classPath := jdks.RequireJava(b, 21), jdks.CompileClasses(b)
	for _, candidate := range append([]startupCandidate{{options: "-XX:+TieredCompilation"}}, startupCandidates[:]...) {
		options := strings.Fields(candidate.options)
		b.Run(options[0], func(b *testing.B) {
			for b.Loop() {
				if err := exec.Command(java, append(options, "-cp", classPath, "HotLoop", "5000000")...).Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
