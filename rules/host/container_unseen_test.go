package host

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestContainerUnseen(t *testing.T) {
	r := ruletest.NewTester(t, ContainerUnseen(), 21, jvm.G1)
	r.Assert("limits detected", ruletest.NoFinding, func(*ruletest.Fixture) {})
	r.Assert("explicit heap", "^info.*thread pools for 16 CPUs", func(f *ruletest.Fixture) { f.AddOptions("-XX:-UseContainerSupport") })
	r.Assert("default heap", `^warning.*grow to 16 GB.*add\[-Xmx`, func(f *ruletest.Fixture) { f.CommandLine.Options = jvm.NewOptions("-XX:-UseContainerSupport") })
}
