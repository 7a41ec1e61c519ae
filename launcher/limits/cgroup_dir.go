package limits

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"jvet/flagdb/jvm"
)

// cgroupDir is the directory of one cgroup. The zero value has no files.
type cgroupDir struct {
	root       fs.FS
	version    jvm.CgroupVersion
	mount, dir string
}

// locateCgroups returns the memory, cpu and pids cgroups of this process.
func locateCgroups(root fs.FS) (memory, cpu, pids cgroupDir) {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	mounts, _ := fs.ReadFile(root, "proc/self/mountinfo")
	find := func(controller string) cgroupDir {
		version, cgroupPath := parseMembership(string(memberships), controller)
		return findCgroupDir(root, string(mounts), version, controller, cgroupPath)
	}
	return find("memory"), find("cpu"), find("pids")
}

// parseMembership returns the cgroup of controller from lines such as "4:cpu,cpuacct:/pod" and "0::/pod". On a hybrid
// host, a controller that is listed for v1 belongs to v1.
func parseMembership(table, controller string) (version jvm.CgroupVersion, cgroupPath string) {
	for line := range strings.Lines(table) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		switch {
		case len(fields) < 3:
		case slices.Contains(strings.Split(fields[1], ","), controller):
			return 1, fields[2]
		case fields[1] == "":
			version, cgroupPath = 2, fields[2]
		}
	}
	return version, cgroupPath
}

// findCgroupDir returns the directory of the cgroup at cgroupPath. A container often mounts only its own subtree, and
// cgroupPath may be outside it; the mount point is then the cgroup.
func findCgroupDir(root fs.FS, mountinfo string, version jvm.CgroupVersion, controller, cgroupPath string) cgroupDir {
	var fallback cgroupDir
	for line := range strings.Lines(mountinfo) {
		left, right, found := strings.Cut(line, " - cgroup")
		if !found {
			continue
		}
		mount, kind := strings.Fields(left), strings.Fields("cgroup"+right)
		if len(mount) < 5 || len(kind) < 3 {
			continue
		}
		v1 := version == 1 && kind[0] == "cgroup" && slices.Contains(strings.Split(kind[2], ","), controller)
		v2 := version == 2 && kind[0] == "cgroup2"
		if !v1 && !v2 {
			continue
		}
		mountPoint := path.Join(".", unescapeOctal(mount[4]))
		g := cgroupDir{root, version, mountPoint, mountPoint}
		relativePath, isInsideMount := strings.CutPrefix(cgroupPath+"/", strings.TrimSuffix(unescapeOctal(mount[3]), "/")+"/")
		if _, err := fs.Stat(root, path.Join(mountPoint, relativePath)); isInsideMount && err == nil && !strings.HasPrefix(relativePath, "../") {
			g.dir = path.Join(mountPoint, relativePath)
			return g
		}
		if fallback.root == nil {
			fallback = g
		}
	}
	return fallback
}

// unescapeOctal decodes mountinfo's octal escapes, such as \040 for a space.
func unescapeOctal(field string) string {
	if decoded, err := strconv.Unquote(`"` + field + `"`); err == nil {
		return decoded
	}
	return field
}

// walkAncestors yields g and its ancestors up to the mount point.
func (g cgroupDir) walkAncestors() iter.Seq[cgroupDir] {
	return func(yield func(cgroupDir) bool) {
		for g.root != nil && yield(g) && g.dir != g.mount {
			g.dir = path.Dir(g.dir)
		}
	}
}

func (g cgroupDir) readFields(name string) []string {
	if g.root == nil {
		return nil
	}
	text, _ := fs.ReadFile(g.root, path.Join(g.dir, name)) // missing if the controller is disabled
	return strings.Fields(string(text))
}

// readInteger returns field i of the file name, or 0 if it is missing or "max".
func (g cgroupDir) readInteger(name string, i int) int64 {
	fields := g.readFields(name)
	if i >= len(fields) {
		return 0
	}
	n, _ := strconv.ParseInt(fields[i], 10, 64)
	return n
}

// readKeyValues parses a file of "key number" lines.
func (g cgroupDir) readKeyValues(name string) map[string]int64 {
	fields := g.readFields(name)
	table := make(map[string]int64, len(fields)/2)
	for i := 0; i+1 < len(fields); i += 2 {
		table[fields[i]], _ = strconv.ParseInt(fields[i+1], 10, 64)
	}
	return table
}
