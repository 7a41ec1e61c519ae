package monitor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/launcher/debuglog"
)

// Show selects which reports are printed on stderr.
type Show string

// The values of JVET_SHOW.
const (
	ShowAlways   Show = "always"
	ShowFindings Show = "findings" // only a run with a warning or an error is reported
	ShowNever    Show = "never"
)

// Console prints jvet's messages on the application's stderr. Only Flush and Reject block.
type Console struct {
	out    io.Writer
	show   Show
	format report.Format

	mutex           sync.Mutex
	lastWriteDone   chan struct{} // closed when every queued write has finished; nil before the first
	printedMessages map[string]bool
}

// NewConsole returns a console that writes to out. format is report.Text or report.JSONLine.
func NewConsole(out io.Writer, show Show, format report.Format) *Console {
	return &Console{out: out, show: show, format: format, printedMessages: map[string]bool{}}
}

// Info reports an action of jvet. A repeated message is printed once.
func (c *Console) Info(message string) { c.printMessage(advisor.Info, message) }

// Warn reports an operation that failed. A repeated message is printed once.
func (c *Console) Warn(message string) { c.printMessage(advisor.Warning, message) }

// Reject prints why java was not started, regardless of JVET_SHOW.
func (c *Console) Reject(findings []report.Finding, message string) {
	c.show = ShowAlways
	c.PrintFindings(findings)
	c.printMessage(advisor.Error, message)
	c.Flush()
}

// maxMessageCount bounds the memory and output of a failure that recurs with varying text.
const maxMessageCount = 100

func (c *Console) printMessage(severity advisor.Severity, message string) {
	c.mutex.Lock()
	isRepeated := c.printedMessages[message] || len(c.printedMessages) > maxMessageCount
	if !isRepeated {
		c.printedMessages[message] = true
	}
	c.mutex.Unlock()
	if isRepeated {
		return
	}
	c.enqueueWrite(func(out io.Writer) error {
		if c.format == report.JSONLine {
			return json.NewEncoder(out).Encode(struct {
				Schema   int              `json:"schema"`
				Severity advisor.Severity `json:"severity"`
				Message  string           `json:"message"`
			}{report.Schema, severity, message})
		}
		_, err := fmt.Fprintln(out, "jvet:", report.EscapeControls(message))
		return err
	})
}

// PrintFindings prints findings without a summary of the run.
func (c *Console) PrintFindings(findings []report.Finding) {
	if len(findings) > 0 {
		c.enqueueWrite(func(out io.Writer) error { return report.WriteFindings(out, c.format, findings) })
	}
}

// PrintReport prints the report of a run that has ended.
func (c *Console) PrintReport(final report.Report) {
	if c.show == ShowAlways || final.MaxSeverity() > advisor.Info {
		c.enqueueWrite(func(out io.Writer) error { return final.Write(out, c.format) })
	}
}

// pendingText is output that has not been written yet. Its Fd lets a report.Printer detect a terminal.
type pendingText struct {
	bytes.Buffer
	file *os.File // nil, whose Fd is invalid, if the output is not a file
}

func (t *pendingText) Fd() uintptr { return t.file.Fd() }

// enqueueWrite writes the output of render in the background, after all earlier writes.
// The caller renders it, because growing the stack of a new goroutine would delay the exit.
func (c *Console) enqueueWrite(render func(io.Writer) error) {
	if c.show == ShowNever {
		return
	}
	defer func() {
		if value := recover(); value != nil {
			debuglog.RecordPanic("console", value)
		}
	}()
	file, _ := c.out.(*os.File)
	text := &pendingText{file: file}
	_ = render(text)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	previousDone, done := c.lastWriteDone, make(chan struct{})
	c.lastWriteDone = done
	go func() {
		defer close(done)
		if previousDone != nil {
			<-previousDone
		}
		_, _ = c.out.Write(text.Bytes())
	}()
}

// Flush waits for the queued writes, for at most flushTimeout.
func (c *Console) Flush() {
	const flushTimeout = time.Second // stderr may be a pipe that is not being read
	c.mutex.Lock()
	lastWriteDone := c.lastWriteDone
	c.mutex.Unlock()
	if lastWriteDone != nil {
		select {
		case <-lastWriteDone:
		case <-time.After(flushTimeout):
		}
	}
}

// RunWithRecover runs step, and reports whether it completed. After a panic it prints a warning that ends with consequence.
func (c *Console) RunWithRecover(name, consequence string, step func()) (isComplete bool) {
	defer func() {
		if value := recover(); value != nil {
			debuglog.RecordPanic(name, value)
			c.Warn(fmt.Sprintf("internal error: panic in step %q: %s; %s; set JVET_DEBUG for the stack", name, debuglog.DescribePanic(value), consequence))
		}
	}()
	step()
	return true
}
