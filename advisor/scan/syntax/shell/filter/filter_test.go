package filter

import (
	"os/exec"
	"strings"
	"testing"

	"jvet/testdata/jdks"
)

// TestRunAgainstRealCommands compares each emulated command with the installed one.
func TestRunAgainstRealCommands(t *testing.T) {
	inputs := []string{
		"openjdk version \"25.0.2\" 2026-01-20\nOpenJDK Runtime Environment (build 25.0.2+10)\nOpenJDK 64-Bit Server VM (build 25.0.2+10, mixed mode)\n",
		"java version \"1.8.0_472\"\nJava(TM) SE Runtime Environment\n", "25.0.2\n", "1.8.0_472\n", "17\n", "",
	}
	for _, args := range [][]string{
		{"head", "-1"}, {"head", "-n", "2"}, {"tail", "-n1"}, {"wc", "-l"},
		{"cut", `-d"`, "-f2"}, {"cut", "-d", ".", "-f", "1,2"}, {"cut", "-s", "-d.", "-f2-"}, {"cut", "-c1-3"},
		{"tr", "-d", `"`}, {"tr", "._", " "},
		{"grep", "version"}, {"grep", "-q", `"1\.[78]`}, {"grep", "-Eo", "[0-9]+"}, {"grep", "-ci", "OPENJDK"}, {"grep", "-v", "-m1", "version"}, {"grep", "-F", "1.8"},
		{"sed", "-E", "-n", `s/.* version "([0-9]*).*$/\1/p`}, {"sed", `s/^1\.//`}, {"sed", `s/.*version "\(.*\)\.\(.*\)\..*"/\1\2/; 1q`},
		{"sed", "-e", "s/[^0-9]//g", "-e", "2,3d"}, {"sed", "-n", `/version/s|.*"\(.*\)".*|<&>|p`}, {"sed", "1!d"},
		{"awk", "-F", `"`, "/version/ {print $2}"}, {"awk", "-F[._]", `{print $1"."$2, $NF; exit}`}, {"awk", `NR==1{ gsub(/"/,""); print $3 }`},
		{"awk", "-F.", `{printf("%03d%03d",$1,$2);}`},
		{"expr", "25.0.2", ":", `\([0-9]*\)`}, {"expr", "25.0.2", ":", `1\.\(.\)`},
	} {
		if _, err := exec.LookPath(args[0]); err != nil {
			jdks.SkipOrFail(t, "%v", err)
		}
		for _, input := range inputs {
			actual, isSupported := Run(args, input)
			if isRange := strings.Contains(strings.Join(args, " "), "2,3d"); isSupported == isRange {
				t.Errorf("%q: isSupported = %v", args, isSupported)
			}
			command := exec.Command(args[0], args[1:]...)
			command.Stdin = strings.NewReader(input)
			if output, err := command.Output(); isSupported && actual != (Result{string(output), err == nil}) {
				t.Errorf("%q on %q = %+v; expected %q, %v", args, input, actual, output, err)
			}
		}
	}
}
