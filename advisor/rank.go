package advisor

import (
	"cmp"
	"slices"
)

// rankByCost orders the findings that have a cost by descending cost, within each severity. The others, such as a leak
// or an invalid option, keep their positions. findings must be sorted by severity.
func rankByCost(findings []Finding) {
	ranked := slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Cost == 0 })
	slices.SortStableFunc(ranked, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Cost, a.Cost))
	})
	for i := range findings {
		if findings[i].Cost != 0 {
			findings[i], ranked = ranked[0], ranked[1:]
		}
	}
}
