package capture

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRequestReportResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := Run{Dir: t.TempDir(), Name: "run"}
		go func() {
			synctest.Wait()
			if !run.HasStatusRequest() {
				t.Error("HasStatusRequest() = false while RequestReport is waiting")
			}
			run.WriteStatusResponse([]byte("report"))
		}()
		if report, err := run.RequestReport(time.Minute); string(report) != "report" || err != nil || run.HasStatusRequest() {
			t.Errorf("RequestReport() = %q, %v; request pending: %t", report, err, run.HasStatusRequest())
		}
	})
}

func TestRequestReportTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := Run{Dir: t.TempDir(), Name: "run"}.RequestReport(3 * time.Second)
		if elapsed := time.Since(start); err == nil || !strings.Contains(err.Error(), "within 3s") || elapsed.Round(time.Second) != 3*time.Second {
			t.Errorf("RequestReport() returned %v after %s", err, elapsed)
		}
	})
}
