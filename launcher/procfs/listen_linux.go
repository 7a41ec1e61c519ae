package procfs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The columns of /proc/net/tcp, and the state TCP_LISTEN. See proc_net(5).
const (
	tcpStateColumn = 3
	tcpInodeColumn = 9
	tcpListenState = "0A"
)

// IsListening reports whether process pid has a listening TCP socket.
func IsListening(pid int) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	targets := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		targets[target] = true
	}
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, table))
		for line := range strings.Lines(string(text)) {
			columns := strings.Fields(line)
			if len(columns) > tcpInodeColumn && columns[tcpStateColumn] == tcpListenState && targets["socket:["+columns[tcpInodeColumn]+"]"] {
				return true
			}
		}
	}
	return false
}
