package scan

import (
	"strconv"
	"strings"
	"sync"

	"jvet/advisor"
	"jvet/advisor/patch"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// anyFile is the file name in the synthetic origins that the rules receive, whose line is the option's
// 1-based index in the group. One cached analysis then serves every occurrence of an option list.
const anyFile = "\x00"

// analysis is the result of the rules for one option list on one JVM.
type analysis struct {
	facts        *advisor.Facts
	runRules     func() []advisor.Finding
	replacements func() []patch.Replacement
}

type cacheKey struct {
	build      flagdb.Build
	machine    jvm.Machine
	words      string
	isComplete bool
}

// maxCacheEntries limits the memory of the analysis cache. It affects only speed.
const maxCacheEntries = 256

func (s *scanner) analyzeOptions(target hotspot.Target, words []jvm.Option, isComplete bool) *analysis {
	var encoded strings.Builder
	for _, word := range words {
		for _, part := range []string{word.Text, string(word.Origin.Source), strconv.Itoa(word.Origin.Line)} {
			encoded.WriteString(part)
			encoded.WriteByte(0)
		}
	}
	key := cacheKey{target.Build, target.Machine, encoded.String(), isComplete}
	s.mutex.Lock()
	v := s.cache[key]
	s.mutex.Unlock()
	if v != nil {
		return v
	}

	line := cmdline.ParseTokens(target.Release, words)
	line.IsIncomplete = line.IsIncomplete || !isComplete
	facts := advisor.NewFacts(advisor.Input{Target: target, CommandLine: line, PreviousRelease: s.From})
	v = &analysis{
		facts:        facts,
		runRules:     sync.OnceValue(func() []advisor.Finding { return advisor.Advise(facts, s.Rules).Findings }),
		replacements: sync.OnceValue(func() []patch.Replacement { return advisor.Repair(facts, s.Rules).Replacements }),
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.cache) >= maxCacheEntries {
		clear(s.cache)
	}
	s.cache[key] = v
	return v
}
