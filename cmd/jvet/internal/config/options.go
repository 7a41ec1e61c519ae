package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/semver/v3"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/lazyinit"
	"jvet/launcher/cmdline"
)

// OptionGroup is an [[options]] table: JVM options for a range of JDKs.
type OptionGroup struct {
	JDK tomlValue // a semver range; empty for every JDK
	Add []string
}

func (g OptionGroup) parseRange() (*semver.Constraints, error) {
	lazyinit.Semver.Init()
	return semver.NewConstraint(string(g.JDK))
}

func (l *loader) decodeOptions(file *toml.MetaData, tables toml.Primitive) error {
	const form = `each [[options]] table accepts jdk = ">=17" and add = ["-Xss512k"]`
	var groups []OptionGroup
	if file.PrimitiveDecode(tables, &groups) != nil {
		return errors.New(form)
	}
	for _, key := range file.Undecoded() {
		if len(key) == 2 && strings.EqualFold(key[0], "options") { // a misspelled jdk would add the options to every JDK
			return fmt.Errorf("%s, not %q; other settings go above the first table", form, key[1])
		}
	}
	for i, group := range groups {
		groups[i].JDK = normalizeRange(group.JDK)
		if _, err := groups[i].parseRange(); err != nil && group.JDK != "" {
			return fmt.Errorf("jdk = %q is not a range like \">=11, <21\" or \">=8u191\"", group.JDK)
		}
		if len(cmdline.ParseTokens(flagdb.Newest(), jvm.NewOptions(group.Add...)).Program) > 0 {
			return errors.New("add contains an argument that is not a JVM option")
		}
	}
	l.Options = append(l.Options, groups...)
	return nil
}

// normalizeRange rewrites 1.8, 1.8.0_191, 8u191 and 11-17. As semver, most of them are valid and match no JDK.
func normalizeRange(written tomlValue) tomlValue {
	text := string(written)
	for _, rule := range [][2]string{{`(^|[^\d.])1\.([5-9])(\.0)?`, "$1$2"}, {`(\d)[uU_](\d)`, "$1.0.$2"}, {`(\d)-(\d)`, "$1 - $2"}} {
		text = regexp.MustCompile(rule[0]).ReplaceAllString(text, rule[1])
	}
	return tomlValue(text)
}

// selectOptions returns the options that the settings file adds for release. An unknown release matches no range.
func (s Settings) selectOptions(release flagdb.Release) []string {
	var options []string
	for _, group := range s.Options {
		if versions, err := group.parseRange(); group.JDK == "" || err == nil && release.Known() && release.In(versions) {
			options = append(options, group.Add...)
		}
	}
	return options
}

// ParseCommandLine parses java's arguments, preceded by the settings file's options so that args override them.
// A command line without a program gets no added options.
func (s Settings) ParseCommandLine(release flagdb.Release, args, env []string) cmdline.CommandLine {
	line := cmdline.Parse(release, args, env)
	if added := s.selectOptions(release); len(added) > 0 && len(line.Program) > 0 {
		return s.MarkOrigins(release, cmdline.Parse(release, slices.Concat(added, args), env))
	}
	return line
}

// MarkOrigins marks the options that came from the settings file.
func (s Settings) MarkOrigins(release flagdb.Release, line cmdline.CommandLine) cmdline.CommandLine {
	for _, added := range cmdline.ParseTokens(release, jvm.NewOptions(s.selectOptions(release)...)).Options {
		if i := slices.Index(line.Options, added); i >= 0 {
			line.Options[i].Origin.File = s.File
		}
	}
	return line
}
