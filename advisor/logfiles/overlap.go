package logfiles

import (
	"math"
	"slices"
	"sort"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// This file finds the events that several files share: a rotation and its compressed copy, a log and an
// earlier snapshot of it, a concatenation and its parts, or one JVM's log file and its standard output.

const (
	// minInteriorMatch is how many consecutive events must match unless the match extends to a file's
	// boundary at both ends. Two runs of one program can agree on a few short pauses by chance.
	minInteriorMatch = 16
	// maxCandidates bounds the search among events with one fingerprint.
	maxCandidates = 8
	// maxDateSkew allows for a date that a log collector added.
	maxDateSkew = units.Minute
)

// overlapDetector reports, in constant memory per file, whether one file's first event occurs in another.
// That is so for any two overlapping parts of one log.
type overlapDetector struct {
	firstEvents map[uint64][]*file
	current     *file
	isFound     bool
}

func newOverlapDetector(files []*file) *overlapDetector {
	d := &overlapDetector{firstEvents: map[uint64][]*file{}}
	for _, f := range files {
		for _, fingerprint := range slices.Compact([]uint64{f.header.firstEvent, f.header.firstPause}) {
			d.firstEvents[fingerprint] = append(d.firstEvents[fingerprint], f)
		}
	}
	return d
}

func (d *overlapDetector) checkEvent(event gclog.Identity) {
	d.isFound = d.isFound || slices.ContainsFunc(d.firstEvents[event.Fingerprint], func(f *file) bool { return f != d.current })
}

// lineRange is the lines after start, up to and including end.
type lineRange struct{ start, end int }

func (f *file) skipLines(start, end int) {
	if last := len(f.skippedLines) - 1; last >= 0 && f.skippedLines[last].end == start {
		f.skippedLines[last].end = end
	} else {
		f.skippedLines = append(f.skippedLines, lineRange{start, end})
	}
}

func (f *file) isLineSkipped(line int) bool {
	i := sort.Search(len(f.skippedLines), func(i int) bool { return f.skippedLines[i].end >= line })
	return i < len(f.skippedLines) && f.skippedLines[i].start < line
}

// event is one occurrence of an event in a file.
type event struct {
	fingerprint uint64
	date        units.Seconds
	line        int
	// original is the occurrence that is counted, and next a later one with this fingerprint in the index.
	original, next *event
	file           *eventList
	index          int
}

func (e *event) matches(other *event) bool {
	return e.fingerprint == other.fingerprint && (e.date == 0 || other.date == 0 || max(e.date-other.date, other.date-e.date) <= maxDateSkew)
}

// getPredecessor returns the counted occurrence of the event before e in its file, or nil.
func (e *event) getPredecessor() *event {
	if e.index == 0 {
		return nil
	}
	return e.file.events[e.index-1].original
}

// eventList is the pauses of a file or, if it has none, its other events.
type eventList struct {
	*file
	events    []event
	lineCount int
}

// listEvents parses f by itself.
func (s *fileSet) listEvents(f *file, progress *progressCounter) (*eventList, error) {
	list, hasPauses := &eventList{file: f}, false
	log := stats.NewLog()
	log.SetHooks(gclog.Hooks{
		SkipLine: func(line int) bool { list.lineCount = line; return false },
		OnEvent: func(id gclog.Identity) {
			if id.IsPause && !hasPauses {
				list.events, hasPauses = list.events[:0], true
			}
			if id.IsPause == hasPauses {
				list.events = append(list.events, event{fingerprint: id.Fingerprint, date: id.Date, line: id.Line, file: list, index: len(list.events)})
			}
		},
	})
	_, err := s.copyText(log, f, f.selectBufferSize(), progress)
	log.EndFile()
	return list, s.handleError(f, err)
}

// eventIndex contains the counted events by fingerprint.
type eventIndex map[uint64]*event

func (index eventIndex) addEvent(e *event) {
	last, count := index[e.fingerprint], 1
	if last == nil {
		index[e.fingerprint] = e
		return
	}
	for ; last.next != nil; last = last.next {
		count++
	}
	if count < maxCandidates {
		last.next = e
	}
}

// findMatch returns the longest sequence of indexed events that rest starts with, or nil.
func (index eventIndex) findMatch(rest []event) (longest []event) {
	for candidate := index[rest[0].fingerprint]; candidate != nil; candidate = candidate.next {
		earlier, length := candidate.file.events[candidate.index:], 0
		for length < min(len(rest), len(earlier)) && rest[length].matches(&earlier[length]) {
			length++
		}
		// A short match must reach the end of a file, and start with a file or continue the previous match.
		previous, previousOfCandidate := rest[0].getPredecessor(), candidate.getPredecessor()
		isAtBoundaries := length == min(len(rest), len(earlier)) && (previous == nil || previousOfCandidate == nil || previous == previousOfCandidate)
		if length > len(longest) && (isAtBoundaries || length >= minInteriorMatch) {
			longest = earlier[:length]
		}
	}
	return longest
}

// skipDuplicates sets each file's skippedLines so that every event is parsed once, from the first file that has it.
// The lines between two events belong to the later one, so two files are joined exactly at an event that both contain.
func (s *fileSet) skipDuplicates() (duplicates []stats.Duplicate, err error) {
	index, progress := eventIndex{}, s.newProgressCounter()
	var lists []*eventList
	for _, f := range s.files {
		list, err := s.listEvents(f, progress)
		if err != nil {
			return nil, err
		}
		if duplicate := list.skipIndexedEvents(index); duplicate.Events > 0 {
			duplicates = append(duplicates, duplicate)
		}
		if len(list.events) > 0 {
			lists = append(lists, list)
		}
	}
	skipDuplicateTails(lists)
	return duplicates, nil
}

// skipIndexedEvents skips the events that index contains, and then adds the others to it.
func (l *eventList) skipIndexedEvents(index eventIndex) stats.Duplicate {
	duplicate := stats.Duplicate{File: l.name}
	for i, previousLine := 0, 0; i < len(l.events); previousLine = l.events[i-1].line {
		match := index.findMatch(l.events[i:])
		if len(match) == 0 {
			l.events[i].original = &l.events[i]
			i++
			continue
		}
		if duplicate.Events == 0 {
			duplicate.Original = match[0].file.name
		}
		for n := range match {
			l.events[i+n].original = match[n].original
		}
		i, duplicate.Events = i+len(match), duplicate.Events+len(match)
		l.skipLines(previousLine, l.events[i-1].line)
	}
	for i := range l.events {
		if e := &l.events[i]; e.original == e {
			index.addEvent(e)
		}
	}
	return duplicate
}

// skipDuplicateTails skips the lines after a file's last event if another file continues further from that event.
func skipDuplicateTails(lists []*eventList) {
	type continuation struct {
		list      *eventList
		lineCount int // math.MaxInt if another event follows
	}
	longest := map[*event]continuation{} // by the last event of a file
	for _, l := range lists {
		last := l.events[len(l.events)-1]
		if best, exists := longest[last.original]; !exists || l.lineCount-last.line > best.lineCount {
			longest[last.original] = continuation{l, l.lineCount - last.line}
		}
	}
	for _, l := range lists {
		for _, e := range l.events[:len(l.events)-1] {
			if _, exists := longest[e.original]; exists {
				longest[e.original] = continuation{nil, math.MaxInt}
			}
		}
	}
	for _, l := range lists {
		if last := l.events[len(l.events)-1]; longest[last.original].list != l {
			l.skipLines(last.line, math.MaxInt)
		}
	}
}
