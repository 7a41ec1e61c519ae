package options_test

import "testing"

func TestBadValueFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"8u472", "-XX:MaxRAMPercentage=50", "error bad-value", []string{"MaxRAMPercentage=50.0"}},
		{"21", "app.jar Main", "error bad-value", []string{"rejects app.jar", "put -jar in front"}},
		{"21", "Main.class Main", "error bad-value", []string{`without ".class"`}},
		{"21", "-D a=b Main", "error bad-value", []string{"remove the space"}},
		{"21", "--illegal-access permit", "error bad-value, warning removed-flag", []string{"A space splits the option"}},
		{"21", "-Xrunjdwp:transport=dt_socket,server=y,suspend=no", "error bad-value", []string{"suspend must be y or n"}},
		{"8", "-XX:CompileCommand=exclude,a.b.C.m", "warning bad-value", []string{"cannot use", "Use -XX:CompileCommand=exclude,a.b.C::m"}},
	})
}

func TestBadValueRepairThresholds(t *testing.T) {
	assertRepairs(t, []repairCase{
		{"21", "-Xss1025m", "-Xss1g"},
		{"21", "-Xss100k", "-Xss256k"},
		{"25", "-XX:CompressedClassSpaceSize=33m", "-XX:CompressedClassSpaceSize=48m"},
		{"21", "-XX:MaxTenuringThreshold=17", "-XX:MaxTenuringThreshold=15"},
		{"21", "-XX:G1RSetUpdatingPauseTimePercent=101", "-XX:G1RSetUpdatingPauseTimePercent=100"},
		{"17", "-XX:CICompilerCount=2147483648", ""}, // the bound of its integer type is not a useful value

		// The unit of a size without a suffix.
		{"21", "-Xmx16", "-Xmx16g"},
		{"21", "-Xmx17", "-Xmx17m"},
		{"21", "-Xss64", "-Xss64m"},
		{"21", "-Xss65", "-Xss256k"},
		{"21", "-Xmx131071", "-Xmx131071m"},
		{"21", "-Xmx131072", "-Xmx131072"},
	})
}
