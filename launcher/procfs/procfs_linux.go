package procfs

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"jvet/flagdb/units"
)

func readProcessFile(pid int, name string) []byte {
	content, _ := os.ReadFile(getPath(pid, name))
	return content
}

// Stat contains the fields of /proc/PID/stat that follow the command name. It is empty if the file is unreadable.
type Stat []string

// The field numbers of proc_pid_stat(5).
const (
	stateField       = 3
	userTimeField    = 14
	systemTimeField  = 15
	threadCountField = 20
	exitCodeField    = 52
)

// ReadStat reads /proc/PID/stat.
func ReadStat(pid int) Stat {
	content := readProcessFile(pid, "stat")
	return strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:]))
}

func (s Stat) parseField(field int) int64 {
	if field-stateField >= len(s) {
		return 0
	}
	value, _ := strconv.ParseInt(s[field-stateField], 10, 64)
	return value
}

// CPUTime returns the user and system time of all threads.
func (s Stat) CPUTime() units.Seconds {
	const ticksPerSecond = 100 // USER_HZ
	return units.Seconds(s.parseField(userTimeField)+s.parseField(systemTimeField)) / ticksPerSecond
}

// ZombieStatus returns the wait status of a process whose threads have all exited, and that its parent has not reaped.
func (s Stat) ZombieStatus() (status syscall.WaitStatus, isZombie bool) {
	return syscall.WaitStatus(s.parseField(exitCodeField)), len(s) > 0 && s[0] == "Z" && s.parseField(threadCountField) <= 1
}

// Status is the content of /proc/PID/status. It is empty if the file is unreadable.
type Status string

// ReadStatus reads /proc/PID/status.
func ReadStatus(pid int) Status { return Status(readProcessFile(pid, "status")) }

// findField returns the first token after "name:", or "" if the field is absent.
func (s Status) findField(name string) string {
	_, rest, _ := strings.Cut(string(s), "\n"+name+":")
	for token := range strings.FieldsSeq(rest) {
		return token
	}
	return ""
}

func (s Status) parseBytes(name string) units.Bytes {
	kilobytes, _ := strconv.ParseInt(s.findField(name), 10, 64)
	return units.Bytes(kilobytes) * units.KB
}

// SignalMask represents signal n by bit n-1.
type SignalMask uint64

// MaskOf returns the mask that contains only sig.
func MaskOf(sig syscall.Signal) SignalMask { return 1 << (sig - 1) }

func (s Status) parseSignalMask(name string) SignalMask {
	mask, _ := strconv.ParseUint(s.findField(name), 16, 64)
	return SignalMask(mask)
}

// PendingSignals returns the signals that are pending for the process or its main thread.
func (s Status) PendingSignals() SignalMask {
	return s.parseSignalMask("ShdPnd") | s.parseSignalMask("SigPnd")
}

// ReadUsage returns the resource usage of a running process, or the zero Usage once it is being killed.
func ReadUsage(pid int) Usage {
	status := ReadStatus(pid)
	if status.PendingSignals()&MaskOf(syscall.SIGKILL) != 0 {
		return Usage{}
	}
	stat, shared := ReadStat(pid), status.parseBytes("RssShmem")
	return Usage{
		RSS: status.parseBytes("VmRSS"), AnonymousRSS: status.parseBytes("RssAnon") + shared, SharedRSS: shared,
		PageTables: status.parseBytes("VmPTE"), ThreadCount: int(stat.parseField(threadCountField)), CPU: stat.CPUTime(),
	}
}

// MeasureHeapFile returns the allocated size of the memory file that backs ZGC's heap in process pid, or 0.
func MeasureHeapFile(pid int) units.Bytes {
	const maxDescriptor, blockSize = 64, 512 // the JVM creates the file before the application opens any
	for descriptor := range maxDescriptor {
		var info syscall.Stat_t
		path := getPath(pid, "fd/"+strconv.Itoa(descriptor))
		if target, _ := os.Readlink(path); strings.HasPrefix(target, "/memfd:java_heap") && syscall.Stat(path, &info) == nil {
			return units.Bytes(info.Blocks) * blockSize
		}
	}
	return 0
}

// HasSignalHandler reports whether process pid catches sig. It returns true if that cannot be read.
func HasSignalHandler(pid int, sig syscall.Signal) bool {
	const caughtField = 34
	stat := ReadStat(pid)
	return len(stat) == 0 || SignalMask(stat.parseField(caughtField))&MaskOf(sig) != 0
}
