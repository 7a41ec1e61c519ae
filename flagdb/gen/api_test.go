package main

import (
	"testing"

	"jvet/flagdb/api"
)

func TestInterpolateReleases(t *testing.T) {
	const measured = 1<<8 | 1<<11 | 1<<api.Newest
	for _, test := range []struct{ releases, fromSignatures, expected api.Releases }{
		{1<<8 | 1<<11, 0b111111 << 8, 0b111111 << 8}, // ct.sym has it up to 13
		{1 << 8, 0, 0b111 << 8},                      // an internal class counts as present until it is measured absent
	} {
		if actual := interpolateReleases(test.releases, measured, test.fromSignatures); actual != test.expected {
			t.Errorf("%s with %s: got %s, expected %s", test.releases, test.fromSignatures, actual, test.expected)
		}
	}
}
