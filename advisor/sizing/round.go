package sizing

import "jvet/flagdb/units"

// RoundDown rounds size down, by at most about 6%, to a value that is convenient in an option.
func RoundDown(size units.Bytes) units.Bytes { return size - size%computeGranularity(size) }

// RoundUp rounds size up, by at most about 6%, to a value that is convenient in an option.
func RoundUp(size units.Bytes) units.Bytes { return RoundDown(size + computeGranularity(size) - 1) }

// computeGranularity returns the power of two that leaves size five significant bits, and at least 1 MB.
func computeGranularity(size units.Bytes) units.Bytes {
	granularity := units.MB
	for granularity*32 <= size {
		granularity *= 2
	}
	return granularity
}
