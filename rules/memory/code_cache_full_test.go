package memory

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCodeCacheFull(t *testing.T) {
	r := ruletest.NewTester(t, CodeCacheFull(), 21, jvm.G1)
	for option, pattern := range map[string]string{
		"-Xss1m": "ReservedCodeCacheSize=480m", "-XX:ReservedCodeCacheSize=3m": "ReservedCodeCacheSize=48m", "-XX:-TieredCompilation": "ReservedCodeCacheSize=96m",
		"-XX:ReservedCodeCacheSize=2g": `cannot be larger.*add\[\]`, "-XX:ProfiledCodeHeapSize=9m": `remove\[-XX:ProfiledCodeHeapSize=9m\]`,
	} {
		r.Assert(option, "^warning.*disabled.*"+pattern, func(f *ruletest.Fixture) { f.AddOptions(option); f.Run.CodeCache.FullAt = 5 })
	}
	r.AssertBoundary("committed size", 217, 215, "almost full", func(f *ruletest.Fixture, x float64) { f.Run.CodeCache.Committed = ruletest.MB(x) })
	r.AssertBoundary("initial size", 2560, 2496, "almost full", func(f *ruletest.Fixture, x float64) {
		f.AddOptions("-XX:ReservedCodeCacheSize=2600k")
		f.Run.CodeCache.Committed = units.KB.Times(x)
	})
}
