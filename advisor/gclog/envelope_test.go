package gclog

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"jvet/flagdb/units"
)

func TestJSONEnvelopes(t *testing.T) {
	lines := []string{
		"1.000: [GC pause (G1 Evacuation Pause) (young), 0.0040000 secs]",
		"   [Eden: 70.0M(70.0M)->0.0B(70.0M) Survivors: 0.0B->0.0B Heap: 90.0M(256.0M)->20.0M(256.0M)]",
		"application output",
		"2.000: [GC pause (G1 Evacuation Pause) (young), 0.0050000 secs]",
	}
	wrapEach := func(format string) string {
		var text strings.Builder
		for _, line := range lines {
			fmt.Fprintf(&text, format+"\n", strconv.Quote(line))
		}
		return text.String()
	}
	var doubleEncoded, batch []string
	for _, line := range lines {
		doubleEncoded = append(doubleEncoded, `{"log":`+strconv.Quote(`{"m":`+strconv.Quote(line)+"}\n")+"}")
		batch = append(batch, `{"id":"7","entry":`+strconv.Quote(line)+"}")
	}
	for name, text := range map[string]string{
		"Cloud Logging":  wrapEach(`{"severity": "INFO", "textPayload": %s}`),
		"journald":       wrapEach(`{ "_CMDLINE" : "java -Xlog:gc*:file=gc.log", "MESSAGE" : %s }`),
		"nested":         wrapEach(`{"message":"forwarded","body":{"stringValue":%s},"n":[1,{"a":null}]}`),
		"array element":  wrapEach(`  {"payload":%s},`),
		"indented":       wrapEach("  {\n    \"insertId\": \"x\",\n    \"textPayload\": %s,\n    \"n\": 1\n  },"),
		"CRI prefix":     wrapEach(`2025-03-01T00:00:00.000000000Z stdout F {"msg":%s}`),
		"CRLF":           wrapEach("{\"line\":%s}\r"),
		"multi-line":     `{"event":` + strconv.Quote(joinLines(lines...)) + "}",
		"double-encoded": joinLines(doubleEncoded...),
		"batch":          `{"events":[` + strings.Join(batch, ",") + "]}",
	} {
		if r, _ := parseChunks(text); len(r.Pauses) != 2 || r.Pauses[0].Heap.After != 20*units.MB || len(r.UnparsedLines) > 0 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestTruncatedJSONEnvelope(t *testing.T) {
	if r, _ := parseChunks(`{"log":"1.000: [GC 90M->20M(256M), 0.004 secs]`); len(r.Pauses)+len(r.UnparsedLines) != 1 {
		t.Errorf("the event is neither parsed nor reported: %+v", r)
	}
}

func TestOpenJ9SystemGCReasons(t *testing.T) {
	for reason, expected := range map[string]Cause{"explicit": CauseSystemGC, "vm idle": CauseVMIdle, "rasdump": CauseHeapDump} {
		r, _ := parseChunks(joinLines(`<exclusive-start id="2" timestamp="2025-03-01T01:00:00.000">`, `<sys-start reason="`+reason+`" id="3" />`,
			`<gc-start id="4" type="global">`, `<exclusive-end id="5" durationms="40.0" />`))
		if len(r.Pauses) != 1 || r.Pauses[0].Cause != expected {
			t.Errorf("%s: got %+v, want the cause %s", reason, r.Pauses, expected)
		}
	}
}
