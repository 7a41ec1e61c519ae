package limits

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

const (
	v2Mount  = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
	v1Mounts = "31 25 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n" +
		"32 25 0:28 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
		"33 25 0:29 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
	v1NoLimit = "9223372036854771712\n"
	allRows   = "#subsys_name\thierarchy\tnum_cgroups\tenabled\ncpu\t0\t1\t1\nmemory\t0\t1\t1\n"
)

func newFileSystem(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{"proc/cgroups": {Data: []byte(allRows)}}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func TestRead(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  jvm.Machine
	}{
		"no cgroups": {},
		"v2 in its own namespace": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": v2Mount,
			"sys/fs/cgroup/memory.max": "536870912\n", "sys/fs/cgroup/cpu.max": "150000 100000\n", "sys/fs/cgroup/cpu.weight": "100\n",
		}, jvm.Machine{Cgroup: 2, MemoryLimit: 512 * units.MB, CPUQuota: 1.5}},
		"v2 without limits, on a kernel that lists no memory controller": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": v2Mount, "proc/cgroups": "#subsys_name\ncpu\t0\t1\t1\n",
			"sys/fs/cgroup/memory.max": "max\n", "sys/fs/cgroup/cpu.max": "max 100000\n", "sys/fs/cgroup/cpu.weight": "79\n",
		}, jvm.Machine{Cgroup: 2, NoMemoryRow: true, CPUShares: 2048}},
		"v2 with a lower limit on the parent": {map[string]string{
			"proc/self/cgroup": "0::/a.slice/b:c.service\n", "proc/self/mountinfo": v2Mount,
			"sys/fs/cgroup/a.slice/memory.max": "1073741824\n", "sys/fs/cgroup/a.slice/cpu.max": "200000 100000\n",
			"sys/fs/cgroup/a.slice/b:c.service/memory.max": "2147483648\n", "sys/fs/cgroup/a.slice/b:c.service/cpu.max": "25000 50000\n",
		}, jvm.Machine{Cgroup: 2, MemoryLimit: units.GB, InheritedMemory: true, CPUQuota: 0.5}},
		"v2 after moving out of the namespace's root": {map[string]string{
			"proc/self/cgroup": "0::/../other\n", "proc/self/mountinfo": v2Mount,
			"sys/fs/cgroup/memory.max": "536870912\n", "sys/fs/other/memory.max": "1\n",
		}, jvm.Machine{Cgroup: 2, MemoryLimit: 512 * units.MB}},
		"v2 with memory.high on a parent": {map[string]string{
			"proc/self/cgroup": "0::/pod/app\n", "proc/self/mountinfo": v2Mount, "sys/fs/cgroup/pod/memory.high": "268435456\n",
			"sys/fs/cgroup/pod/app/memory.max": "536870912\n", "sys/fs/cgroup/pod/app/memory.high": "1073741824\n",
		}, jvm.Machine{Cgroup: 2, MemoryLimit: 512 * units.MB, MemoryHigh: 256 * units.MB}},
		"a limit above the host's memory": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": v2Mount, "sys/fs/cgroup/memory.max": "99999999999\n",
		}, jvm.Machine{Cgroup: 2}},
		"hybrid": {map[string]string{
			"proc/self/cgroup":    "4:memory:/app\n3:cpuset:/\n2:cpu,cpuacct:/app\n0::/app\n",
			"proc/self/mountinfo": "29 25 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n" + v1Mounts,

			"sys/fs/cgroup/memory/memory.limit_in_bytes": v1NoLimit, "sys/fs/cgroup/memory/app/memory.limit_in_bytes": "268435456\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "200000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/cpu,cpuacct/app/cpu.cfs_quota_us": "-1\n", "sys/fs/cgroup/cpu,cpuacct/app/cpu.shares": "512\n",
		}, jvm.Machine{Cgroup: 1, MemoryLimit: 256 * units.MB, CPUQuota: 2, InheritedCPU: true, CPUShares: 512}},
		"v1 with only a subtree mounted, and a limit above it": {map[string]string{
			"proc/self/cgroup":    "4:memory:/docker/a b/job\n",
			"proc/self/mountinfo": `33 25 0:29 /docker/a\040b /my\040cgroup rw - cgroup cgroup rw,memory` + "\n",

			"my cgroup/job/memory.limit_in_bytes": v1NoLimit, "my cgroup/job/memory.stat": "rss 1\nhierarchical_memory_limit 134217728\n",
		}, jvm.Machine{Cgroup: 1, MemoryLimit: 128 * units.MB, InheritedMemory: true}},
	} {
		t.Run(name, func(t *testing.T) {
			test.want.HostMemory = 16 * units.GB
			got, _ := readLimits(newFileSystem(test.files), jvm.Machine{HostMemory: 16 * units.GB})
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCountersOfLimitingAncestor(t *testing.T) {
	_, cgroup := readLimits(newFileSystem(map[string]string{
		"proc/self/cgroup": "0::/pod/app\n", "proc/self/mountinfo": v2Mount,
		"sys/fs/cgroup/pod/memory.max": "1048576\n", "sys/fs/cgroup/pod/memory.stat": "anon 1000\nfile 5000\nshmem 24\n",
		"sys/fs/cgroup/pod/cpu.max": "100000 100000\n", "sys/fs/cgroup/pod/cpu.stat": "usage_usec 9\nthrottled_usec 1500000\n",
		"sys/fs/cgroup/pod/app/memory.events": "oom 3\noom_kill 2\n",
	}), jvm.Machine{})
	for want, c := range map[string]Cgroup{"2 1.5 s 1 KB": cgroup, "0 0 ms 0 B": {}} {
		if got := fmt.Sprint(c.OOMKillCount(), c.ThrottledTime(), c.UnreclaimableBytes()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestKernelMemoryInV1(t *testing.T) {
	_, cgroup := readLimits(newFileSystem(map[string]string{
		"proc/self/cgroup": "4:memory:/\n", "proc/self/mountinfo": v1Mounts, "sys/fs/cgroup/memory/memory.limit_in_bytes": "1048576\n",
		"sys/fs/cgroup/memory/memory.stat":                "total_cache 500\ntotal_rss 1000\ntotal_shmem 20\n",
		"sys/fs/cgroup/memory/memory.kmem.usage_in_bytes": "300\n",
	}), jvm.Machine{})
	for estimate, kernel := range map[units.Bytes]units.Bytes{100: 100, 400: 300} {
		if got, want := cgroup.ReadMemory(estimate), (Memory{Anonymous: 1000, Shared: 20, Kernel: kernel, PageCache: 480}); got != want {
			t.Errorf("with an estimate of %d: got %+v, want %+v", estimate, got, want)
		}
	}
}

func TestTasksOfTightestAncestor(t *testing.T) {
	_, cgroup := readLimits(newFileSystem(map[string]string{
		"proc/self/cgroup": "0::/pod/app\n", "proc/self/mountinfo": v2Mount, "sys/fs/cgroup/pids.max": "max\n",
		"sys/fs/cgroup/pod/pids.max": "100\n", "sys/fs/cgroup/pod/pids.current": "97\n", "sys/fs/cgroup/pod/pids.events": "max 4\n",
		"sys/fs/cgroup/pod/app/pids.max": "50\n", "sys/fs/cgroup/pod/app/pids.current": "20\n",
	}), jvm.Machine{})
	if got := cgroup.ReadTasks(); got != (Tasks{Limit: 100, Count: 97, RejectedCount: 4}) {
		t.Errorf("got %+v", got)
	}
	if count, isLimited := cgroup.RemainingTaskCount(); count != 3 || !isLimited {
		t.Errorf("got %d, %t; want 3, true", count, isLimited)
	}
	if _, isLimited := (Cgroup{}).RemainingTaskCount(); isLimited {
		t.Error("the zero Cgroup has a limit")
	}
}
