// Package evidence holds the typed values that support a finding. It is the only place where they are
// masked and rendered, as text and as JSON.
package evidence

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Item is a named value. Pass it to Format as the argument of a %s verb.
type Item struct {
	key   string // JSON key, including the unit suffix
	value value
}

// value is implemented by each kind of Item. Its JSON encoding is that of the underlying type.
type value interface{ fmt.Stringer }

// Bytes returns a size, with the JSON key name_bytes.
func Bytes(name string, size units.Bytes) Item { return Item{name + "_bytes", size} }

// Seconds returns a duration, with the JSON key name_s.
func Seconds(name string, duration units.Seconds) Item { return Item{name + "_s", duration} }

// Ratio returns a fraction that is displayed as a percentage, with the JSON key name_ratio.
func Ratio(name string, ratio units.Ratio) Item { return Item{name + "_ratio", ratio} }

// Rate returns a rate, with the JSON key name_bytes_per_s.
func Rate(name string, bytesPerSecond stats.Rate) Item {
	return Item{name + "_bytes_per_s", rate(bytesPerSecond)}
}

// Count returns an integer, with the JSON key name_count. It is displayed with noun, pluralized, unless noun is empty.
func Count(name string, n int, noun string) Item { return Item{name + "_count", count{n, noun}} }

// CPUs returns a CPU count or quota, with the JSON key name.
func CPUs(name string, n float64) Item { return Item{name, cpus(n)} }

// Name returns an identifier such as a collector, signal or file name, with the JSON key name. It is not masked.
func Name[T ~string](name string, identifier T) Item { return Item{name, label(identifier)} }

// Options returns JVM options, with the JSON key name. Their secrets are masked in every rendering.
func Options(name string, texts ...string) Item { return Item{name, options(texts)} }

// String returns the value as it appears in a message.
func (i Item) String() string { return i.value.String() }

type rate stats.Rate

// String uses the shortest period in which the rate amounts to at least 1 MB.
func (r rate) String() string {
	switch perSecond := stats.Rate(r); {
	case perSecond.Over(units.Second) >= units.MB:
		return perSecond.String()
	case perSecond.Over(units.Minute) >= units.MB:
		return perSecond.Over(units.Minute).String() + "/min"
	default:
		return perSecond.Over(units.Hour).String() + "/h"
	}
}

type count struct {
	n    int
	noun string
}

func (c count) String() string {
	if c.noun == "" {
		return strconv.Itoa(c.n)
	}
	return units.FormatCount(c.n, c.noun)
}

func (c count) MarshalJSON() ([]byte, error) { return json.Marshal(c.n) }

type cpus float64

func (c cpus) String() string { return units.FormatCPUs(float64(c)) }

type label string

func (l label) String() string { return string(l) }

type options []string

// maxOptionLength is the number of bytes after which an option is truncated.
const maxOptionLength = 400

func (o options) maskAndTruncate() []string {
	masked := make([]string, len(o))
	for i, option := range o {
		masked[i] = jvm.Mask(option)
		if len(masked[i]) > maxOptionLength {
			masked[i] = strings.ToValidUTF8(masked[i][:maxOptionLength], "") + "…"
		}
	}
	return masked
}

// String quotes each option that is empty or contains a space or an unprintable character.
func (o options) String() string {
	masked := o.maskAndTruncate()
	for i, option := range masked {
		if option == "" || strings.ContainsFunc(option, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			masked[i] = strconv.Quote(option)
		}
	}
	return strings.Join(masked, " ")
}

func (o options) MarshalJSON() ([]byte, error) { return json.Marshal(o.maskAndTruncate()) }

// Encoded is the "evidence" object of a finding in a JSON report.
type Encoded map[string]json.RawMessage

// Encode returns the items by key; the result is never nil. The first item with a key takes precedence.
// A value that JSON cannot represent, such as an infinite duration, is omitted.
func Encode(items []Item) Encoded {
	encoded := Encoded{}
	for _, item := range items {
		if data, err := json.Marshal(item.value); err == nil && encoded[item.key] == nil {
			encoded[item.key] = data
		}
	}
	return encoded
}
