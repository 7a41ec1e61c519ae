package hotspot

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Setting returns a flag's value by its -XX name; -Xmx sets MaxHeapSize, for example. If no option sets the flag, the
// value is its default, or the ergonomic value for heap sizes, generation sizes and GC thread counts.
func (o Outcome) Setting(name string) Setting {
	if o.evaluator == nil {
		return Setting{}
	}
	return o.evaluator.resolveSetting(name)
}

// Bool returns the value of a boolean flag.
func (s Setting) Bool() bool { return s.Value == "true" }

// Float returns a numeric value, or 0 if the value is not a number.
func (s Setting) Float() float64 {
	n, _ := strconv.ParseFloat(s.Value, 64)
	return n
}

// Int returns an integer value. It saturates at math.MaxInt64, since HotSpot uses larger values for "no limit".
func (s Setting) Int() int64 {
	integerPart, _, _ := strings.Cut(s.Value, ".")
	n, _ := strconv.ParseInt(integerPart, 10, 64) // it saturates
	return max(n, -math.MaxInt64)
}

// Bytes returns the value as a size.
func (s Setting) Bytes() units.Bytes { return units.Bytes(s.Int()) }

// Explicit reports whether an option set the flag.
func (s Setting) Explicit() bool { return len(s.SetBy) > 0 }

// effectiveOption returns the last option that set the flag.
func (s Setting) effectiveOption() jvm.Option { return s.SetBy[len(s.SetBy)-1] }

func (e *evaluator) resolveSetting(name string) Setting {
	setting := e.settings[name]
	setting.SetBy = slices.Clip(setting.SetBy)
	if value, ergonomicValues := e.ergonomicValues[name]; ergonomicValues {
		setting.Value = value
	} else if !setting.Explicit() && !e.isUnmodeled && !strings.HasPrefix(name, "-") {
		setting.Value = e.lookupCachedFlag(name).Default
	}
	return setting
}

func (e *evaluator) isExplicit(name string) bool { return e.settings[name].Explicit() }

// isEnabled reports whether an option set the boolean flag to true.
func (e *evaluator) isEnabled(name string) bool { return e.settings[name].Bool() }

// isDisabled reports whether an option set the boolean flag to false.
func (e *evaluator) isDisabled(name string) bool { return e.settings[name].Value == "false" }

func (e *evaluator) setValue(name, value string, setter jvm.Option) {
	if !e.isExplicit(name) {
		e.settingOrder = append(e.settingOrder, name)
	}
	e.settings[name] = Setting{Value: value, SetBy: append(e.settings[name].SetBy, setter)}
}

// setErgonomicDefault records value for a flag unless an option sets it. A value of 0 means unknown.
func (e *evaluator) setErgonomicDefault(name string, value int64) {
	if !e.isExplicit(name) {
		e.overrideValue(name, value)
	}
}

// overrideValue records value for a flag even if an option sets it. A value of 0 means unknown.
func (e *evaluator) overrideValue(name string, value int64) {
	if e.ergonomicValues[name] = ""; value != 0 {
		e.ergonomicValues[name] = strconv.FormatInt(value, 10)
	}
}
