package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/lazyinit"
	"jvet/flagdb/units"
)

const fileName = "jvet.toml"

// ConfigFile declares the flag and the variable that name the settings file. It has no key.
var ConfigFile = Declaration{
	Name:  "config",
	Usage: "the settings `FILE`; by default jvet/jvet.toml or jvet.toml in your configuration directory, then /etc/jvet.toml",
}

// findFile never looks in the working directory: a checkout must not be able to add JVM options.
func findFile() string {
	paths := []string{filepath.Join("/etc", fileName)}
	if dir, err := os.UserConfigDir(); err == nil {
		paths = append([]string{filepath.Join(dir, "jvet", fileName), filepath.Join(dir, fileName)}, paths...)
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

func (l *loader) readFile(path string) error {
	if l.File = path; path == "" {
		if l.File = findFile(); l.File == "" {
			return nil
		}
	}
	raw, err := readSettingsFile(l.File)
	if err != nil {
		return fmt.Errorf("cannot read the settings file %s: %w; correct it, or name another in JVET_CONFIG", l.File, monitor.RootCause(err))
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // decodeFile rejects text that is still not UTF-8
	if err := l.decodeFile(string(text)); err != nil {
		return fmt.Errorf("%s: %w; correct the file, or name another in JVET_CONFIG", l.File, err)
	}
	return nil
}

// The limits of a settings file. The TOML parser's memory grows with the square of the nesting depth.
const (
	maxSettingsSize    = units.MB
	maxSettingsNesting = 2000 // tables, arrays and dots in keys, over the whole file
)

func readSettingsFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, int64(maxSettingsSize)+1))
	if len(raw) > int(maxSettingsSize) {
		return nil, fmt.Errorf("it is larger than %s", maxSettingsSize)
	}
	return raw, err
}

// exceedsNestingLimit counts the characters that open a level of nesting, outside strings and comments.
func exceedsNestingLimit(text string) bool {
	exceedsLimit := func(text string) bool {
		return strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, ".") > maxSettingsNesting
	}
	const stringOrComment = `(?s)"""(?:\\.|.)*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\n])*"|'[^'\n]*'|#[^\n]*`
	// The first test saves a launch from compiling the expression.
	return exceedsLimit(text) && exceedsLimit(regexp.MustCompile(stringOrComment).ReplaceAllString(text, ""))
}

// decodeKeys returns the top-level keys of a TOML file.
func decodeKeys(text string) (file toml.MetaData, keys map[string]toml.Primitive, err error) {
	if !utf8.ValidString(text) {
		return file, nil, errors.New("it is not saved as UTF-8")
	}
	if exceedsNestingLimit(text) {
		return file, nil, fmt.Errorf("it has more than %d tables, arrays and dotted keys", maxSettingsNesting)
	}
	lazyinit.TOML.Init()
	file, err = toml.Decode(text, &keys)
	if syntaxError, ok := errors.AsType[toml.ParseError](err); ok {
		// The parser's own message quotes the text, which may contain a secret.
		err = fmt.Errorf("line %d, column %d is not valid TOML, which is written like mode = \"exec\"", syntaxError.Position.Line, syntaxError.Position.Col)
	}
	return file, keys, err
}

func (l *loader) decodeFile(text string) error {
	file, keys, err := decodeKeys(text)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		var value tomlValue
		if strings.EqualFold(key, "options") {
			if err := l.decodeOptions(&file, keys[key]); err != nil {
				return err
			}
		} else if declared, known := FindDeclaration(key); !known {
			l.recordInvalid("%s: %q is not a setting; jvet help run lists them", l.File, key)
		} else if err := file.PrimitiveDecode(keys[key], &value); err != nil {
			l.recordInvalid("%s: %s requires a value, not a table", l.File, key)
		} else {
			l.applyValue(declared, l.File+": "+key, string(value))
		}
	}
	return nil
}

// tomlValue is a value of any type but a table, as it would be written in a variable.
type tomlValue string

func (v *tomlValue) UnmarshalTOML(value any) error {
	switch value := value.(type) {
	case map[string]any, []map[string]any:
		return errors.ErrUnsupported
	case []any:
		for _, item := range value {
			*v += tomlValue(fmt.Sprint(item, ","))
		}
		*v = tomlValue(strings.TrimSuffix(string(*v), ","))
	default:
		*v = tomlValue(fmt.Sprint(value))
	}
	return nil
}
