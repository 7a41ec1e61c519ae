package hotspot

import (
	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// Target is the JVM against which options are evaluated.
type Target struct {
	flagdb.Build
	Machine jvm.Machine
	// Host is where the options will run. It is nil for scanned files and saved logs.
	Host Host
	// Installed is the JVM's own list of flags, which overrides the database. It is empty unless the JVM was probed.
	Installed flagdb.FlagList
}

// Diagnostic describes an option that the JVM rejects, warns about or cannot use.
type Diagnostic struct {
	Kind    flagdb.DiagnosticKind
	Verdict flagdb.Verdict // Starts only for an option that the JVM cannot use, and does not warn about
	Option  jvm.Option     // the option to change
	Others  []jvm.Option   // the options that conflict with it
	Detail  string         // a sentence for display; excerpts of Option in it have passed through MaskExcerpt
	// Replacements contains equivalent options that this JDK accepts, if the model knows them: an unlock option and the
	// flag, 75.0 for 75, or an alias's new name.
	Replacements []string
	// UnknownName is the part of the option that no release in the database has: a parameter, a log tag, a module.
	// A vendor's build or a later release may have it.
	UnknownName string
}

// Setting is the final value of a flag.
type Setting struct {
	Value string       // "true", "134217728", "75.0": sizes in the flag's own unit, without suffix; empty if unknown
	SetBy []jvm.Option // the options that set it, in the JVM's order, so the last one takes effect; none for a default
}

// Outcome is the predicted result of starting a JVM with a list of options.
type Outcome struct {
	Verdict     flagdb.Verdict
	Diagnostics []Diagnostic
	Ergonomics  jvm.Ergonomics

	evaluator *evaluator // for Setting
}
