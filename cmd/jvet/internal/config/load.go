package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jvet/cmd/jvet/internal/monitor"
)

// Sources are the inputs of Load, apart from the settings file.
type Sources struct {
	Env         []string
	Flags       map[string]string // by Declaration.Name
	IsNamedJava bool              // jvet was started through a link named java
}

// InvalidValue describes a value that Load ignored. The setting keeps its previous value.
type InvalidValue struct {
	Message string
	IsFlag  bool
}

// FormatWarning returns the message for a caller that continues without the value.
func (v InvalidValue) FormatWarning() string { return v.Message + " (ignored)" }

// loader applies each source of settings over the previous ones.
type loader struct {
	Settings
	invalid []InvalidValue
}

// Load reads the defaults, jvet.toml, the JVET_ variables and the flags, in increasing priority.
// It fails only for an unusable settings file, and still returns the other settings.
func Load(sources Sources) (Settings, []InvalidValue, error) {
	var l loader
	for _, declared := range Declarations {
		l.applyValue(declared, "", declared.DefaultValue)
	}
	if sources.IsNamedJava {
		l.Show = monitor.ShowFindings
	}
	path := sources.Flags[ConfigFile.Name]
	for _, entry := range sources.Env {
		if value, found := strings.CutPrefix(entry, VariablePrefix+"CONFIG="); found {
			path = cmp.Or(path, value)
		}
	}
	err := l.readFile(expandHome(trimQuotes(path)))
	l.readVariables(sources.Env)
	flagsStart := len(l.invalid)
	for _, declared := range Declarations {
		l.applyValue(declared, "--"+declared.Name, sources.Flags[declared.Name])
	}
	for index := flagsStart; index < len(l.invalid); index++ {
		l.invalid[index].IsFlag = true
	}
	return l.Settings, l.invalid, err
}

// applyValue parses value, unless it is empty. origin names the flag, variable or key in messages.
func (l *loader) applyValue(declared Declaration, origin, value string) {
	if value = trimQuotes(value); value == "" {
		return
	}
	err := declared.parse(&l.Settings, value)
	if _, isPartial := errors.AsType[invalidItemsError](err); isPartial {
		l.recordInvalid("%s: %v", origin, err)
	} else if err != nil {
		l.recordInvalid("%s: %q %v", origin, value, err)
	}
}

func (l *loader) recordInvalid(format string, args ...any) {
	l.invalid = append(l.invalid, InvalidValue{Message: fmt.Sprintf(format, args...)})
}

// trimQuotes removes the quotes that Docker keeps from an env file, and the carriage return of a CRLF file.
func trimQuotes(value string) string {
	value = strings.TrimSpace(value)
	if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsRune(`"'`, rune(value[0])) {
		return value[1 : n-1]
	}
	return value
}

func (l *loader) readVariables(env []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		key, hasPrefix := strings.CutPrefix(name, VariablePrefix)
		if !hasPrefix || name == ConfigFile.Variable() {
			continue
		}
		if declared, found := FindDeclaration(key); found {
			l.applyValue(declared, name, value)
		} else {
			l.recordInvalid("%s is not a setting; jvet help run lists them", name)
		}
	}
}

// FindDeclaration returns the setting with that key, ignoring case and the difference between - and _.
func FindDeclaration(key string) (Declaration, bool) {
	index := slices.IndexFunc(Declarations, func(d Declaration) bool { return strings.EqualFold(d.Key(), strings.ReplaceAll(key, "-", "_")) })
	if index < 0 {
		return Declaration{}, false
	}
	return Declarations[index], true
}
