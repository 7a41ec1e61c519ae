package monitor

import (
	"context"
	"time"

	"jvet/advisor"
	"jvet/advisor/jarscan"
	"jvet/flagdb"
	"jvet/flagdb/units"
)

const (
	// maxStartupFailureTime is the longest run whose failure is attributed to the code near the main class.
	maxStartupFailureTime = 10 * units.Second
	codeScanTimeout       = time.Second
	// maxScanDistance bounds the scan to a few hundred classes in a large application.
	maxScanDistance = 2
	// maxNestedSize keeps jvet within the memory that the JVM has released.
	maxNestedSize = 32 * units.MB
)

// explainStartupFailure returns the problems in the code near the main class, if the run exited quickly with an error
// and nothing else explains that. Otherwise it returns nil.
func (m *Monitor) explainStartupFailure(f *advisor.Facts) *jarscan.Result {
	if !f.Run.Failed() || f.Run.Signal != "" || f.Run.Elapsed > maxStartupFailureTime || f.Outcome.Verdict == flagdb.Fails || len(f.Exceptions) > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), codeScanTimeout)
	defer cancel()
	request := jarscan.NewLaunchRequest(m.CommandLine)
	request.Release, request.Installed = m.JDK.Release, m.JDK.ReadModules()
	request.MaxDistance, request.MaxNestedSize = maxScanDistance, maxNestedSize
	return jarscan.Scan(ctx, request)
}
