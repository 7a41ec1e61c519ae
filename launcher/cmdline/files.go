package cmdline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// MaxFileSize is the size limit of an options file. A larger file is not read, and sets IsIncomplete.
const MaxFileSize = 16 * units.MB

// maxFileTokens bounds the memory for a file of application arguments. It allows MaxOptions options of two tokens each.
const maxFileTokens = 2*MaxOptions + 100

const (
	optionsFilePrefix = "-XX:VMOptionsFile="
	flagsFilePrefix   = "-XX:Flags="
)

// hasToken reports whether l has a token at index i. It expands @files lazily, because the launcher passes one that
// follows the program to the application.
func (p *parser) hasToken(l *argumentList, i int) bool {
	for ; i >= len(l.tokens) && l.nextArg < len(l.args); l.nextArg++ {
		t := token{Option: l.args[l.nextArg], argIndex: l.nextArg}
		l.expandedCount++
		path, isFile := strings.CutPrefix(t.Text, "@")
		switch {
		case !isFile || path == "" || p.areArgFilesDisabled || !p.isJDK9OrLater():
		case path[0] == '@':
			t.Text = path
		default:
			text, ok := p.loadOptionsFile(t.Option, path)
			if ok {
				tokens, remainder := splitArgFile(text, maxFileTokens)
				for _, option := range withOrigin(tokens, jvm.Origin{Source: l.source, File: path}) {
					l.tokens = append(l.tokens, token{Option: option, argIndex: l.nextArg})
				}
				if remainder == "" {
					continue
				}
			}
			t.isUnread = !p.wasRejected(t.Option)
		}
		l.tokens = append(l.tokens, t)
	}
	return i < len(l.tokens)
}

// includeOptionsFile reads the -XX:VMOptionsFile of l. Each source may name only one.
func (p *parser) includeOptionsFile(l *argumentList) {
	const singleFileDetail = "-XX:VMOptionsFile is allowed once per source, and not inside another options file."
	hasOptionsFile := false
	for i := range l.groups {
		group := &l.groups[i]
		path, ok := strings.CutPrefix(group.option.Text, optionsFilePrefix)
		if !ok || !p.isJDK9OrLater() {
			continue
		}
		if hasOptionsFile {
			p.rejectOption(flagdb.Constraint, group.option, singleFileDetail)
			continue
		}
		hasOptionsFile = true
		text, _ := p.loadOptionsFile(group.option, path)
		group.included = p.splitOptions(text, jvm.Origin{Source: l.source, File: path})
		for _, option := range group.included {
			if strings.HasPrefix(option.Text, optionsFilePrefix) {
				p.rejectOption(flagdb.Constraint, option, singleFileDetail)
			}
		}
	}
}

// readFlagsFile reads the last -XX:Flags file, whose options have no "-XX:" prefix.
func (p *parser) readFlagsFile() {
	for _, option := range p.line.Options {
		inVariable := option.Origin.Source == jvm.ToolOptions || option.Origin.Source == jvm.OverrideOptions
		if strings.HasPrefix(option.Text, flagsFilePrefix) && (p.isJDK9OrLater() || !inVariable) {
			p.flagsReference = option
		}
	}
	path, named := strings.CutPrefix(p.flagsReference.Text, flagsFilePrefix)
	if !named {
		return
	}
	text, _ := p.loadOptionsFile(p.flagsReference, path)
	tokens, _, _ := splitQuoted(text, true, maxFileTokens)
	p.flags = withOrigin(tokens, jvm.Origin{Source: jvm.FlagsFile, File: path})
	for i := range p.flags {
		p.flags[i].Text = "-XX:" + p.flags[i].Text
	}
}

// skippedFileError is the reason why jvet does not read a file that java will read.
type skippedFileError string

func (e skippedFileError) Error() string { return string(e) }

// loadOptionsFile returns the text of the file at path, which the option reference names. On failure it records a
// diagnostic.
func (p *parser) loadOptionsFile(reference jvm.Option, path string) (text string, ok bool) {
	if !p.canReadFiles {
		p.line.IsIncomplete = true
		return "", false
	}
	text, err := p.line.readFile(path)
	if reason, isSkipped := errors.AsType[skippedFileError](err); isSkipped {
		p.line.IsIncomplete = true
		p.line.Diagnostics = append(p.line.Diagnostics,
			hotspot.Diagnostic{Kind: flagdb.KindUnknown, Verdict: flagdb.Unknown, Option: reference, Detail: string(reason)})
	} else if err != nil {
		if pathErr, isPathError := errors.AsType[*fs.PathError](err); isPathError {
			err = pathErr.Err
		}
		p.rejectOption(flagdb.BadPath, reference, fmt.Sprintf("The file cannot be read: %v.", err))
	}
	return text, err == nil
}

// readFile returns the edited text of an options file, or else its content on disk.
func (l CommandLine) readFile(path string) (string, error) {
	if text, isEdited := l.EditedFiles[path]; isEdited {
		return text, nil
	}
	return readRegularFile(path)
}

// readRegularFile reads a regular file. It never opens a pipe or a device, because that would consume java's input.
func readRegularFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case path == os.DevNull:
		return "", nil
	case info.IsDir():
		return "", errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return "", skippedFileError("The file is a pipe or a device, and reading it would consume java's input.")
	case units.Bytes(info.Size()) > MaxFileSize:
		return "", skippedFileError(fmt.Sprintf("The file exceeds the size limit of %s.", MaxFileSize))
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	text.Grow(int(info.Size()))
	// A positional read does not move the file offset that /dev/stdin may share with java.
	_, err = io.Copy(&text, io.NewSectionReader(file, 0, int64(MaxFileSize)))
	if strings.HasPrefix(text.String(), "\xff\xfe") || strings.HasPrefix(text.String(), "\xfe\xff") {
		return "", errors.New("it is saved as UTF-16, and java needs UTF-8 without a byte order mark")
	}
	return text.String(), err
}
