package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"jvet/cmd/jvet/internal/config"
)

// newSettingFlags returns the flags of the named settings, or of all settings if names is empty.
func newSettingFlags(names ...string) []cli.Flag {
	var flags []cli.Flag
	for _, declared := range append(slices.Clone(config.Declarations), config.ConfigFile) {
		usage := fmt.Sprintf("%s [%s]", declared.Usage, declared.Variable())
		switch {
		case len(names) > 0 && !slices.Contains(names, declared.Name):
		case declared.Placeholder() == "":
			flags = append(flags, &cli.BoolFlag{Name: declared.Name, Usage: usage, DisableDefaultText: true})
		default:
			flags = append(flags, &cli.GenericFlag{
				Name: declared.Name, Usage: usage, DefaultText: declared.DefaultValue,
				Value: &flagValue{list: declared.IsList},
			})
		}
	}
	return flags
}

// flagValue implements flag.Value. A repeated flag extends a list and replaces any other value.
type flagValue struct {
	list bool
	text string
}

func (r *flagValue) String() string { return r.text }

func (r *flagValue) Set(text string) error {
	if r.list && r.text != "" {
		text = r.text + "," + text
	}
	r.text = text
	return nil
}

// readSettingFlags returns the flags that were set among the named settings, or among all if names is empty.
func readSettingFlags(c *cli.Context, names ...string) map[string]string {
	values := map[string]string{}
	for _, flag := range newSettingFlags(names...) {
		if name := flag.Names()[0]; c.IsSet(name) {
			values[name] = c.String(name)
		}
	}
	return values
}

// loadCommandSettings loads the settings for a command that launches nothing. names are the settings that it
// exposes through newSettingFlags. An invalid flag is an error; any other invalid value is a warning.
func loadCommandSettings(c *cli.Context, names ...string) (config.Settings, error) {
	var flags map[string]string
	if len(names) > 0 {
		flags = readSettingFlags(c, names...)
	}
	settings, invalid, err := config.Load(config.Sources{Env: getEnv(c), Flags: flags})
	for _, value := range invalid {
		if value.IsFlag {
			return settings, errors.New(value.Message)
		}
		printMessage(c.App.ErrWriter, value.FormatWarning())
	}
	if err := settings.EnableDebugLog(); err != nil {
		printMessage(c.App.ErrWriter, err.Error())
	}
	return settings, err
}
