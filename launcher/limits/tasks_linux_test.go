package limits

import "testing"

func TestLocateStandardPidsCgroup(t *testing.T) {
	for name, test := range map[string]struct{ membership, directory string }{
		"v2 ancestor":               {"0::/pod/app\n", "sys/fs/cgroup/pod"},
		"v2 namespace":              {"0::/\n", "sys/fs/cgroup"},
		"v2 outside the namespace":  {"0::/../other\n", "sys/fs/cgroup"},
		"v1 on a hybrid host":       {"8:pids:/app\n0::/other\n", "sys/fs/cgroup/pids/app"},
		"v1 with a mounted subtree": {"8:pids:/docker/1a2b\n", "sys/fs/cgroup/pids"},
	} {
		root := newFileSystem(map[string]string{
			"proc/self/cgroup": test.membership, test.directory + "/pids.max": "100\n", test.directory + "/pids.current": "30\n",
		})
		if count, isLimited := locateStandardPidsCgroup(root).RemainingTaskCount(); count != 70 || !isLimited {
			t.Errorf("%s: RemainingTaskCount() = %d, %t, expected 70, true", name, count, isLimited)
		}
	}
}
