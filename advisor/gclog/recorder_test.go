package gclog

import (
	"strings"

	"jvet/flagdb/units"
)

// recorder is a Handler that stores every event.
type recorder struct {
	Pauses        []Pause
	Cycles        []Cycle
	Stalls        []units.Seconds
	Safepoints    []Safepoint
	Tenuring      [][3]int
	AuxEvents     []AuxEvent
	UnparsedLines []int
	RestartCount  int
}

func (r *recorder) Restart()                   { r.RestartCount++ }
func (r *recorder) Pause(p *Pause)             { r.Pauses = append(r.Pauses, *p) }
func (r *recorder) Cycle(c *Cycle)             { r.Cycles = append(r.Cycles, *c) }
func (r *recorder) Stall(d units.Seconds)      { r.Stalls = append(r.Stalls, d) }
func (r *recorder) Safepoint(s Safepoint)      { r.Safepoints = append(r.Safepoints, s) }
func (r *recorder) AuxEvent(n AuxEvent)        { r.AuxEvents = append(r.AuxEvents, n) }
func (r *recorder) UnparsedLine(line int)      { r.UnparsedLines = append(r.UnparsedLines, line) }
func (r *recorder) Age(age int, s units.Bytes) { r.Tenuring = append(r.Tenuring, [3]int{int(s), age}) }

func (r *recorder) Threshold(desired units.Bytes, threshold, maximum int) {
	r.Tenuring = append(r.Tenuring, [3]int{int(desired), threshold, maximum})
}

// parseChunks parses the concatenation of chunks as one log.
func parseChunks(chunks ...string) (*recorder, *Parser) {
	r := &recorder{}
	p := NewParser(r)
	for _, chunk := range chunks {
		_, _ = p.Write([]byte(chunk))
	}
	_ = p.Close()
	return r, p
}

func joinLines(texts ...string) string { return strings.Join(texts, "\n") + "\n" }
