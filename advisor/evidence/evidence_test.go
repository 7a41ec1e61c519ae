package evidence

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

func TestTextRendersAndEncodesItems(t *testing.T) {
	text := Join(
		Format("%s took %s (%s).", Count("pause", 2, "pause"), Seconds("pause_total", 1.5), Ratio("pause_time", 0.25)), Text{},
		Format("%s %s on %s, %s.", Name("collector", jvm.G1), Bytes("heap", 2*units.GB), CPUs("cpus", 1), Rate("growth", stats.Rate(units.MB/10))))
	if got, want := text.String(), "2 pauses took 1.5 s (25%). G1 2 GB on 1 CPU, 6.0 MB/min."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	const want = `{"collector":"G1","cpus":1,"growth_bytes_per_s":104857,"heap_bytes":2147483648,"pause_count":2,"pause_time_ratio":0.25,"pause_total_s":1.5}`
	if got, err := json.Marshal(Encode(text.Items())); err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOptionsAreMaskedInEveryRendering(t *testing.T) {
	text := Format("use %s", Options("option", "-Xmx1g", "-Dkey=PLACEHOLDER")).MapValues(strings.NewReplacer("PLACEHOLDER", "hunter2", "use", "no").Replace)
	encoded, _ := json.Marshal(Encode(text.Items()))
	for _, rendered := range []string{text.String(), fmt.Sprintf("%+v", text), string(encoded)} {
		if strings.Contains(rendered, "hunter2") || !strings.Contains(rendered, "-Dkey="+jvm.Masked) {
			t.Errorf("not masked: %s", rendered)
		}
	}
	if !strings.HasPrefix(text.String(), "use ") {
		t.Errorf("MapValues changed the format: %s", text)
	}
}

func TestEncodeOmitsNonFiniteValues(t *testing.T) {
	if encoded := Encode([]Item{Seconds("forecast", units.Seconds(math.Inf(1)))}); encoded == nil || len(encoded) > 0 {
		t.Errorf("got %v, want an empty object", encoded)
	}
}
