package launcher

import (
	"runtime"
	"sync"
	"syscall"
	"time"

	"jvet/launcher/procfs"

	"golang.org/x/sys/unix"
)

// A signal sent to a whole process group or cgroup has the same siginfo as one sent to jvet alone, but the JVM has
// already received it. To distinguish them, jvet keeps a probe process in the JVM's group with every signal blocked:
// a signal that is also pending in the probe was a broadcast.
//
// The probe is cat and not jvet, so that "killall jvet" does not reach it. It exits when jvet closes its input.
const probeProgram = "/bin/cat"

// broadcastTimeout covers senders that signal one process at a time: systemd starts with the main process.
const broadcastTimeout = 50 * time.Millisecond

// broadcastProbe detects signals that the JVM received together with jvet. Without a probe process it detects none.
type broadcastProbe struct {
	mutex     sync.Mutex
	pid       int               // 0 while there is no probe process
	input     int               // the write end of its standard input
	collected procfs.SignalMask // pending in earlier probe processes, and not yet matched with a signal to jvet
	isClosed  bool
}

// detectBroadcast reports whether the probe receives sig within broadcastTimeout, or has recently received it.
func (p *broadcastProbe) detectBroadcast(sig syscall.Signal, jvmPID int) bool {
	for deadline := time.Now().Add(broadcastTimeout); ; time.Sleep(broadcastTimeout / 10) {
		p.mutex.Lock()
		p.collectPending(jvmPID)
		isBroadcast, isRunning := p.collected&procfs.MaskOf(sig) != 0, p.pid != 0
		p.collected &^= procfs.MaskOf(sig)
		p.mutex.Unlock()
		if isBroadcast || !isRunning || time.Now().After(deadline) {
			return isBroadcast
		}
	}
}

// reset discards the signals received so far, and starts a probe process if there is none.
func (p *broadcastProbe) reset(jvmPID int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.collectPending(jvmPID)
	p.collected = 0
	p.startProcess(jvmPID)
}

// close stops the probe permanently.
func (p *broadcastProbe) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.isClosed = true
	p.stopProcess()
}

// collectPending moves the pending signals to collected. Only replacing the process clears them.
func (p *broadcastProbe) collectPending(jvmPID int) {
	if p.pid == 0 {
		return
	}
	probeGroup, _ := unix.Getpgid(p.pid)
	jvmGroup, _ := unix.Getpgid(jvmPID)
	pending := procfs.ReadStatus(p.pid).PendingSignals()
	if probeGroup == jvmGroup {
		p.collected |= pending
	}
	if pending != 0 || probeGroup != jvmGroup {
		p.stopProcess()
		p.startProcess(jvmPID)
	}
}

func (p *broadcastProbe) startProcess(jvmPID int) {
	group, err := unix.Getpgid(jvmPID)
	var pipe [2]int
	if err != nil || p.pid != 0 || p.isClosed || unix.Pipe2(pipe[:], unix.O_CLOEXEC) != nil {
		return
	}
	defer unix.Close(pipe[0])

	runtime.LockOSThread() // the child inherits this thread's mask
	defer runtime.UnlockOSThread()
	var all, previous unix.Sigset_t
	for index := range all.Val {
		all.Val[index] = ^all.Val[index]
	}
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &all, &previous)
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &previous, nil) }()

	input := uintptr(pipe[0])
	p.input = pipe[1]
	p.pid, err = syscall.ForkExec(probeProgram, []string{"cat"}, &syscall.ProcAttr{
		Dir: "/", Files: []uintptr{input, input, input}, Sys: &syscall.SysProcAttr{Setpgid: true, Pgid: group},
	})
	if err != nil {
		_ = unix.Close(p.input)
	}
}

func (p *broadcastProbe) stopProcess() {
	if p.pid != 0 {
		_, _ = unix.Close(p.input), unix.Kill(p.pid, unix.SIGKILL)
		_, _ = unix.Wait4(p.pid, nil, 0, nil)
		p.pid = 0
	}
}
