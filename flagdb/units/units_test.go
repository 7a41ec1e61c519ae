package units

import (
	"fmt"
	"testing"

	"jvet/flagdb"
)

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]Bytes{
		"512m": 512 * MB, "512MB": 512 * MB, "512 MiB": 512 * MB, "2Gi": 2 * GB, "1.5g": 1536 * MB, "1,5G": 1536 * MB, " 4096 ": 4 * KB,
	} {
		if got, err := ParseBytes(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "m", "-1g", "lots", "1,024m", "NaN", "inf", "1e30g"} {
		if got, err := ParseBytes(text); err == nil {
			t.Errorf("%q: got %d, want an error", text, got)
		}
	}
}

func TestUnitFormatting(t *testing.T) {
	got := fmt.Sprint(1536*MB, 2*GB, 1500*KB, Bytes(12), Seconds(0.0532), Seconds(4.21), Seconds(167), 90*Minute, Ratio(0.004), Ratio(0.74), Ratio(0.999999), Ratio(1))
	if want := "1536 MB 2 GB 1.5 MB 12 B 53 ms 4.2 s 167 s 90 min 0.4% 74% 99.99% 100%"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"1.8.0_472-b08": "8u472", "8U112": "8u112", "8.0.472": "8u472", "1.7.0_161": "7u161", "9.0.7.1+1": "9.0.7",
		"11.0.9.1": "11.0.9", "21.0.10+7-LTS": "21.0.10", "21": "21", "28-ea": "28",
	} {
		if got, err := flagdb.ParseVersion(text); got.String() != want || err != nil {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	if got, err := flagdb.ParseVersion("latest"); err == nil {
		t.Errorf("latest: got %s", got)
	}
}
