// Package systemd reads the JVM options in systemd units.
package systemd

import (
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

var specifierPattern = lazyregexp.New(`%[%a-zA-Z]`)

// expandSpecifier replaces a specifier such as %i, which systemd expands, with an unknown value.
func expandSpecifier(match sourcemap.Text, _ byte) sourcemap.Text {
	if match.String() == "%%" {
		return match
	}
	return sourcemap.Text{match.Collapse(sourcemap.UnknownText, sourcemap.Unknown)}
}

// command is the value of ExecStart or a similar key.
type command struct {
	key  string
	line sourcemap.Text
}

// Read reads a systemd unit or drop-in.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	var limits jvm.Machine
	var environment, files []sourcemap.Text
	var commands []command
	for _, line := range source.Replace(specifierPattern.Get(), expandSpecifier).Lines("#;", `\`) {
		s.AddStatement(line.Bounds())
		key, value, _ := line.CutAssignment()
		switch key, value = strings.TrimSpace(key), value.Trim(); {
		case len(value) == 0: // an empty assignment resets the list
			switch key {
			case "Environment":
				environment = nil
			case "EnvironmentFile":
				files = nil
			default:
				commands = slices.DeleteFunc(commands, func(c command) bool { return c.key == key })
			}
		case key == "EnvironmentFile":
			files = append(files, value.SliceFrom(len(value.String())-len(strings.TrimPrefix(value.String(), "-"))))
		case key == "Environment":
			environment = append(environment, value.Fields()...)
		case strings.HasPrefix(key, "Exec"):
			commands = append(commands, command{key, value})
		case key == "MemoryMax" || key == "MemoryLimit":
			limits.MemoryLimit = extract.ParseMemoryLimit(value.String())
		case key == "CPUQuota":
			percent, _ := units.ParseDecimal(strings.TrimSuffix(value.String(), "%"))
			limits.CPUQuota = percent / 100
		}
	}
	if limits != (jvm.Machine{}) {
		s.Container = s.Doc.InternContainer(extract.Container{Machine: limits, OnHost: true})
	}
	s.Grammar = extract.SystemdEnvironment
	for _, word := range environment {
		if jvmargs.IsJVMOption(word.String()) {
			s.AddMisquote(word, extract.MissingSystemdQuotes)
			continue
		}
		s.AddAssignment(word)
	}
	for _, file := range files { // these override Environment, wherever they are listed
		s.ReadEnvironmentFile(file)
	}
	s.Grammar = extract.SystemdCommand
	for _, c := range commands {
		content := c.line.String()
		s.RecordRemovedFile(c.line)
		if err := s.AddArgv(c.line.SliceFrom(len(content) - len(strings.TrimLeft(content, "-@:+!"))).Fields()); err != nil {
			return err
		}
	}
	return nil
}
