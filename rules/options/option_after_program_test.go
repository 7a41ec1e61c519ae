package options_test

import "testing"

func TestOptionAfterProgramFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-jar app.jar -Xmx64m", "warning option-after-program", []string{"is passed to the application"}},
		{"21", "-m jdk.jlink/jdk.tools.jlink.internal.Main --add-modules java.se", "", nil},
		{"21", "com.sun.tools.javac.Main --add-exports java.base/sun.nio.ch=ALL-UNNAMED A.java", "", nil},
		{"21", "-jar jdk.jar --add-modules java.se", "warning option-after-program", nil},
		{"21", "Main -Dprofile=a -Dother=b", "info option-after-program", nil},
		{"21", "-Dname=my app -jar app.jar", "warning option-after-program", []string{"quote the value"}},
	})
}
