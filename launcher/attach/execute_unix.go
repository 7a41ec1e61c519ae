//go:build unix

package attach

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Execute runs a jcmd command in the JVM pid, and passes its output to readOutput. It never signals the JVM, which
// must have been started with -XX:+StartAttachListener. It blocks no thread, and returns within timeout.
func Execute(pid int, command string, timeout time.Duration, readOutput func(io.Reader)) error {
	socket, err := connectSocket(pid)
	if err != nil {
		return err
	}
	defer socket.Close()
	if err := socket.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	// Version 1 of the protocol: the operation and three arguments. The response is a status line and the output.
	if _, err := socket.WriteString("1\x00jcmd\x00" + command + "\x00\x00\x00"); err != nil {
		return err
	}
	response := bufio.NewReader(socket)
	status, err := response.ReadString('\n')
	if err != nil {
		return err
	}
	if status = strings.TrimSpace(status); status != "0" {
		return fmt.Errorf("the JVM returned status %.10s", status)
	}
	readOutput(response)
	_, err = io.Copy(io.Discard, response)
	return err
}

// connectSocket avoids package net, whose initialization every launch would pay for.
func connectSocket(pid int) (*os.File, error) {
	path := getSocketPath(pid)
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); err != nil {
		return nil, err
	}
	if int(info.Uid) != os.Geteuid() || info.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return nil, fmt.Errorf("%s is not a socket of this user", path)
	}
	descriptor, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(descriptor)
	if err = unix.SetNonblock(descriptor, true); err == nil {
		err = unix.Connect(descriptor, &unix.SockaddrUnix{Name: path})
	}
	if err == nil {
		err = checkPeer(descriptor, pid)
	}
	if err != nil {
		_ = unix.Close(descriptor)
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), path), nil
}

// RemoveSocket removes the socket of the JVM pid, which it leaves behind if it is killed.
func RemoveSocket(pid int) {
	// A JVM in another container that shares the directory may have the same pid.
	if socket, err := connectSocket(pid); errors.Is(err, unix.ECONNREFUSED) {
		_ = os.Remove(getSocketPath(pid))
	} else if err == nil {
		_ = socket.Close()
	}
}
