package tune

import (
	"math"
	"testing"
)

func TestParseLoadOutput(t *testing.T) {
	for output, expected := range map[string][2]float64{
		"  Requests/sec:\t740.7420\n  95% in 0.0070 secs\n  99% in 0.0109 secs\n  [200]\t100 responses":               {740.742, 0.0109}, // hey
		"    Req/Sec    96.10   28.61   161.00   80.99%\n     99%  812.00us\nRequests/sec:     95.76":                 {95.76, 0.000812}, // wrk
		"(Connect: 0, Receive: 0, Length: 50, Exceptions: 0)\nRequests per second:    126.46 [#/sec]\n  99%     38\n": {126.46, 0.038},   // ab
		"Throughput = 1\r\nTHROUGHPUT: 1500,5\r\nP99: 1.5 s\r\nerrors: 0\r\n":                                         {1500.5, 1.5},
		"99% done\nfinished": {0, 0},
	} {
		result, err := parseLoadOutput(output)
		if err != nil || result.Throughput != expected[0] || math.Abs(float64(result.P99)-expected[1]) > 1e-9 {
			t.Errorf("%q: got %+v, %v; want %v", output, result, err, expected)
		}
	}
}

func TestParseLoadOutputWithFailedRequests(t *testing.T) {
	for _, output := range []string{
		"Error distribution:\n  [200]\tGet: connection refused", "  [503]\t4 responses", "  Non-2xx or 3xx responses: 96",
		"  Socket errors: connect 0, read 3, write 0, timeout 0", "   (Connect: 0, Receive: 2, Length: 0, Exceptions: 0)",
		"Non-2xx responses:      4", "errors: 10", "throughput: 0", "throughput: 1,500",
	} {
		if result, err := parseLoadOutput("Requests/sec: 9000\n" + output); err == nil {
			t.Errorf("%q: got %+v and no error", output, result)
		}
	}
}

func TestSummarizeOutputWithURL(t *testing.T) {
	const expected = `[4] Get "URL connection refused`
	if got := summarizeOutput("  [4]\tGet \"http://user:secret@localhost/?key=secret\": connection refused"); got != expected {
		t.Errorf("got %q, want %q", got, expected)
	}
}
