// Package crashlog reads the hs_err file that HotSpot writes on a fatal error.
//
// The file also contains the command line, the environment, and memory contents. A Crash has none of them.
package crashlog

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Crash is the cause of a fatal error. A field that the file does not show is empty.
type Crash struct {
	File        string        `json:"file"`
	PID         int           `json:"pid,omitempty"`
	JavaVersion string        `json:"java_version,omitempty"`
	Uptime      units.Seconds `json:"at_s,omitempty"`

	Signal string `json:"signal,omitempty"` // or the exception code on Windows
	// IsSignalExternal is set if a process sent the signal, as opposed to a hardware fault.
	IsSignalExternal bool `json:"signal_external,omitempty"`
	// InternalError is the source position of a check that failed in the JVM, and Reason is its message.
	InternalError string     `json:"internal_error,omitempty"`
	Reason        string     `json:"reason,omitempty"`
	Allocation    Allocation `json:"failed_allocation,omitzero"`

	Frame      Frame  `json:"frame,omitzero"`
	JavaMethod string `json:"java_method,omitempty"` // the innermost on the stack
	// Caller is the innermost method outside the JDK.
	Caller       string `json:"caller,omitempty"`
	ThreadName   string `json:"thread,omitempty"`
	CompiledName string `json:"compile_task,omitempty"` // the method that a compiler thread was compiling
}

// Allocation is a request for native memory that the operating system rejected.
type Allocation struct {
	Call    string      `json:"call"` // malloc or mmap, or "native" if the file does not say
	Size    units.Bytes `json:"size_bytes,omitempty"`
	Purpose string      `json:"purpose,omitempty"`
}

// Frame is the code that was running.
type Frame struct {
	Kind    FrameKind `json:"kind"`
	Library string    `json:"library,omitempty"`
	Symbol  string    `json:"symbol,omitempty"`
}

// FrameKind is the origin of a frame's code.
type FrameKind string

// The kinds of frame.
const (
	NativeFrame FrameKind = "native"
	VMFrame     FrameKind = "vm"
	JavaFrame   FrameKind = "java"
	StubFrame   FrameKind = "stub" // code that the JVM generated
)

// HeaderSize is the length of the prefix that HasHeader needs.
const HeaderSize = 4 << 10

// HasHeader reports whether prefix, the start of a file, contains the banner of an hs_err file.
func HasHeader(prefix []byte) bool {
	return bytes.Contains(prefix, []byte("error has been detected by the Java Runtime Environment")) ||
		bytes.Contains(prefix, []byte("There is insufficient memory for the Java Runtime Environment"))
}

const (
	maxInputSize   = 16 << 20 // the fields precede the list of mappings, except the uptime on JDK 8
	maxFieldLength = 200
)

// Parse reads an hs_err file, which may be truncated.
func Parse(input io.Reader) (Crash, error) {
	var crash Crash
	p := newParser()
	lines := bufio.NewScanner(io.LimitReader(input, maxInputSize))
	lines.Buffer(nil, maxInputSize+1)
	for lines.Scan() {
		if line := strings.TrimSpace(lines.Text()); line != "" && line != "#" {
			p.parseLine(&crash, line)
			p.previousLine = line
		}
	}
	return crash, lines.Err()
}

type parser struct {
	pid, signal, internalError, allocation, version, uptime, thread, frame, method *regexp.Regexp

	previousLine string
	isPastThread bool // later sections describe other threads, and contain the environment
}

func newParser() *parser {
	return &parser{
		pid:           regexp.MustCompile(`^#.*, pid=(\d+)`),
		signal:        regexp.MustCompile(`^#\s+((?:SIG|EXCEPTION_)[A-Z_]+) \(0x`),
		internalError: regexp.MustCompile(`^#\s+Internal Error \((?:.*[/\\])?([^)]*)\)`),
		allocation:    regexp.MustCompile(`^# Native memory allocation \((\w+)\) failed to \w+ (\d+) bytes\.?(?: for| Error detail:)? ?(.*?)\.?$`),
		version:       regexp.MustCompile(`^# (?:JRE version:.*\(build |JRE version: |Java VM:.* VM \()(\d[\d._]*\d)`),
		uptime:        regexp.MustCompile(`elapsed time: (\d+(?:[.,]\d+)?) seconds`),
		thread:        regexp.MustCompile(`^Current thread \(\w+\):\s+(\w+)(?: "([^"]*)")?`),
		frame:         regexp.MustCompile(`^([CVv])\s+(?:\[([^\]]+?)(?:\+0x[0-9a-f]+)?\]|0x[0-9a-f]+)?\s*(.*?)(?:\+0x[0-9a-f]+| 0x[0-9a-f]+)?$`),
		method:        regexp.MustCompile(`^[jJ]\s.*?([\pL_$][^\s(]*\.[^\s(.]+)\(`),
	}
}

