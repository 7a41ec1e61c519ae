package advisor

// Requirement is a set of conditions on an Input. Combine conditions with |.
type Requirement uint16

// The conditions.
const (
	// GCLog holds if Input.GC is set.
	GCLog Requirement = 1 << iota
	// Process holds if Input.Run is set.
	Process
	// RuntimeData holds if there is a GC log or a monitored process.
	RuntimeData
	// Preflight holds if there is neither.
	Preflight
	// LaunchOptions holds unless the options come from a saved GC log, which omits their origins,
	// may omit options, and lists the JVM's ergonomic choices as options.
	LaunchOptions
	// CompleteCommandLine holds unless the command line has parts that jvet could not resolve.
	CompleteCommandLine
	// Upgrade holds if both the previous and the target release are known.
	Upgrade
	// Code holds if Input.Code is set.
	Code
	// EarlierRuns holds if the history contains a run that has ended.
	EarlierRuns
)

// Has reports whether every condition in required holds.
func (in *Input) Has(required Requirement) bool {
	hasLog, hasProcess := in.GC != nil, in.Run != nil
	isMet := func(condition Requirement, holds bool) bool { return holds || required&condition == 0 }
	return isMet(GCLog, hasLog) && isMet(Process, hasProcess) &&
		isMet(RuntimeData, hasLog || hasProcess) && isMet(Preflight, !hasLog && !hasProcess) &&
		isMet(LaunchOptions, hasProcess || !hasLog) && isMet(CompleteCommandLine, !in.CommandLine.IsIncomplete) &&
		isMet(Code, in.Code != nil) && isMet(Upgrade, in.PreviousRelease.Known() && in.Target.Release.Known()) &&
		isMet(EarlierRuns, in.History != nil && in.History.Previous != nil)
}
