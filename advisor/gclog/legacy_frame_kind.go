package gclog

import "bytes"

// frameKind is the type of a bracket in a legacy log.
type frameKind int8

const (
	unknownFrame frameKind = iota // discarded at the end of its line
	phaseFrame                    // a phase of a pause; its sizes and duration are ignored
	pauseFrame
	fullGCFrame // openPause converts it to pauseFrame
	nestedPauseFrame
	defNewFrame
	parNewFrame
	scavengeFrame
	tenuredFrame
	cmsFrame
	parallelOldFrame
	permGenFrame
	metaspaceFrame
	occupancyFrame
	initialMarkFrame
	remarkFrame
	cmsConcurrentFrame
	g1ConcurrentFrame
	g1SizesFrame
	g1WorkersFrame
	g1EarlySizesFrame
	shenandoahFrame
	cpuTimesFrame
)

// readFrameKind reads the name after an opening bracket. The first word must identify the kind, because a pasted log
// may be wrapped after it.
func readFrameKind(c *cursor) frameKind {
	switch c.peek() {
	case 'g':
		return readGCFrameKind(c)
	case 'f':
		if c.skipPhrase("full gc") || string(c.rest()) == "full" {
			return fullGCFrame
		}
	case 't':
		if c.skipText("times") {
			return cpuTimesFrame
		} else if c.skipText("tenured") {
			return tenuredFrame
		}
	case 'p':
		return readParallelFrameKind(c)
	case 'c':
		return readCMSFrameKind(c)
	case 'd':
		if c.skipText("defnew") {
			return defNewFrame
		}
	case 'a':
		if c.skipText("asparnew") {
			return parNewFrame
		} else if c.skipText("as") {
			return readCMSFrameKind(c)
		}
	case 'm':
		if c.skipText("metaspace") {
			return metaspaceFrame
		}
	case 'e':
		if c.skipText("eden:") {
			return g1SizesFrame
		}
	case 'i':
		if c.skipText("inc gc") { // the train collector of JDK 5 and before
			return pauseFrame
		}
	case 'y':
		if c.skipText("yg") {
			return occupancyFrame
		}
	case '1':
		return readCMSPhaseFrameKind(c)
	case ' ':
		sizes := *c
		if _, ok := sizes.readChange(); ok {
			return g1EarlySizesFrame
		}
	}
	return classifyUnlistedFrame(c)
}

// classifyUnlistedFrame treats any bracket that starts with a word as a phase, because there are too many phases to
// list. The "[C" and "[Ljava.lang.String;" of a class histogram are excluded.
func classifyUnlistedFrame(c *cursor) frameKind {
	word, _, _ := bytes.Cut(c.rest(), []byte(" "))
	if len(word) < 2 || !isLetter(word[0]) || !isLetter(word[1]) && !isDigit(word[1]) || word[0] == 'l' && bytes.IndexByte(word, ';') >= 0 {
		return unknownFrame
	}
	return phaseFrame
}

func readGCFrameKind(c *cursor) frameKind {
	if !c.skipText("gc") {
		return classifyUnlistedFrame(c)
	} else if hasPrefix(c.rest(), " (") { // the most frequent form
		return pauseFrame
	}
	next := *c
	next.skipSpaces()
	switch {
	case next.skipText("concurrent-"):
		*c = next
		return g1ConcurrentFrame
	case next.skipText("ref-proc"), next.skipText("worker"):
		return phaseFrame
	case next.skipText(", ") && isDigit(next.peek()): // without PrintGCDetails, a DefNew promotion failure has no sizes
		return pauseFrame
	case next.peek() == ',': // the tags of a unified log
		return unknownFrame
	case isDigit(next.peek()), next.peek() == '(', next.skipText("pause"), next.skipText("remark"), next.skipText("cleanup"):
		return pauseFrame
	}
	// Many Print flags and other threads write directly after the name. A bracket that closes without sizes is not a
	// pause.
	if next.skipToBracket(); next.peek() == ']' && !containsText(next.text[c.offset:next.offset], "k(") {
		return phaseFrame
	}
	return pauseFrame
}

func readParallelFrameKind(c *cursor) frameKind {
	switch {
	case c.skipText("parnew"):
		return parNewFrame
	case c.skipText("psyounggen"):
		return scavengeFrame
	case c.skipText("paroldgen"), c.skipText("psoldgen"):
		return parallelOldFrame
	case c.skipText("pspermgen"), c.skipText("perm"):
		return permGenFrame
	case c.skipText("parallel time:"):
		return g1WorkersFrame
	case hasPrefix(c.rest(), "pause"):
		return shenandoahFrame
	}
	return classifyUnlistedFrame(c)
}

func readCMSFrameKind(c *cursor) frameKind {
	switch {
	case c.skipText("cms-concurrent-"):
		return cmsConcurrentFrame
	case c.skipText("cms"):
		if c.skipPhrase("perm") {
			return permGenFrame
		} else if c.peek() == '-' {
			return phaseFrame
		}
		return cmsFrame
	case hasPrefix(c.rest(), "concurrent"):
		return shenandoahFrame
	}
	return classifyUnlistedFrame(c)
}

// readCMSPhaseFrameKind reads a name such as "1 CMS-remark", where 1 is the level of the old generation.
func readCMSPhaseFrameKind(c *cursor) frameKind {
	switch {
	case c.skipPhrase("1 cms-initial-mark"), c.skipPhrase("1 ascms-initial-mark"):
		return initialMarkFrame
	case c.skipPhrase("1 cms-remark"), c.skipPhrase("1 ascms-remark"):
		return remarkFrame
	case len(c.rest()) == 1, hasPrefix(c.rest(), "1 cms"): // wrapped
		return phaseFrame
	}
	return unknownFrame
}