func (p *parser) parseLine(crash *Crash, line string) {
	if strings.Contains(line, "elapsed time:") && crash.Uptime == 0 {
		seconds, _ := units.ParseDecimal(findGroup(p.uptime, line))
		crash.Uptime = units.Seconds(seconds)
	}
	switch {
	case p.isPastThread:
	case strings.Contains(line, "P R O C E S S"):
		p.isPastThread = true
	case line[0] == '#':
		p.parseHeaderLine(crash, line)
	case strings.HasPrefix(line, "Current thread"):
		if match := p.thread.FindStringSubmatch(line); match != nil {
			crash.ThreadName = truncateField(match[1])
			if match[2] != "" {
				crash.ThreadName = maskThreadName(truncateField(match[2]))
			}
		}
	case strings.HasPrefix(line, "siginfo:"):
		crash.IsSignalExternal = strings.Contains(line, "SI_USER") || strings.Contains(line, "SI_TKILL") && crash.Signal != "SIGABRT"
	case p.previousLine == "Current CompileTask:":
		for field := range strings.FieldsSeq(line) {
			if strings.Contains(field, "::") {
				crash.CompiledName = truncateField(field)
			}
		}
	case crash.Caller == "" && (line[0] == 'j' || line[0] == 'J'):
		method := findGroup(p.method, line)
		if crash.JavaMethod == "" {
			crash.JavaMethod = method
		}
		if !isJDKMethod(method) {
			crash.Caller = method
		}
	}
}

func (p *parser) parseHeaderLine(crash *Crash, line string) {
	text := strings.TrimSpace(line[1:])
	if crash.PID == 0 {
		crash.PID, _ = strconv.Atoi(findGroup(p.pid, line))
	}
	if crash.JavaVersion == "" {
		crash.JavaVersion = findGroup(p.version, line)
	}
	switch allocation := p.allocation.FindStringSubmatch(line); {
	case p.signal.MatchString(line):
		crash.Signal = findGroup(p.signal, line)
	case p.internalError.MatchString(line):
		crash.InternalError = findGroup(p.internalError, line)
	case strings.HasPrefix(text, "There is insufficient memory"):
		crash.Allocation.Call = "native"
	case allocation != nil:
		size, _ := strconv.ParseInt(allocation[2], 10, 64)
		crash.Allocation = Allocation{allocation[1], units.Bytes(size), truncateField(allocation[3])}
	case strings.HasPrefix(text, "Cannot create") && crash.Allocation.Call != "":
		crash.Allocation.Purpose = "a thread"
	case p.internalError.MatchString(p.previousLine) && !strings.HasPrefix(text, "JRE version"):
		crash.Reason = truncateField(strings.TrimPrefix(text, "fatal error: "))
	case strings.HasSuffix(p.previousLine, "Problematic frame:"):
		crash.Frame = p.parseFrame(text)
	}
}

func (p *parser) parseFrame(text string) Frame {
	if method := findGroup(p.method, text); method != "" {
		return Frame{Kind: JavaFrame, Symbol: method}
	}
	match := p.frame.FindStringSubmatch(text)
	if match == nil {
		return Frame{}
	}
	symbol, _, _ := strings.Cut(strings.TrimPrefix(match[3], "~"), "(")
	kind := map[string]FrameKind{"C": NativeFrame, "V": VMFrame, "v": StubFrame}[match[1]]
	return Frame{kind, truncateField(match[2]), truncateField(symbol)}
}

func isJDKMethod(method string) bool {
	root, _, _ := strings.Cut(method, ".")
	return root == "java" || root == "javax" || root == "jdk" || root == "sun"
}

// maskThreadName masks the end of a name that contains a URL or a parameter, as some frameworks put the current request there.
func maskThreadName(name string) string {
	end := strings.IndexAny(name, "=?@")
	if i := strings.Index(name, "://"); i >= 0 && (end < 0 || i < end) {
		end = i + len("://")
	} else if end >= 0 && name[end] == '@' {
		end = strings.LastIndexAny(name[:end], " -") + 1
	}
	if end < 0 {
		return name
	}
	return name[:end] + jvm.Masked
}

// findGroup returns the first group of pattern in line, or "".
func findGroup(pattern *regexp.Regexp, line string) string {
	if match := pattern.FindStringSubmatch(line); match != nil {
		return truncateField(match[1])
	}
	return ""
}

func truncateField(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxFieldLength)], "")
}
