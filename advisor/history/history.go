// Package history defines the stored record of an application's runs, and decides which options to learn from it.
// It performs no I/O.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Version is the version of the stored format.
const Version = 1

// maxRunCount bounds a history to about 30 KB.
const maxRunCount = 50

// History is the stored state of one application.
type History struct {
	Version     int      `json:"version"`
	Application string   `json:"application"`
	Runs        []Run    `json:"runs"`              // in the order of their starts
	Changes     []Change `json:"changes,omitempty"` // oldest first
}

// Outcome is the way in which a run ended.
type Outcome string

// The outcomes.
const (
	Running   Outcome = "running"
	Exited    Outcome = "exited" // normally, by a signal, or with a status for which jvet knows no cause
	Failed    Outcome = "failed"
	OOMKilled Outcome = "oom_killed"
	Lost      Outcome = "lost" // jvet was killed too, so the record is that of the last update
)

// Run is the record of one run. It contains no application arguments, and no options except learned ones.
type Run struct {
	ID          string         `json:"id"`
	Host        string         `json:"host,omitempty"`
	StartedAt   time.Time      `json:"started_at"`
	Elapsed     units.Seconds  `json:"elapsed_s"`
	Outcome     Outcome        `json:"outcome"`
	ExitCode    *int           `json:"exit_code,omitempty"`
	JDK         flagdb.Release `json:"jdk,omitzero"`
	MemoryLimit units.Bytes    `json:"memory_limit_bytes,omitempty"`
	// Workload is a 16-bit checksum of the application's arguments: enough to tell them apart, too short to recover a secret.
	Workload uint16 `json:"workload"`

	CPU        units.Seconds `json:"cpu_s,omitempty"`
	Startup    units.Seconds `json:"startup_s,omitempty"`
	PeakMemory units.Bytes   `json:"peak_memory_bytes,omitempty"`
	MaxHeap    units.Bytes   `json:"max_heap_bytes,omitempty"`
	PauseRatio units.Ratio   `json:"pause_ratio,omitempty"` // includes allocation stalls
	PauseMax   units.Seconds `json:"pause_max_s,omitempty"`
	HasArchive bool          `json:"used_archive,omitempty"`
	// Warnings lists the rules with a warning or an error, including subsumed ones. Cause is the message of the first.
	Warnings []ruleid.ID `json:"warnings,omitempty"`
	Cause    string      `json:"cause,omitempty"`

	// Context identifies the JDK, limits and options on which learning depends. It and the remaining fields are set only with JVET_APPLY=learn.
	Context string `json:"context,omitempty"`
	// Learned is the applied advice, and StartupOptions the applied compiler settings.
	Learned        jvm.Patch `json:"learned,omitzero"`
	StartupOptions []string  `json:"startup_options,omitempty"`
	// Advice is the learnable part of the run's patch.
	Advice jvm.Patch `json:"advice,omitzero"`
	// CanTuneStartup is set if the user's options do not configure the compiler.
	CanTuneStartup bool `json:"can_tune_startup,omitempty"`
	// CanChangeCollector is set if the JVM selects G1 by default, and no option or goal depends on that.
	CanChangeCollector bool `json:"can_change_collector,omitempty"`
}

// EndedAbnormally reports whether the run failed or was killed.
func (r Run) EndedAbnormally() bool { return r.Outcome != Running && r.Outcome != Exited }

// DescribeOutcome returns a phrase such as "was OOM-killed after 33 s".
func (r Run) DescribeOutcome() string {
	switch {
	case r.Outcome == Running:
		return fmt.Sprintf("has been running for at least %s", r.Elapsed)
	case r.Outcome == OOMKilled:
		return fmt.Sprintf("was OOM-killed after %s", r.Elapsed)
	case r.Outcome == Lost:
		return fmt.Sprintf("was killed together with jvet after at least %s", r.Elapsed)
	case r.ExitCode != nil:
		return fmt.Sprintf("exited with status %d after %s", *r.ExitCode, r.Elapsed)
	default:
		return fmt.Sprintf("%s after %s", r.Outcome, r.Elapsed)
	}
}

