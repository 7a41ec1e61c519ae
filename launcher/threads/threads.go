// Package threads creates every thread that a launch needs, before the JVM can reach pids.max or RLIMIT_NPROC.
// The Go runtime aborts if it cannot create one, and a supervised JVM dies with jvet.
package threads

import (
	"runtime"
	"sync"
	"time"

	"jvet/launcher/limits"
)

const (
	// workerCount is the most threads that jvet's goroutines use at once with GOMAXPROCS=1: one runs, one waits in the
	// network poller, and the monitor, the console and the signal relay may each block in a system call.
	workerCount = 5
	// A JVM creates fewer than minSpareTaskCount threads in its first creationDelay.
	minSpareTaskCount = 1000
	creationDelay     = 60 * time.Millisecond
)

// Reserve creates the threads, which takes a millisecond. If no limit is near, it schedules that instead, so that java starts first.
func Reserve() {
	if limits.HasSpareTasks(minSpareTaskCount) {
		time.AfterFunc(creationDelay, createThreads)
	} else {
		createThreads()
	}
}

// createThreads locks each of workerCount goroutines to a thread of its own. The threads are idle when it returns.
func createThreads() {
	runtime.GOMAXPROCS(1)
	var workers, allLocked sync.WaitGroup
	allLocked.Add(workerCount)
	for range workerCount {
		workers.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			allLocked.Done()
			allLocked.Wait()
		})
	}
	workers.Wait()
}
