//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jvet/flagdb/units"
	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

// container is jvet as the entrypoint under runc: PID 1, a read-only root, a user
// with no name or home, no network, and 256 MB of memory.
type container struct {
	*process
	id string
}

type mount struct {
	Destination string   `json:"destination"`
	Type        string   `json:"type"`
	Source      string   `json:"source"`
	Options     []string `json:"options"`
}

func newBindMount(source, destination, access string) mount {
	return mount{destination, "bind", source, []string{"rbind", access}}
}

const containerSpec = `{
	"ociVersion": "1.0.2",
	"root": {"path": "rootfs", "readonly": true},
	"process": {"user": {"uid": 4242, "gid": 4242}, "cwd": "/", "noNewPrivileges": true, "args": %s,
		"env": ["PATH=/jdk/bin:/usr/bin:/bin", "CLASSPATH=/classes", "JVET_REPORT=/reports/report.json", "GOCOVERDIR=/reports"]},
	"mounts": %s,
	"linux": {"cgroupsPath": %q, "resources": {"memory": {"limit": 268435456}},
		"namespaces": [{"type": "pid"}, {"type": "mount"}, {"type": "ipc"}, {"type": "network"}]}
}`

// startContainer starts a container with a tmpfs on each directory in writable.
func (f *fixture) startContainer(writable []string, args ...string) container {
	f.Helper()
	requireRoot(f)
	installed, err := jdk.Find(f.java)
	f.requireNoError(err)
	f.writeFile("rootfs/tmp/.keep", "")
	f.writeFile("reports/termination", "")
	f.requireNoError(os.Chmod(f.joinPath("reports"), 0o777))
	f.requireNoError(os.Chmod(f.joinPath("reports/termination"), 0o666))
	mounts := []mount{
		{"/proc", "proc", "proc", nil}, {"/dev", "tmpfs", "tmpfs", []string{"mode=755"}},
		{"/sys", "sysfs", "sysfs", []string{"ro"}}, {"/sys/fs/cgroup", "cgroup", "cgroup", []string{"ro"}},
		newBindMount(installed.Home, "/jdk", "ro"), newBindMount(jdks.CompileClasses(f), "/classes", "ro"), newBindMount(jdks.BuildJvet(f), "/jvet", "ro"),
		newBindMount(f.joinPath("reports"), "/reports", "rw"), newBindMount(f.joinPath("reports/termination"), "/dev/termination-log", "rw"),
	}
	for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc"} {
		if _, err := os.Stat(dir); err == nil {
			mounts = append(mounts, newBindMount(dir, dir, "ro"))
		}
	}
	for _, dir := range writable {
		mounts = append(mounts, mount{dir, "tmpfs", "tmpfs", []string{"mode=1777"}})
	}
	f.requireNoError(os.Chmod(f.joinPath("rootfs/tmp"), 0o777|os.ModeSticky))
	c := container{id: fmt.Sprintf("jvet-test-%d-%s", os.Getpid(), filepath.Base(filepath.Dir(f.dir)))}
	argv, _ := json.Marshal(append([]string{"/jvet"}, args...))
	mounted, _ := json.Marshal(mounts)
	f.writeFile("config.json", fmt.Sprintf(containerSpec, argv, mounted, c.id)) // a relative cgroup path is below the test's own
	f.Cleanup(func() { _ = f.newRuncCommand("delete", "--force", c.id).Run() })
	c.process = f.startProcess(f.newRuncCommand("run", c.id))
	return c
}

func (f *fixture) newRuncCommand(args ...string) *exec.Cmd {
	return exec.Command(jdks.RequireTool(f, "runc"), append([]string{"--root", f.joinPath("runc")}, args...)...)
}

func (c container) execCommand(argv ...string) *outputBuffer {
	c.Helper()
	return &c.runProcess(0, c.newRuncCommand(append([]string{"exec", c.id}, argv...)...)).stdout
}

func TestContainerEntrypoint(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		c := f.startContainer([]string{"/tmp"}, "ScriptedApp", "hook=500", "shell=true & true &", "gc", "ready", "read")
		c.waitForReady()
		f.assertCount(c.execCommand("jcmd", "1", "VM.command_line"), "java_command: ScriptedApp", 1)
		f.assertCount(c.execCommand("/jvet", "status"), "container 256 MB", 1)
		f.waitUntil("orphans to be reaped", func() bool {
			return !strings.Contains(c.execCommand("sh", "-c", "cat /proc/[0-9]*/stat; true").String(), ") Z ")
		})
		f.runProcess(0, f.newRuncCommand("kill", c.id, "TERM"))
		c.assertExit(143)
		f.assertCount(&c.stdout, "hook done", 1)
		f.assertCount(&c.stdout, "Full thread dump", 0)
		f.assertCount(&c.stderr, "jvet: exit 143", 1)
		if r := f.waitForReport("reports/report.json", hasEnded); r.GC.FullGCCount != 1 || r.Machine.MemoryLimit != 256*units.MB {
			f.Errorf("reported %d full collections on %+v", r.GC.FullGCCount, r.Machine)
		}
	})
}

func TestReadOnlyRoot(t *testing.T) {
	for name, writable := range map[string][]string{"with shm": {"/dev/shm"}, "with nothing": nil} {
		t.Run(name, func(t *testing.T) {
			forEachJDK(t, func(f *fixture, _ int) {
				c := f.startContainer(writable, "ScriptedApp", "gc", "exit=3")
				c.closeAndAssertExit(3)
				r := f.waitForReport("reports/report.json", hasEnded)
				if logged := r.GC != nil && r.GC.FullGCCount == 1; logged != (writable != nil) || logged == strings.Contains(r.Run.NoLogReason, "no writable directory") {
					f.Errorf("reported %+v", r.Run)
				}
			})
		})
	}
}

func TestContainerOOMKill(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	c := f.startContainer([]string{"/tmp"}, "-Xmx32m", "-XX:MaxDirectMemorySize=1g", "ScriptedApp", "read", "direct=600")
	f.waitForReport("reports/report.json", acceptAnyReport)
	c.triggerOOMKill(findChild(c.pid))
	c.closeAndAssertExit(137)
	if r := f.waitForReport("reports/report.json", hasEnded); !r.Run.OOMKilled || slices.Contains(listWarningRules(r), "heap-leak") {
		t.Errorf("reported %+v and %v", r.Run, listWarningRules(r))
	}
	if cause := f.readFile("reports/termination"); !strings.Contains(cause, "the kernel killed the JVM") {
		t.Errorf("the termination log contains %q", cause)
	}
}
