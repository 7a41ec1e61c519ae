package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"jvet/flagdb/units"
)

func parseChoice[T ~string](field *T, value string, choices ...T) error {
	choice := T(strings.ToLower(value))
	if slices.Contains(choices, choice) {
		*field = choice
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("is not %s or %s", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
}

func parseBool(field *bool, value string) error {
	switch strings.ToLower(value) {
	case "true", "1", "yes", "y", "on":
		*field = true
	case "false", "0", "no", "n", "off":
		*field = false
	default:
		return errors.New("is not true or false")
	}
	return nil
}

// parsePause parses a duration. A bare integer is in milliseconds, as in MaxGCPauseMillis. Minutes are rejected as a typo for ms.
func parsePause(field *units.Seconds, value string) error {
	if strings.Trim(value, "0123456789") == "" {
		value += "ms"
	}
	pause, ok := ParseDuration(value)
	if !ok || strings.HasSuffix(strings.ToLower(value), "m") {
		return errors.New("is not a time like 50ms or 1s")
	}
	*field = units.SecondsOf(pause)
	return nil
}

// ParseDuration parses a positive duration with a unit: 50ms, 0,5 s, 10 minutes or 1h30m.
func ParseDuration(text string) (time.Duration, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	if n, err := units.ParseDecimal(number); err == nil {
		unit := text[len(number):]
		text = fmt.Sprintf("%f%s", n, cmp.Or(map[string]string{
			"milli": "ms", "millisecond": "ms", "msec": "ms", "sec": "s", "second": "s", "min": "m", "minute": "m", "hour": "h",
		}[strings.TrimSuffix(unit, "s")], unit))
	}
	duration, err := time.ParseDuration(text)
	return duration, err == nil && duration > 0
}

// expandHome expands a leading ~/, which no shell does in jvet.toml, in a unit file or after a comma.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func splitList(value string) []string {
	var items []string
	for item := range strings.SplitSeq(value, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func splitNames(value string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(value, ",", " ")))
}

func partition(items []string, isValid func(string) bool) (valid, invalid []string) {
	for _, item := range items {
		if isValid(item) {
			valid = append(valid, item)
		} else {
			invalid = append(invalid, item)
		}
	}
	return valid, invalid
}

// invalidItemsError reports the invalid items of a list whose valid items were applied.
type invalidItemsError struct {
	items  []string
	reason string
}

func (e invalidItemsError) Error() string {
	return fmt.Sprintf("%q %s", strings.Join(e.items, ","), e.reason)
}

func newInvalidItemsError(items []string, reason string) error {
	if len(items) == 0 {
		return nil
	}
	return invalidItemsError{items, reason}
}
