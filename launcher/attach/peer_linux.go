package attach

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// checkPeer returns an error unless process pid listens on the socket. Containers that share /tmp may have equal pids.
func checkPeer(descriptor, pid int) error {
	peer, err := unix.GetsockoptUcred(descriptor, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err == nil && int(peer.Pid) != pid {
		err = fmt.Errorf("%s belongs to another process", getSocketPath(pid))
	}
	return err
}
