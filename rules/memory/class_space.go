package memory

import (
	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// classSpace is the memory area for class metadata.
type classSpace struct {
	name                     string // as the subject of a sentence
	thresholdFlag, limitFlag string
	isPermGen                bool
}

func getClassSpace(w *window.Window) classSpace {
	if w.GC.PermGen || w.Target.Release.Known() && w.Target.Release.Major < 8 {
		return classSpace{"The permanent generation", "PermSize", "MaxPermSize", true}
	}
	return classSpace{"Metaspace", "MetaspaceSize", "MaxMetaspaceSize", false}
}

func buildMetaspaceSeries(w *window.Window) []trend.Point {
	return trend.FromTimeline(w.GC, func(bucket stats.Bucket) units.Bytes { return bucket.Metaspace })
}
