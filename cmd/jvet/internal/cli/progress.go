package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"jvet/flagdb/units"
)

const (
	progressDelay    = 500 * time.Millisecond // a short read shows nothing
	progressInterval = 100 * time.Millisecond
	progressBarWidth = 20
	eraseLine        = "\r\x1b[K"
)

// statusLine keeps one line up to date on a terminal.
type statusLine struct {
	out        io.Writer
	isTerminal bool
	nextUpdate time.Time
	isShown    bool
}

func newStatusLine(c *cli.Context) *statusLine {
	canRedraw := isTerminal(c.App.ErrWriter) && !slices.Contains(getEnv(c), "TERM=dumb")
	return &statusLine{out: c.App.ErrWriter, isTerminal: canRedraw, nextUpdate: time.Now().Add(progressDelay)}
}

// showStep prints the current step of a long operation. Without a terminal, each step gets its own line.
func (s *statusLine) showStep(text string) {
	if !s.isTerminal {
		_, _ = fmt.Fprintln(s.out, "jvet:", text)
		return
	}
	s.isShown = true
	_, _ = fmt.Fprint(s.out, eraseLine, "jvet: ", text)
}

// showProgress prints the number of bytes read, on a terminal only.
func (s *statusLine) showProgress(done, total int64) {
	if !s.isTerminal || time.Now().Before(s.nextUpdate) {
		return
	}
	s.nextUpdate = time.Now().Add(progressInterval)
	text := fmt.Sprintf("read %s", units.Bytes(done))
	if done <= total {
		bar := strings.Repeat("=", int(progressBarWidth*done/max(1, total)))
		text = fmt.Sprintf("[%-*s] %s of %s (%d%%)", progressBarWidth, bar, text, units.Bytes(total), 100*done/max(1, total))
	}
	s.showStep(text)
}

func (s *statusLine) clear() {
	if s.isShown {
		s.isShown = false
		_, _ = fmt.Fprint(s.out, eraseLine)
	}
}
