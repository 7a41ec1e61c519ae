package flagdb

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// FlagNames returns the sorted names of the flags of all releases.
func FlagNames() []string { return slices.Collect(FlagTable.Keys("")) }

var flagDictionary = sync.OnceValue(func() dictionary { return newDictionary(FlagNames()) })

// IsKnownFlag reports whether any release has a flag of exactly this name.
func IsKnownFlag(name string) bool {
	first, _ := FlagTable.FindReleaseRange(name)
	return first.Known() && name != BuildsKey
}

// FindFlagName returns the flag that has this name in any letter case, and "" if there is none.
func FindFlagName(name string) string {
	if IsKnownFlag(name) {
		return name
	}
	return flagDictionary().byLower[strings.ToLower(name)]
}

// SuggestFlags returns up to three flag names that name may be a typo of, the most likely first.
func SuggestFlags(name string) []string { return flagDictionary().findNearest(name) }

// SuggestWords returns up to three of words that typo may be a misspelling of, the most likely first: those within a
// small case-insensitive edit distance, then those that contain typo.
func SuggestWords(typo string, words []string) []string {
	return newDictionary(words).findNearest(typo)
}

type dictionary struct {
	entries []entry
	byLower map[string]string
}

type entry struct {
	word, lower string
	letterMask  uint64
}

func newDictionary(words []string) dictionary {
	d := dictionary{make([]entry, len(words)), make(map[string]string, len(words))}
	for i, word := range slices.Backward(words) {
		lower := strings.ToLower(word)
		d.entries[i], d.byLower[lower] = entry{word, lower, computeLetterMask(lower)}, word
	}
	return d
}

// computeLetterMask sets one bit for each letter of word, and a second bit if the letter is repeated. An edit sets at
// most one bit and clears at most one, so the masks exclude most words without computing a distance.
func computeLetterMask(word string) (letterMask uint64) {
	for i := range len(word) {
		bit := uint64(1) << (word[i] % 32)
		letterMask |= bit | (letterMask&bit)<<32
	}
	return letterMask
}

func (d dictionary) findNearest(typo string) []string {
	typo = strings.ToLower(typo)
	if word, known := d.byLower[typo]; known {
		return []string{word}
	}
	limit, letterMask := min(len(typo)/4+1, 4), computeLetterMask(typo)
	distances := map[string]int{}
	var candidates []string
	for _, e := range d.entries {
		missingCount, distance := bits.OnesCount64(letterMask&^e.letterMask), limit+1
		if missingCount <= limit && bits.OnesCount64(e.letterMask&^letterMask) <= limit {
			distance = EditDistance(typo, e.lower, limit)
		}
		if distance > limit && missingCount == 0 && len(typo) > 3 && strings.Contains(e.lower, typo) {
			distance = limit + len(e.word)
		} else if distance > limit {
			continue
		}
		distances[e.word], candidates = distance, append(candidates, e.word)
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return candidates[:min(len(candidates), 3)]
}

// EditDistance returns the Levenshtein distance between a and b, or a value above limit if it exceeds limit.
func EditDistance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return limit + 1
	}
	row := make([]int, 0, 80)
	for j := range len(b) + 1 {
		row = append(row, j)
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
		if slices.Min(row) > limit {
			return limit + 1
		}
	}
	return row[len(b)]
}
