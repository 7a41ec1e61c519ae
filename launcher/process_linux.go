package launcher

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jvet/flagdb/units"
	"jvet/launcher/procfs"
)

const maxRSSUnit = units.KB

func newChildAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL} }

func disableCoreDump() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// readZombieExit returns the exit of process pid, if it has exited and its parent has not reaped it.
func readZombieExit(pid int) (Exit, bool) {
	stat := procfs.ReadStat(pid)
	status, isZombie := stat.ZombieStatus()
	if !isZombie {
		return Exit{}, false
	}
	exit := newExit(status)
	exit.CPU = stat.CPUTime()
	// A reader without ptrace permission always gets status 0.
	exit.Known = exit.Code != 0 || os.Geteuid() == 0
	return exit, true
}

// openOwnPidfd returns a pidfd of this process, or nil before Linux 5.3.
func openOwnPidfd() *os.File {
	fd, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), "pidfd")
}

// waitForPidfd waits until process pid exits. It returns false if fd is not a usable pidfd.
func waitForPidfd(fd, pid int) (Exit, bool) {
	if unix.PidfdSendSignal(fd, 0, nil, 0) != nil {
		return readReapedExit(fd)
	}
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	const reapTimeout = 20 * time.Millisecond // for the parent to call wait
	exit, _ := readZombieExit(pid)
	for start := time.Now(); !exit.Known && time.Since(start) < reapTimeout; time.Sleep(time.Millisecond) {
		if reaped, isReaped := readReapedExit(fd); isReaped {
			reaped.Usage = exit.Usage
			return reaped, true
		}
	}
	return exit, true
}

// readReapedExit returns the exit of a reaped process, which Linux 6.15 and later keep in its pidfd.
func readReapedExit(fd int) (Exit, bool) {
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(fd, &info) != nil || info.Mask&unix.PIDFD_INFO_EXIT == 0 {
		return Exit{}, false
	}
	return newExit(syscall.WaitStatus(info.Exit_code)), true
}

// LowerPriority makes the calling thread's child processes the last to get CPU time, and the first to be OOM-killed.
func LowerPriority() {
	runtime.LockOSThread() // the nice value belongs to a thread
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, lowestPriority)
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}
