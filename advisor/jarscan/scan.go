package jarscan

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jvet/advisor/classfile"
	"jvet/flagdb/api"
)

// scanner distributes the classes of an index to one inspector per CPU.
type scanner struct {
	*index
	inspectors []*inspector
	classCount atomic.Int64
	doneSize   atomic.Int64
}

// Scan checks the code of request. It returns nil if there is no code or the release is unknown.
// If ctx ends first, it returns the problems found so far, or nil if the class path was not yet indexed.
func Scan(ctx context.Context, request Request) *Result {
	if !request.Release.Known() {
		return nil
	}
	s := &scanner{index: newIndex(request)}
	defer s.close()
	started := s.addRequest(ctx)
	if ctx.Err() != nil || len(s.archives)+len(s.readErrors) == 0 {
		return nil
	}
	table := api.Load()
	target := newPlatform(table, request.Release, request.Installed, started.options)
	var previous *platform
	if request.Previous.Known() {
		previous = newPlatform(table, request.Previous, "", started.options)
	}
	for range runtime.GOMAXPROCS(0) {
		s.inspectors = append(s.inspectors, newInspector(target, previous))
	}
	level := s.markRequired(append(started.otherRoots, started.mainClass))
	for distance := 0; len(level) > 0 && (request.MaxDistance == 0 || distance <= request.MaxDistance); distance++ {
		level = s.inspectAll(ctx, level)
	}
	if request.MaxDistance == 0 {
		s.inspectAll(ctx, slices.DeleteFunc(s.entries, func(entry *classEntry) bool { return entry.distance.Load() != Unreachable }))
	}
	result := s.collectResult(ctx, s.findMissingModules(started, target))
	result.HasEntryPoint = started.mainClass != nil
	return result
}

// markRequired returns the classes that the JVM loads before any of the program runs: the roots and their supertypes.
func (s *scanner) markRequired(roots []*classEntry) []*classEntry {
	var required []*classEntry
	var class classfile.Class
	for position := 0; position < len(roots); position++ {
		entry := roots[position]
		if entry == nil || entry.isRequired {
			continue
		}
		entry.isRequired, required = true, append(required, entry)
		entry.distance.Store(0)
		if data, err := s.reader.read(entry.member); err == nil && class.Parse(data) == nil { // inspect reports an error
			for _, name := range class.Supertypes {
				if !isInJDKNamespace(name) { // the JDK's own class would take precedence
					roots = append(roots, entry.archive.scope.findClass(name))
				}
			}
		}
	}
	return required
}

const progressInterval = 100 * time.Millisecond

// inspectAll inspects entries in parallel, and returns the classes that became reachable.
func (s *scanner) inspectAll(ctx context.Context, entries []*classEntry) []*classEntry {
	// Adjacent classes share a read. A small level still spreads over the inspectors.
	batchSize := int64(min(128, 1+len(entries)/(4*len(s.inspectors))))
	var next atomic.Int64
	var workers sync.WaitGroup
	var firstPanic atomic.Value
	for _, in := range s.inspectors {
		workers.Go(func() {
			defer func() { // the caller can recover only on its own goroutine
				if value := recover(); value != nil {
					firstPanic.CompareAndSwap(nil, fmt.Sprintf("%v\n%s", value, debug.Stack()))
				}
			}()
			for start := next.Add(batchSize) - batchSize; start < int64(len(entries)); start = next.Add(batchSize) - batchSize {
				s.inspectBatch(ctx, in, entries[start:min(start+batchSize, int64(len(entries)))])
			}
		})
	}
	s.waitWithProgress(&workers)
	if value := firstPanic.Load(); value != nil {
		panic(value)
	}
	var discovered []*classEntry
	for _, in := range s.inspectors {
		discovered, in.discovered = append(discovered, in.discovered...), in.discovered[:0]
	}
	return discovered
}

func (s *scanner) inspectBatch(ctx context.Context, in *inspector, entries []*classEntry) {
	var count, size int64
	for _, entry := range entries {
		if ctx.Err() != nil {
			break
		}
		in.inspect(entry)
		count, size = count+1, size+int64(min(entry.getSize(), maxMemberSize))
	}
	s.classCount.Add(count)
	s.doneSize.Add(size)
}

func (s *scanner) waitWithProgress(workers *sync.WaitGroup) {
	done := make(chan struct{})
	go func() { workers.Wait(); close(done) }()
	for {
		select {
		case <-done:
			return
		case <-time.After(progressInterval):
			if s.request.OnProgress != nil {
				s.request.OnProgress(s.doneSize.Load(), int64(s.expandedSize))
			}
		}
	}
}

// collectResult merges the inspectors' problems with moduleProblems, and drops those that the whole scan has refuted.
func (s *scanner) collectResult(ctx context.Context, moduleProblems []Problem) *Result {
	result := &Result{ArchiveCount: len(s.archives), ClassCount: int(s.classCount.Load()), ReadErrors: s.readErrors}
	merged := map[problemKey]*Problem{}
	addProblem := func(problem Problem) {
		mergeProblem(merged, problemKey{archive: problem.Archive, kind: problem.Kind, subject: problem.Subject}, problem)
	}
	for _, problem := range moduleProblems {
		addProblem(problem)
	}
	var sites []problemSite
	for _, in := range s.inspectors {
		result.ReadErrors = append(result.ReadErrors, in.readErrors...)
		for key, problem := range in.problems {
			if (key.threadOwner == nil || key.threadOwner.isThread()) && !isASMUnused(problem) {
				sites = append(sites, problemSite{problem, key.callee})
			}
		}
	}
	s.markGuardedByCallers(ctx, sites)
	for _, site := range sites {
		addProblem(*site.Problem)
	}
	for _, problem := range merged {
		if archive := problem.Archive; archive.poms != nil {
			archive.Coordinates, archive.poms = s.readCoordinates(archive), nil
		}
		result.Problems = append(result.Problems, *problem)
	}
	for _, archive := range s.archives { // the result must not keep the index alive
		archive.scope, archive.classes, archive.poms = nil, nil, nil
	}
	slices.SortFunc(result.Problems, CompareProblems)
	slices.SortFunc(result.ReadErrors, func(a, b ReadError) int { return cmp.Compare(a.Path, b.Path) })
	return result
}

// isThread reports whether the class is a subclass of Thread.
func (e *classEntry) isThread() bool {
	return e.isAnyInHierarchy(func(e *classEntry) bool { return e.extendsThread })
}

// isAnyInHierarchy reports whether e or one of its superclasses on the class path satisfies predicate. e may be nil.
func (e *classEntry) isAnyInHierarchy(predicate func(*classEntry) bool) bool {
	const maxHierarchyDepth = 64 // a corrupt hierarchy may be cyclic
	for depth := 0; e != nil && depth < maxHierarchyDepth; e, depth = e.superclass, depth+1 {
		if predicate(e) {
			return true
		}
	}
	return false
}
