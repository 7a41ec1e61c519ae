package pipeline

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"jvet/advisor/history"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/launcher"
	"jvet/launcher/cmdline"
	"jvet/launcher/jdk"
	"jvet/launcher/startcache"
)

// observerConfig is the input of an observer. It is sent through a pipe, so that
// a search of the process list for java's arguments matches only the JVM.
type observerConfig struct {
	Settings    config.Settings
	JDK         jdk.JDK
	Args        []string
	EditedFiles map[string]string
	JVM         monitor.JVM
	Record      history.Run
	// ArchivePlan is set if the observer builds a start-up archive instead of monitoring the JVM.
	ArchivePlan *startcache.Plan
}

// startWithObserver starts an observer and replaces jvet with java.
func (l *launch) startWithObserver(process monitor.JVM, command launcher.Command) int {
	process.PID, process.Launched = os.Getpid(), time.Now()
	encoded, err := json.Marshal(observerConfig{l.Settings, l.jdk, l.commandLine.Args, l.commandLine.EditedFiles, process, l.record, nil})
	if err == nil {
		err = launcher.StartObserver(encoded, l.commandLine.Env, process.Files.Marker)
	}
	if err != nil {
		process.Files.Close()
		l.console.Warn(fmt.Sprintf("cannot start the observer, so there will be no report: %v", err))
		return l.startUnmonitored()
	}
	return l.execJava(command)
}

// RunObserver monitors the JVM that replaced jvet, and returns the observer's exit status. args must satisfy launcher.IsObserver.
func RunObserver(args, env []string) int {
	encoded, err := launcher.ReadObserverConfig(args)
	if err == nil && encoded == nil {
		return 0
	}
	var received observerConfig
	if err != nil || json.Unmarshal(encoded, &received) != nil {
		return 1
	}
	l, process := newLaunch(received.Settings), received.JVM
	if received.ArchivePlan != nil {
		runBuilder(*received.ArchivePlan, process.PID)
		return 0
	}
	l.jdk, l.record = received.JDK, received.Record
	l.commandLine = l.MarkOrigins(l.jdk.Release, cmdline.ParseEdited(l.jdk.Release, received.Args, env, received.EditedFiles))
	process.Launched = time.Now().Add(-time.Since(process.Launched)) // JSON drops the monotonic clock reading
	l.monitorUntilExit(process, func() launcher.Exit { return launcher.WaitForExit(process.PID) })
	return 0
}
