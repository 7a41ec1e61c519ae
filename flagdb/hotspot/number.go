package hotspot

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/match"
	"jvet/flagdb/units"
)

// parseSize parses an unsigned number as HotSpot does: decimal or, from JDK 9, hexadecimal, with at most one of the
// suffixes k, m, g and t.
func parseSize(r flagdb.Release, text string) (uint64, bool) {
	text = strings.ToLower(text)
	shift := 0
	if text != "" {
		if shift = 10 * (strings.IndexByte("kmgt", text[len(text)-1]) + 1); shift > 0 {
			text = text[:len(text)-1]
		}
	}
	base := 10
	if hex, isHex := strings.CutPrefix(text, "0x"); isHex && r.Major >= 9 {
		text, base = hex, 16
	}
	n, err := strconv.ParseUint(text, base, 64)
	if r.Major <= 8 && n == math.MaxUint64 {
		err = nil // sscanf saturates
	}
	return n << shift, err == nil && bits.LeadingZeros64(n) >= shift
}

// strictNumbersRelease is the first release that parses a number by its flag's type and rejects an overflow.
const strictNumbersRelease = 19

// parseNumber parses the value of a numeric flag and returns it in decimal.
func parseNumber(r flagdb.Release, flagType, text string) (string, bool) {
	if flagType == "double" {
		return parseDouble(r, text)
	}
	magnitude, negative := strings.CutPrefix(text, "-")
	n, ok := parseSize(r, magnitude)
	signed := flagType == "int" || flagType == "intx"
	if !ok || negative && !signed {
		return "", false
	}
	width := 64
	if flagType == "int" || flagType == "uint" {
		width = 32
	}
	limit := uint64(math.MaxUint64) >> (64 - width)
	if signed {
		limit /= 2
	}
	if negative {
		limit++
	}
	if n > limit && r.Major >= strictNumbersRelease {
		return "", false
	}
	if negative {
		n = -n
	}
	// Older releases keep the low bits.
	if n <<= 64 - width; signed {
		return strconv.FormatInt(int64(n)>>(64-width), 10), true
	}
	return strconv.FormatUint(n>>(64-width), 10), true
}

func parseDouble(r flagdb.Release, text string) (string, bool) {
	n, err := strconv.ParseFloat(text, 64)
	ok := err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) && !strings.Contains(text, "_")
	integerPart, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	switch {
	case r.Major >= strictNumbersRelease:
		if size, isSize := parseSize(r, text); isSize && strings.HasPrefix(strings.ToLower(text), "0x") {
			n, ok = float64(size), true
		}
	case !strings.Contains(text, "."):
		var size uint64
		size, ok = parseSize(r, text)
		n, ok = float64(size), ok && r.Major >= 10
	case r.Major <= 8:
		ok = ok && match.OnlyCharacters(integerPart, match.Digits) && match.OnlyCharacters(fraction, match.Digits)
	default:
		ok = ok && match.OnlyCharacters(integerPart, match.Digits) && match.OnlyCharacters(fraction, match.Digits+"eE+-")
	}
	return FormatDouble(n), ok
}

// FormatDouble formats the value of a double flag, with the decimal point that JDK 8 requires.
func FormatDouble(n float64) string {
	text := strconv.FormatFloat(n, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func describeNumberSyntax(r flagdb.Release, flagType string) string {
	switch {
	case flagType == "double" && r.Major <= 8:
		return "a number with a decimal point on this JDK, such as 75.0"
	case flagType == "double":
		return "a number, such as 75 or 62.5"
	case flagType == "int":
		return "a 32-bit integer"
	case flagType == "intx":
		return "an integer, with an optional suffix k, m or g"
	}
	return "a non-negative integer, with an optional suffix k, m or g"
}

// normalizeNumber returns the valid form of a number that the JVM rejects, or "" if text is ambiguous.
func normalizeNumber(flag flagdb.Flag, text string) string {
	if flag.Type == "double" {
		if n, err := units.ParseDecimal(strings.TrimSuffix(text, "%")); err == nil {
			return FormatDouble(n)
		}
		return ""
	}
	if strings.HasSuffix(flag.Name, "Millis") {
		text = strings.TrimSuffix(text, "ms")
	} else if strings.Contains(flag.Name, "Percent") {
		text = strings.TrimSuffix(text, "%")
	}
	if n, err := units.ParseDecimal(text); err == nil {
		if n != math.Trunc(n) {
			return ""
		}
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	if strings.Contains(flag.Name, "Size") {
		return normalizeSize(text)
	}
	return ""
}

// normalizeSize returns the valid form of a size, such as 8g for 8GB and 1536m for 1.5g, or "" if there is none.
func normalizeSize(text string) string {
	size, err := units.ParseBytes(strings.TrimLeft(text, "=:"))
	if err != nil || size < units.KB {
		return ""
	}
	if size > units.GB {
		size -= size % units.MB
	}
	return (size - size%units.KB).FormatOption()
}

// describeViolatedRange returns the range of flag f, as in "between 0 and 15", if value is outside it, and ""
// otherwise.
func describeViolatedRange(f flagdb.Flag, value string) string {
	if f.Min == "" || compareNumbers(f.Min, value) <= 0 && compareNumbers(value, f.Max) <= 0 {
		return ""
	}
	const unboundedThreshold = 1e9
	if limit, _ := strconv.ParseFloat(f.Max, 64); limit > unboundedThreshold && compareNumbers(value, f.Min) < 0 {
		return fmt.Sprintf("at least %s", formatNumber(f.Min))
	}
	return fmt.Sprintf("between %s and %s", formatNumber(f.Min), formatNumber(f.Max))
}

// compareNumbers compares 64-bit integers exactly, which a conversion to float64 would not.
func compareNumbers(a, b string) int {
	if match.OnlyCharacters(a, match.Digits) && match.OnlyCharacters(b, match.Digits) {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	return cmp.Compare(Setting{Value: a}.Float(), Setting{Value: b}.Float())
}

// formatNumber formats a large round number with a size suffix.
func formatNumber(number string) string {
	if n, err := strconv.ParseInt(number, 10, 64); err == nil && n >= int64(64*units.KB) {
		return units.Bytes(n).FormatOption()
	}
	return number
}
