// Package scan checks the JVM options in files and directories with the rules for a command line, and
// repairs them in place. No file is executed, and the host's limits, paths and environment variables
// do not affect the result.
//
// Package syntax parses a file into an extract.Document, this package evaluates its groups and plans
// the changes, and package rewrite verifies and applies them.
package scan

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/syntax"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// Mode selects how a scan handles repairable options.
type Mode int

// The modes.
const (
	Check Mode = iota // report them
	Diff              // compute the repair without writing it
	Fix               // write the repair
)

// Settings configures a scan.
type Settings struct {
	Mode Mode
	// Stated is the JDK and the limits from jvet's arguments. It overrides what a file declares.
	Stated hotspot.Target
	// EarlierReleases are further targets, older than Stated.Release. A repair must start on all of them.
	EarlierReleases []flagdb.Release
	// Installed returns the JDK for a file that runs on a host, if Stated has no release. It may be nil.
	Installed func() flagdb.Build
	From      flagdb.Release
	Rules     []advisor.Rule
	// IsRuleID reports whether a name in a jvet:ignore comment is valid. It may be nil.
	IsRuleID func(name string) bool
	// IsExcluded reports whether the file or directory at an absolute path is skipped. It may be nil.
	IsExcluded func(path string) bool
}

// Result is the outcome of a scan.
type Result struct {
	Files    int               // the number of files with a supported syntax
	Findings []advisor.Finding // sorted by file and position; after a repair, those that remain
	// OnDisk are the findings before the repair in Diff mode, which writes nothing. It is nil in the other modes.
	OnDisk  []advisor.Finding
	Repairs []Repair
	// Failed is true if a file argument could not be checked, or a repair could not be written.
	Failed bool
}

// scanner is one scan, shared by its workers.
type scanner struct {
	Settings
	ctx        context.Context
	tree       func() *tree
	joins      func() *joins
	files      *fileIndex
	fileCount  atomic.Int64 // of those with a supported syntax
	mutex      sync.Mutex
	cache      map[cacheKey]*analysis
	firstNotes map[string]int // the lowest index of a file with a release note, by its message
	// writeLock is read-locked during each write, so that an interrupted scan can wait for those in progress.
	writeLock sync.RWMutex
	repairs   []Repair // guarded by mutex, like resolvedByRepair
	// resolvedByRepair contains the findings of the second pass that a repair of several files resolves.
	resolvedByRepair map[positionKey]bool
}

// fileResult is the outcome of scanning one file.
type fileResult struct {
	isFixture      bool
	findings       []advisor.Finding
	rejected       []rejectedChange
	onDisk         []advisor.Finding // in the file as it is on disk
	failed         bool
	deferredRepair *repairTask // set if the file is repaired together with others
	// needsResolution selects the file for the second pass, which reads it for release and stores its findings in resolved.
	needsResolution bool
	release         flagdb.Release
	resolved        []resolvedFinding
}

// Paths scans files and directories. It returns an error if a path does not exist or ctx is canceled.
// After cancellation no file is partly written, and the result lists the completed repairs.
func Paths(ctx context.Context, paths []string, settings Settings) (Result, error) {
	found, err := findFiles(paths, settings.IsExcluded)
	if err != nil {
		return Result{}, err
	}
	listContextFiles := sync.OnceValue(found.listContextFiles)
	s := &scanner{Settings: settings, ctx: ctx, cache: map[cacheKey]*analysis{}, firstNotes: map[string]int{}, resolvedByRepair: map[positionKey]bool{}, files: newFileIndex(listContextFiles)}
	s.tree = sync.OnceValue(func() *tree { return loadTree(listContextFiles()) })
	s.joins = sync.OnceValue(func() *joins { return s.findJoins(newFileIndex(listContextFiles)) }) // its index caches texts from before the repairs
	results, done := make([]*fileResult, len(found.entries)), make(chan struct{})
	go func() {
		defer close(done)
		runInParallel(ctx, len(results), func(i int) { results[i] = s.compactResult(i, s.scanFile(found.entries[i])) })
		s.repairUnits(results)
		runInParallel(ctx, len(results), func(i int) {
			if results[i] != nil && results[i].needsResolution {
				results[i].resolved = s.resolveFile(found.entries[i], results[i].release)
			}
		})
	}()
	select {
	case <-done:
	case <-ctx.Done(): // a worker may be blocked on a pipe, so only the writes are waited for
	}
	s.writeLock.Lock()
	defer s.writeLock.Unlock()
	slices.SortFunc(s.repairs, func(a, b Repair) int { return cmp.Compare(found.seen[a.file.resolved], found.seen[b.file.resolved]) })
	if ctx.Err() != nil {
		return Result{Repairs: s.repairs}, context.Cause(ctx)
	}

	s.mergeResolved(found.entries, results)
	total := s.combineResults(append([]*fileResult{{findings: found.findings, onDisk: found.findings}}, results...))
	if total.Files == 0 && len(total.Findings) == 0 {
		total.Findings = s.selectFindings([]advisor.Finding{newNoFilesFinding(paths[0])})
	}
	return total, nil
}

