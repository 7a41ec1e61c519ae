package logfiles

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
)

// maxBinaryProbe is how far a file with NUL bytes is searched for its first event.
const maxBinaryProbe = 256 << 10

// fileHeader contains the properties of a file that are known after its first event.
type fileHeader struct {
	isLog      bool
	isDetailed bool // it has the sizes of generations or of metaspace
	startTime  gclog.StartTime
	// firstEvent and firstPause are fingerprints; 0 if none was found.
	firstEvent, firstPause uint64
}

// prober is an io.Writer that parses a file up to its first pause.
type prober struct {
	fileHeader
	log      *stats.Log
	size     int
	isBinary bool
}

var errProbeDone = errors.New("the probe is complete")

func (p *prober) Write(text []byte) (int, error) {
	p.isBinary = p.isBinary || bytes.IndexByte(text, 0) >= 0
	hadPause := p.firstPause != 0 // its details may be in this chunk
	_, _ = p.log.Write(text)
	// The first pause may follow several safepoints, or be absent.
	if p.size += len(text); hadPause || p.size > maxBinaryProbe && (p.isBinary || p.firstEvent != 0) {
		return 0, errProbeDone
	}
	return len(text), nil
}

func (p *prober) recordEvent(event gclog.Identity) {
	if p.firstEvent == 0 {
		p.firstEvent, p.startTime = event.Fingerprint, p.log.StartTime()
	}
	if p.firstPause == 0 && event.IsPause {
		p.firstPause = event.Fingerprint
	}
}

// probeFile sets f.header. A text file that is not a GC log is read to its end.
func (s *fileSet) probeFile(f *file, progress *progressCounter) error {
	p := prober{log: stats.NewLog()}
	p.log.SetHooks(gclog.Hooks{OnEvent: p.recordEvent})
	_, err := s.copyText(&p, f, probeBufferSize, progress)
	if p.isLog = p.log.EndFile(); p.firstEvent == 0 {
		p.startTime = p.log.StartTime()
	}
	if p.isLog {
		summary := p.log.Summary()
		p.isDetailed = summary.Young.Peak > 0 || summary.Metaspace.Peak > 0
	}
	if f.header = p.fileHeader; errors.Is(err, errProbeDone) {
		return nil
	}
	return s.handleError(f, err)
}

// selectLogs probes the files, and removes those that are neither GC logs nor named as arguments.
func (s *fileSet) selectLogs() error {
	progress := s.newProgressCounter()
	for _, f := range s.files {
		done := progress.done
		if err := s.probeFile(f, progress); err != nil {
			return err
		}
		progress.done = done + f.size
	}
	s.files = slices.DeleteFunc(s.files, func(f *file) bool { return !f.header.isLog && !f.isNamed })
	return nil
}

// sortFiles sorts the files in the order in which they were written. File names are not used, because the JVM's
// rotation indexes wrap around and logrotate's increase with age.
func (s *fileSet) sortFiles() {
	hasDates, hasTimestamps := true, true
	launches := map[uint64]bool{} // keyed by first pause, so that a copy is not counted as another launch
	for i, f := range s.files {
		if f.header.startTime.HasTimestamps {
			hasDates = hasDates && f.header.startTime.Date > 0
		} else if f.header.startTime.HasEvents {
			hasDates, hasTimestamps = false, false
		}
		if f.header.startTime.HasLaunch {
			launches[cmp.Or(f.header.firstPause, f.header.firstEvent, uint64(i))] = true
		}
	}
	slices.SortStableFunc(s.files, func(a, b *file) int {
		first, second := a.header.startTime, b.header.startTime
		// Of two copies of an event, that of the earlier file is counted.
		tieBreak := cmp.Or(cmp.Compare(a.header.detailRank(), b.header.detailRank()),
			a.modified.Compare(b.modified), cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
		switch {
		case hasDates:
			return cmp.Or(cmp.Compare(first.Date, second.Date), tieBreak)
		case hasTimestamps && len(launches) <= 1:
			return cmp.Or(cmp.Compare(first.Start, second.Start), tieBreak)
		}
		return cmp.Or(a.modified.Compare(b.modified), cmp.Compare(first.Start, second.Start), tieBreak)
	})
}

// detailRank is lower for the more detailed log.
func (h fileHeader) detailRank() int {
	if h.isDetailed {
		return 0
	}
	return 1
}
