package gclog

import (
	"bytes"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/flagdb/units"
)

func FuzzLegacy(f *testing.F)  { fuzzParser(f, legacySamples) }
func FuzzUnified(f *testing.F) { fuzzParser(f, unifiedSamples) }
func FuzzOpenJ9(f *testing.F)  { fuzzParser(f, openJ9Samples) }
func FuzzClassic(f *testing.F) { fuzzParser(f, classicSamples) }

// fuzzParser checks that any input produces valid events, and the same events wherever it is split.
func fuzzParser(f *testing.F, seeds []sample) {
	for _, seed := range seeds {
		f.Add(seed.text, uint16(len(seed.text)/2))
	}
	f.Fuzz(func(t *testing.T, text string, splitSeed uint16) {
		unsplit, _ := parseChunks(text)
		for _, p := range unsplit.Pauses {
			if !isValidTime(p.Duration) || !isValidTime(p.Uptime) || p.Kind == "" || min(p.Heap.Before, p.Heap.After, p.Old.After, p.Young.After) < 0 {
				t.Fatalf("invalid pause: %+v", p)
			}
		}
		offset := int(splitSeed) % (len(text) + 1)
		chunks, _ := parseChunks(text[:offset], text[offset:])
		if diff := cmp.Diff(unsplit, chunks); diff != "" {
			t.Fatalf("split at offset %d: %s", offset, diff)
		}
	})
}

func isValidTime(s units.Seconds) bool { return s >= 0 && !math.IsInf(float64(s), 0) }

func FuzzCopyLowercase(f *testing.F) {
	f.Add([]byte("@AZ[`az{ Pause Young (Normal) (G1 Evacuation Pause) \xc3\x84 Über 0123456789 ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	f.Fuzz(func(t *testing.T, text []byte) {
		got, want := make([]byte, len(text)), make([]byte, len(text))
		if copyLowercase(got, text) != (lowercaseBytes(want, text) >= 0x80) || !bytes.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
