package memory

import (
	"fmt"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// A class is listed if it is among the first maxListedClasses and has at least minListedClassRatio of the first one's size or growth.
const (
	maxListedClasses    = 3
	minListedClassRatio = 0.05
)

// describeClasses returns the result of the class histograms, or how to get one.
func describeClasses(w *window.Window) evidence.Text {
	diagnosis := w.Run.Diagnosis
	switch {
	case diagnosis == nil && w.Has(advisor.Process):
		return evidence.Literal("JVET_DIAGNOSE=1 names the classes that grow.")
	case diagnosis == nil || len(diagnosis.Classes) == 0:
		return evidence.Text{}
	}
	var entries []string
	first := diagnosis.Classes[0]
	for _, class := range diagnosis.Classes[:min(len(diagnosis.Classes), maxListedClasses)] {
		if diagnosis.Interval == 0 && class.Size >= first.Size.Times(minListedClassRatio) {
			entries = append(entries, fmt.Sprintf("%s (%s in %s)", class.Name, class.Size, units.FormatCount(class.InstanceCount, "instance")))
		} else if diagnosis.Interval > 0 && class.Growth >= first.Growth.Times(minListedClassRatio) {
			entries = append(entries, fmt.Sprintf("%s by %s (to %s)", class.Name, class.Growth, units.FormatCount(class.InstanceCount, "instance")))
		}
	}
	classes := evidence.Name("classes", strings.Join(entries, ", "))
	if diagnosis.Interval == 0 {
		return evidence.Format("The largest classes were %s.", classes)
	}
	return evidence.Format("In %s, these classes grew most: %s.", evidence.Seconds("histogram_interval", diagnosis.Interval), classes)
}