// runInParallel calls work with each index below count, until ctx is canceled.
func runInParallel(ctx context.Context, count int, work func(index int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

func (s *scanner) combineResults(results []*fileResult) Result {
	total, locator := Result{Files: int(s.fileCount.Load()), Repairs: s.repairs}, sync.OnceValue(s.newLocator)
	for _, result := range slices.DeleteFunc(results, func(result *fileResult) bool { return result == nil }) {
		hasFinding := map[jvm.Origin]bool{}
		for _, finding := range result.findings {
			hasFinding[finding.Option.Origin] = true
		}
		for _, rejected := range result.rejected {
			if hasFinding[rejected.Option.Origin] {
				result.findings = append(result.findings, newManualRepairFinding(rejected, locator()))
			}
		}
		if result.isFixture {
			result.findings, result.onDisk = convertToNotes(result.findings), convertToNotes(result.onDisk)
		}
		total.Findings = append(total.Findings, s.selectFindings(result.findings)...)
		if total.Failed = total.Failed || result.failed; s.Mode == Diff {
			total.OnDisk = append(total.OnDisk, s.selectFindings(result.onDisk)...)
		}
	}
	total.Findings, total.OnDisk = dropRepeatedNotes(total.Findings), dropRepeatedNotes(total.OnDisk)
	return total
}

// isReleaseNote reports whether finding describes a release and not a file.
func isReleaseNote(finding advisor.Finding) bool {
	return finding.Rule == ruleid.SilentChange && finding.Severity == advisor.Info
}

// compactResult frees the release notes that an earlier file has already, and returns nil if nothing else remains.
// index is that of the result's file.
func (s *scanner) compactResult(index int, result *fileResult) *fileResult {
	if result == nil || s.Mode != Check || result.isFixture {
		return result
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	result.findings = slices.DeleteFunc(result.findings, func(finding advisor.Finding) bool {
		if !isReleaseNote(finding) {
			return false
		}
		first, isKnown := s.firstNotes[finding.Message.String()]
		if !isKnown || index < first {
			s.firstNotes[finding.Message.String()] = index
		}
		return isKnown && first < index
	})
	if result.onDisk = result.findings; len(result.findings) == 0 && !result.needsResolution {
		return nil
	}
	return result
}

// dropRepeatedNotes keeps only the first of each release note.
func dropRepeatedNotes(findings []advisor.Finding) []advisor.Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(finding advisor.Finding) bool {
		if !isReleaseNote(finding) {
			return false
		}
		message := finding.Message.String()
		isRepeated := seen[message]
		seen[message] = true
		return isRepeated
	})
}

// convertToNotes returns only the errors of a test fixture, with the severity Info, because most fixtures never start a JVM.
func convertToNotes(findings []advisor.Finding) (notes []advisor.Finding) {
	for _, finding := range findings {
		if finding.Severity == advisor.Error {
			finding.Severity = advisor.Info
			finding.Detail = evidence.Literal("The file seems to be a test fixture. If it starts a JVM, pass it as an argument to check and repair it.")
			notes = append(notes, finding)
		}
	}
	return notes
}

// scanFile is the first pass for e. It returns nil if there is nothing to report or to resolve.
func (s *scanner) scanFile(e entry) *fileResult {
	f, err := loadFile(e)
	if err != nil {
		findings := []advisor.Finding{newUnreadableFinding(e.path, err)}
		return &fileResult{findings: findings, onDisk: findings, failed: e.isExplicit}
	} else if f == nil {
		return nil
	}
	s.fileCount.Add(1)
	mentionsJVM := e.isExplicit || jvmargs.MentionsJVM(f.text)
	if !mentionsJVM && !syntax.MayDependOnJDK(e.path, f.text) {
		return nil
	}
	doc, err := syntax.Read(e.path, f.text)
	before := s.evaluateDocument(e.path, doc)
	if err != nil && mentionsJVM {
		before.findings = append(before.findings, before.describeParseError(err))
	}
	result := &fileResult{isFixture: e.isFixture, findings: before.findings, onDisk: before.findings, failed: err != nil && e.isExplicit}
	if result.needsResolution = doc.DependsOnContext || len(s.EarlierReleases) > 0; result.needsResolution {
		result.release = before.inferRelease()
	}
	if s.Mode != Check && err == nil && !e.isFixture {
		task := &repairTask{plan: newPlan(before), target: f, result: result}
		if task.joined = s.findJoinedFile(f, doc); task.joined != nil {
			result.deferredRepair = task
		} else {
			s.repairFiles([]*repairTask{task})
		}
	}
	return result
}

// selectFindings returns one file's findings sorted by position, without those of disabled rules.
func (s *scanner) selectFindings(findings []advisor.Finding) []advisor.Finding {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f advisor.Finding) bool {
		return !slices.ContainsFunc(s.Rules, func(rule advisor.Rule) bool { return rule.ID == f.Rule })
	})
	slices.SortStableFunc(findings, func(a, b advisor.Finding) int {
		return cmp.Or(cmp.Compare(a.Option.Origin.File, b.Option.Origin.File), cmp.Compare(a.Option.Origin.Line, b.Option.Origin.Line), cmp.Compare(a.Option.Origin.Column, b.Option.Origin.Column))
	})
	return findings
}
