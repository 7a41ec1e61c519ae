package options_test

import "testing"

func TestBadPropertyFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"25", "-Djava.security.manager", "error bad-property", []string{"sandbox"}},
		{"25", "-Djava.locale.providers=SPI,COMPAT", "warning bad-property", []string{"removed in JDK 23"}},
		{"21", "-Duser.dir=.", "warning bad-property", []string{"absolute"}},
	})
}
