package gclog

// OtherName replaces a cause or VM operation that is malformed or exceeds the limits below.
const OtherName = "other"

const (
	maxNames      = 128
	maxNameLength = 60
)

// internedName is a cause or VM operation name. Interning avoids an allocation for each event.
type internedName struct{ lower, canonical string }

// internName returns the canonical name for text, which is a substring of the current line.
func (s *logState) internName(text []byte) string {
	for i := range s.names {
		if s.names[i].lower == string(text) {
			return s.names[i].canonical
		}
	}
	if len(s.names) == maxNames || len(text) > maxNameLength {
		return OtherName
	}
	canonical := normalizeName(s.line.restoreCase(text))
	s.names = append(s.names, internedName{string(text), canonical})
	return canonical
}