// ErrNewerVersion means that a later release of jvet wrote the history, which must therefore not be replaced.
var ErrNewerVersion = errors.New("a newer release of jvet wrote it")

// Decode parses a stored history. On an error it returns an empty one.
func Decode(content []byte) (History, error) {
	var decoded History
	err := json.Unmarshal(content, &decoded)
	switch {
	case decoded.Version > Version:
		return History{}, ErrNewerVersion
	case err != nil:
		return History{}, err
	case decoded.Version < 1:
		return History{}, errors.New("it has no version")
	}
	return decoded, nil
}

// Encode returns the stored form of h.
func (h *History) Encode() ([]byte, error) {
	h.Version = Version
	return json.Marshal(h)
}

// Record adds run, or replaces the record with its ID. A run that has ended also updates the learned options.
func (h *History) Record(run Run) {
	if index := slices.IndexFunc(h.Runs, func(other Run) bool { return other.ID == run.ID }); index >= 0 {
		h.Runs[index] = run
	} else {
		h.Runs = append(h.Runs, run)
		slices.SortStableFunc(h.Runs, func(a, b Run) int { return a.StartedAt.Compare(b.StartedAt) })
	}
	if run.Outcome != Running && run.Context != "" {
		h.learnFrom(run)
	}
	// Short runs of a helper must not displace the record of a running service.
	if len(h.Runs) > maxRunCount {
		index := max(0, slices.IndexFunc(h.Runs, func(other Run) bool { return other.Outcome != Running }))
		h.Runs = slices.Delete(h.Runs, index, index+1)
	}
}

// MarkLostRuns ends each running record whose process no longer exists, according to isAlive.
func (h *History) MarkLostRuns(isAlive func(runID string) bool) {
	for _, run := range slices.Clone(h.Runs) {
		if run.Outcome == Running && !isAlive(run.ID) {
			run.Outcome = Lost
			h.Record(run)
		}
	}
}

// maxRestartGap is twice the longest back-off of Kubernetes. After a longer gap, a start is not a restart.
const maxRestartGap = 10 * time.Minute

// Summary relates a run to the earlier ones.
type Summary struct {
	Application string `json:"application"`
	RunCount    int    `json:"earlier_run_count"`
	Previous    *Run   `json:"previous_run,omitempty"`
	// FailureCount is the number of abnormal ends that directly precede this run.
	FailureCount int `json:"consecutive_failure_count,omitempty"`
	// Learned is the change that JVET_APPLY=learn made to this run's options.
	Learned jvm.Patch `json:"learned,omitzero"`
	// Comparable contains the earlier runs with the same application arguments that ended normally, oldest first.
	Comparable []Run `json:"-"`
}

// Summarize returns the summary for current, from the runs that have ended.
func (h *History) Summarize(current Run) Summary {
	ended := slices.DeleteFunc(slices.Clone(h.Runs), func(run Run) bool { return run.Outcome == Running || run.ID == current.ID })
	summary := Summary{Application: h.Application, RunCount: len(ended), Learned: current.Learned}
	summary.Learned.Add = slices.Concat(current.Learned.Add, current.StartupOptions)
	if len(ended) > 0 {
		summary.Previous = new(ended[len(ended)-1])
	}
	nextStart := current.StartedAt
	for _, run := range slices.Backward(ended) {
		if !run.EndedAbnormally() || units.SecondsOf(nextStart.Sub(run.StartedAt))-run.Elapsed > units.SecondsOf(maxRestartGap) {
			break
		}
		summary.FailureCount, nextStart = summary.FailureCount+1, run.StartedAt
	}
	summary.Comparable = slices.DeleteFunc(ended, func(run Run) bool { return run.EndedAbnormally() || run.Workload != current.Workload })
	return summary
}
