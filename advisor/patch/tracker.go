package patch

import (
	"slices"

	"jvet/flagdb/jvm"
)

// Replacement is an edit of one option in place. NewOptions is empty if Option is deleted.
type Replacement struct {
	Option     jvm.Option
	NewOptions []string
}

// Tracker records which options replace each user-supplied option over successive repairs.
type Tracker struct {
	options      []jvm.Option
	origins      map[string]jvm.Origin // by the text of each user-supplied option
	replacements map[string][]string   // by the text of each user-supplied option that has changed
	originals    map[string]string     // the user-supplied option that each added option replaces
}

// NewTracker returns a tracker for the user-supplied options.
func NewTracker(options []jvm.Option) *Tracker {
	t := &Tracker{options: options, origins: map[string]jvm.Origin{}, replacements: map[string][]string{}, originals: map[string]string{}}
	for _, option := range options {
		t.origins[option.Text] = option.Origin
	}
	return t
}

// FindOriginal returns the user-supplied option that text replaced, or that of text itself if no repair added it.
func (t *Tracker) FindOriginal(text string) jvm.Option {
	if original, isAdded := t.originals[text]; isAdded {
		text = original
	}
	return jvm.Option{Text: text, Origin: t.origins[text]}
}

// Apply records fix, whose added options take the position of the option anchor.
func (t *Tracker) Apply(anchor string, fix jvm.Patch) {
	original := t.FindOriginal(anchor).Text
	index := max(0, slices.Index(t.replacements[original], anchor))
	for _, text := range fix.Remove {
		if _, isUserSupplied := t.origins[text]; isUserSupplied && t.replacements[text] == nil {
			t.replacements[text] = []string{}
		}
		if _, isAdded := t.originals[text]; isAdded {
			for key, added := range t.replacements {
				t.replacements[key] = slices.DeleteFunc(added, func(option string) bool { return option == text })
			}
			delete(t.originals, text)
		}
	}
	if len(fix.Add) > 0 {
		t.replacements[original] = slices.Insert(t.replacements[original], min(index, len(t.replacements[original])), fix.Add...)
	}
	for _, text := range fix.Add {
		t.originals[text] = original
	}
}

// Replacements returns the recorded edits in command-line order. An option is added to each file only once, at its first position.
func (t *Tracker) Replacements() []Replacement {
	type additionKey struct{ file, option string }
	var all []Replacement
	isAdded := map[additionKey]bool{}
	for _, option := range t.options {
		newOptions, isChanged := t.replacements[option.Text]
		if !isChanged {
			continue
		}
		replacement := Replacement{Option: option}
		for _, text := range newOptions {
			if key := (additionKey{option.Origin.File, text}); !isAdded[key] {
				replacement.NewOptions, isAdded[key] = append(replacement.NewOptions, text), true
			}
		}
		all = append(all, replacement)
	}
	return all
}

// Patch returns the recorded edits as one patch.
func (t *Tracker) Patch() jvm.Patch {
	var parts []jvm.Patch
	for _, r := range t.Replacements() {
		parts = append(parts, jvm.Patch{Remove: []string{r.Option.Text}, Add: r.NewOptions})
	}
	return Join(parts...)
}
