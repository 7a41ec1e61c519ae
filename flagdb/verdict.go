package flagdb

// Verdict is the JVM's response to its options.
type Verdict string

// The verdicts.
const (
	Starts  Verdict = "ok"
	Warns   Verdict = "warn"
	Fails   Verdict = "fail"
	Unknown Verdict = "unknown"
)

// DiagnosticKind classifies an error or a warning of the JVM.
type DiagnosticKind string

// The diagnostic kinds.
const (
	Unrecognized       DiagnosticKind = "unrecognized"  // no release has an option of this name
	Removed            DiagnosticKind = "removed"       // earlier releases accepted it
	TooNew             DiagnosticKind = "too-new"       // later releases accept it
	NotInBuild         DiagnosticKind = "not-in-build"  // other builds of this release accept it
	Obsolete           DiagnosticKind = "obsolete"      // ignored, with a warning
	Deprecated         DiagnosticKind = "deprecated"    // has an effect, with a warning
	Locked             DiagnosticKind = "locked"        // requires a preceding unlock option
	BadSyntax          DiagnosticKind = "bad-syntax"    // +/- on a flag with a value, or a value on a boolean flag
	BadValue           DiagnosticKind = "bad-value"     // not of the flag's type, or out of its range
	Constraint         DiagnosticKind = "constraint"    // conflicts with another flag or the machine
	MultipleCollectors DiagnosticKind = "two-collector" // more than one collector is selected
	BadLogging         DiagnosticKind = "bad-logging"   // -Xlog
	BadModule          DiagnosticKind = "bad-module"    // a module or package that this release does not have
	Incubating         DiagnosticKind = "incubating"    // an incubator module, which always causes a warning
	BadProperty        DiagnosticKind = "bad-property"  // a system property that stops the JVM or makes it warn
	BadPath            DiagnosticKind = "bad-path"      // a file or directory that must exist
	KindUnknown        DiagnosticKind = "unjudged"      // the database does not know
)
