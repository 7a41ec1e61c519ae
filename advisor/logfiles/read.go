// Package logfiles reads saved GC logs: files, directories, archives and rotated sets.
package logfiles

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
)

// Stdin is the path that selects standard input.
const Stdin = "-"

// Reader reads sets of log files. Progress and Warn may be nil.
type Reader struct {
	Stdin io.Reader
	// Progress is called often, with the bytes read and the total of the current pass, which is 0 for a pipe.
	Progress func(done, total int64)
	// Warn is called for each file that could not be read to its end, also if Read fails.
	Warn func(message string)
}

// Read summarizes the files at paths as one log. It sorts them in the order in which they were written, and counts an
// event that several of them contain once.
func (r Reader) Read(paths ...string) (*stats.Summary, error) {
	return r.readWithBudget(expansionBudget{remaining: int64(baseExpansion)}, paths)
}

func (r Reader) readWithBudget(budget expansionBudget, paths []string) (*stats.Summary, error) {
	set := fileSet{Reader: r, isOnePath: len(paths) == 1, visited: FileIdentities{}, budget: budget}
	defer set.close()
	summary, err := set.summarizePaths(paths)
	for _, f := range set.unreadable {
		unreadable := stats.UnreadableFile{File: f.name, Reason: f.err.Error()}
		if errors.Is(f.err, io.ErrUnexpectedEOF) {
			unreadable.Reason = "it is truncated"
		}
		if r.Warn != nil {
			r.Warn(fmt.Sprintf("cannot read all of %s: %s", unreadable.File, unreadable.Reason))
		}
		if summary != nil {
			summary.UnreadableFiles = append(summary.UnreadableFiles, unreadable)
		}
	}
	return summary, err
}

var errNoLog = errors.New("no GC log; " + loggingHint)

const loggingHint = "write one with -Xlog:gc*:file=gc.log, or on JDK 8 with -Xloggc:gc.log -XX:+PrintGCDetails"

func (s *fileSet) summarizePaths(paths []string) (*stats.Summary, error) {
	if err := s.addPaths(paths); err != nil {
		return nil, err
	}
	summary, err := s.parseSet()
	if errors.Is(err, errNoLog) {
		err = fmt.Errorf("%s contains %w", displayName(paths[0]), err)
	}
	return summary, err
}

// parseSet parses the files in one pass if they do not overlap. An overlap requires two more passes and memory for each
// event.
func (s *fileSet) parseSet() (*stats.Summary, error) {
	if len(s.files) < 2 {
		return s.parseFiles(nil)
	}
	if err := s.selectLogs(); err != nil {
		return nil, err
	}
	s.sortFiles()
	budget := s.budget // a repeated pass is not charged again
	detector := newOverlapDetector(s.files)
	if summary, err := s.parseFiles(detector); err != nil || !detector.isFound {
		return summary, err
	}
	s.budget = budget
	duplicates, err := s.skipDuplicates()
	if err != nil {
		return nil, err
	}
	s.budget = budget
	summary, err := s.parseFiles(nil)
	if err == nil {
		summary.Duplicates = duplicates
	}
	return summary, err
}

// parseFiles parses the files as one log. It returns early, with no summary, if detector finds an overlap.
func (s *fileSet) parseFiles(detector *overlapDetector) (*stats.Summary, error) {
	log, hasLog, progress := stats.NewLog(), false, s.newProgressCounter()
	for _, f := range s.files {
		var hooks gclog.Hooks
		if detector != nil {
			detector.current, hooks.OnEvent = f, detector.checkEvent
		}
		if len(f.skippedLines) > 0 {
			hooks.SkipLine = f.isLineSkipped
		}
		if log.SetHooks(hooks); s.fileCount > 1 {
			log.SetFile(f.name)
		}
		size, err := s.copyText(log, f, f.selectBufferSize(), progress)
		if err := s.handleError(f, err); err != nil {
			return nil, err
		}
		isLog := log.EndFile() || f.header.isLog
		switch hasLog = hasLog || isLog; {
		case detector != nil && detector.isFound:
			return nil, nil
		case isLog || !f.isNamed || f.err != nil:
		case size > 0:
			return nil, fmt.Errorf("%s is not a GC log; %s", f.name, loggingHint)
		case len(s.files) == 1:
			return nil, fmt.Errorf("%s is empty", f.name)
		}
	}
	if !hasLog {
		return nil, errNoLog
	}
	if err := log.Close(); err != nil {
		return nil, err
	}
	return log.Summary(), nil
}

func displayName(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// copyText writes the text of f to w, decompressed and as UTF-8.
func (s *fileSet) copyText(w io.Writer, f *file, bufferSize int, progress *progressCounter) (int64, error) {
	stored, err := f.open()
	if err != nil {
		return 0, err
	}
	defer func() { _ = stored.Close() }()
	text, _, err := s.decompress(observedReader{stored, progress.addChunk}, f.depth, bufferSize)
	if err != nil {
		return 0, err
	}
	if hasMagic(text, 0, "\xff\xfe") || hasMagic(text, 0, "\xfe\xff") { // as PowerShell redirects
		return io.Copy(w, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(text))
	}
	skipLeadingNULs(text)
	return io.Copy(w, text)
}

// skipLeadingNULs skips the hole at the start of a log that was truncated while its JVM had it open.
func skipLeadingNULs(text *bufio.Reader) {
	for hasMagic(text, 0, "\x00") {
		buffered, _ := text.Peek(text.Buffered())
		count := len(buffered)
		if !isAllNUL(buffered) {
			count -= len(bytes.TrimLeft(buffered, "\x00"))
		}
		_, _ = text.Discard(count)
	}
}

// progressCounter reports the progress of one pass over the files.
type progressCounter struct {
	done, total int64
	report      func(done, total int64)
}

func (s *fileSet) newProgressCounter() *progressCounter {
	m := &progressCounter{report: s.Progress}
	for _, f := range s.files {
		m.total += f.size
	}
	return m
}

func (m *progressCounter) addChunk(chunk []byte) error {
	if m.done += int64(len(chunk)); m.report != nil {
		m.report(m.done, m.total)
	}
	return nil
}
