// Package units defines byte sizes and durations, and parses and formats them.
package units

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// Bytes is an amount of memory.
type Bytes int64

// The units are binary, as they are in the JVM.
const (
	KB Bytes = 1 << (10 * (iota + 1))
	MB
	GB
	TB
)

// ParseBytes parses a size in any common notation: 512m, 512MB, 1.5g, 2Gi. The JVM's own syntax is stricter.
func ParseBytes(text string) (Bytes, error) {
	number := strings.ToLower(strings.TrimSpace(text))
	number = strings.TrimSuffix(strings.TrimSuffix(number, "b"), "i")
	unit := Bytes(1)
	for suffix, size := range map[string]Bytes{"k": KB, "m": MB, "g": GB, "t": TB} {
		if strings.HasSuffix(number, suffix) {
			unit = size
		}
	}
	if unit > 1 {
		number = number[:len(number)-1]
	}
	n, err := ParseDecimal(number)
	if err != nil || n*float64(unit) >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size; expected a value such as 512m or 2g", text)
	}
	return Bytes(n * float64(unit)), nil
}

// ParseDecimal parses a non-negative number with a decimal point or comma. It rejects "1,024", where the comma could
// be a thousands separator.
func ParseDecimal(text string) (float64, error) {
	integerPart, fraction, hasComma := strings.Cut(strings.TrimSpace(text), ",")
	if hasComma && len(fraction) != 3 {
		text = integerPart + "." + fraction
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(n >= 0) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%q is not a number like 2 or 1.5", text)
	}
	return n, nil
}

// String formats the size for display, rounded.
func (b Bytes) String() string {
	switch size := max(b, -b); {
	case size >= 10*GB || size >= GB && size%GB == 0:
		return fmt.Sprintf("%.0f GB", float64(b)/float64(GB))
	case size >= 10*MB || size >= MB && size%MB == 0:
		return fmt.Sprintf("%.0f MB", float64(b)/float64(MB))
	case size >= MB:
		return fmt.Sprintf("%.1f MB", float64(b)/float64(MB))
	case size >= KB:
		return fmt.Sprintf("%.0f KB", float64(b)/float64(KB))
	}
	return fmt.Sprintf("%d B", int64(b))
}

// FormatOption formats the exact size in the syntax of a JVM option: 384m.
func (b Bytes) FormatOption() string {
	switch {
	case b == 0:
		return "0"
	case b%GB == 0:
		return fmt.Sprintf("%dg", b/GB)
	case b%MB == 0:
		return fmt.Sprintf("%dm", b/MB)
	case b%KB == 0:
		return fmt.Sprintf("%dk", b/KB)
	}
	return strconv.FormatInt(int64(b), 10)
}

// Times scales the size.
func (b Bytes) Times(factor float64) Bytes { return Bytes(float64(b) * factor) }

// RatioTo returns b divided by total, or 0 if total is unknown.
func (b Bytes) RatioTo(total Bytes) Ratio {
	if total == 0 {
		return 0
	}
	return Ratio(float64(b) / float64(total))
}

// Seconds is a duration, or a JVM uptime.
type Seconds float64

// Units of time.
const (
	Millisecond Seconds = 0.001
	Second      Seconds = 1
	Minute              = 60 * Second
	Hour                = 60 * Minute
	Day                 = 24 * Hour
)

// SecondsOf converts a duration.
func SecondsOf(d time.Duration) Seconds { return Seconds(d.Seconds()) }

// String formats the duration for display, rounded.
func (s Seconds) String() string {
	switch {
	case s == 0:
		return "0 ms"
	case s < Millisecond:
		return fmt.Sprintf("%.2g ms", float64(s/Millisecond))
	case s < 10*Millisecond:
		return fmt.Sprintf("%.1f ms", float64(s/Millisecond))
	case s < Second:
		return fmt.Sprintf("%.0f ms", float64(s/Millisecond))
	case s < 2*Minute:
		return fmt.Sprintf("%.1f s", float64(s))
	case s < 10*Minute:
		return fmt.Sprintf("%.0f s", float64(s))
	case s < 2*Hour:
		return fmt.Sprintf("%.0f min", float64(s/Minute))
	case s < 3*Day:
		return fmt.Sprintf("%.1f h", float64(s/Hour))
	}
	return fmt.Sprintf("%.1f days", float64(s/Day))
}

// RatioTo returns s divided by total, or 0 if total is unknown.
func (s Seconds) RatioTo(total Seconds) Ratio {
	if total <= 0 {
		return 0
	}
	return Ratio(s / total)
}

// Ratio is a fraction, where 1 is 100%.
type Ratio float64

// String formats a percentage, with decimals if it would otherwise round to 0% or 100%.
func (s Ratio) String() string {
	switch distanceToBound := min(s, 1-s); {
	case distanceToBound <= 0:
	case distanceToBound < 0.001:
		return fmt.Sprintf("%.2f%%", 100*min(max(float64(s), 0.0001), 0.9999))
	case distanceToBound < 0.01:
		return fmt.Sprintf("%.1f%%", float64(s)*100)
	}
	return fmt.Sprintf("%.0f%%", float64(s)*100)
}

// FloorPowerOfTwo returns the largest power of two that does not exceed b.
func (b Bytes) FloorPowerOfTwo() Bytes { return 1 << (bits.Len64(uint64(b)) - 1) }

// RoundUp returns the smallest multiple of unit that is at least b.
func (b Bytes) RoundUp(unit Bytes) Bytes { return (b + unit - 1) / unit * unit }
