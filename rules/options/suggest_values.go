package options

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/units"
)

// This file suggests corrections for mistyped values.

const (
	// minSizeInBytes is the number from which a size without a suffix is read as bytes. It is below every release's minimum stack (136k).
	minSizeInBytes = 128 * units.KB
	// maxStackInMB is the largest number that is read as a stack size in MB. Common sizes are 1m to 64m, or 128k and more.
	maxStackInMB = 64
	// maxHeapInGB is the largest number that is read as a heap size in GB. A heap of 16 MB or less runs few applications.
	maxHeapInGB = 16
)

// suggestValues returns candidate corrections for the value of a -XX flag.
func suggestValues(flag flagdb.Flag, value string) []string {
	unit := curated.UnitOf(flag.Name)
	values := []string{value}
	switch duration, err := time.ParseDuration(strings.ToLower(value)); {
	case strings.HasPrefix(flag.Type, "ccstr"):
		return append(values, strings.ToLower(value))
	case err == nil && unit == curated.Milliseconds:
		return append(values, strconv.FormatInt(duration.Milliseconds(), 10))
	case err == nil && unit == curated.Seconds:
		return append(values, fmt.Sprintf("%.0f", duration.Seconds()))
	case unit == curated.Bytes:
		return suggestSizes(flag.Name, value)
	}
	size, err := units.ParseBytes(value)
	if number, notNumber := units.ParseDecimal(strings.TrimSuffix(value, "%")); notNumber == nil {
		return append(values, strconv.FormatFloat(number, 'f', -1, 64), hotspot.FormatDouble(number), fmt.Sprintf("%.0f", math.Round(number)))
	} else if err == nil && unit == curated.Kilobytes {
		return append(values, strconv.FormatInt(int64(size/units.KB), 10))
	} else if err == nil && unit == "" {
		return append(values, size.FormatOption())
	}
	return values
}

// suggestSizes returns candidate corrections for a size such as 8GB, 1.5g or a number without a suffix.
func suggestSizes(flag, value string) []string {
	size, err := units.ParseBytes(value)
	switch {
	case err != nil || size == 0:
		return nil
	case size < minSizeInBytes && strings.Trim(value, "0123456789") == "":
		return []string{inferSizeUnit(flag, size).FormatOption()}
	case size > units.MB:
		size -= size % units.KB
	}
	return []string{value, size.FormatOption()}
}

// inferSizeUnit scales number by the unit that makes it a typical size for flag.
func inferSizeUnit(flag string, number units.Bytes) units.Bytes {
	switch {
	case flag == "ThreadStackSize" && number > maxStackInMB:
		return number * units.KB
	case strings.HasSuffix(flag, "HeapSize") && number <= maxHeapInGB:
		return number * units.GB
	}
	return number * units.MB
}
