package procfs

import (
	"os"
	"strings"
)

// SampleThreadNames returns the names of at most maxCount threads of process pid, evenly spaced in order of creation.
// The kernel truncates a name to 15 bytes.
func SampleThreadNames(pid, maxCount int) []string {
	directory, err := os.Open(getPath(pid, "task"))
	if err != nil {
		return nil
	}
	defer directory.Close()
	ids, _ := directory.Readdirnames(0)
	var names []string
	for i, count := 0, min(len(ids), maxCount); i < count; i++ {
		if name, err := os.ReadFile(getPath(pid, "task/"+ids[i*len(ids)/count]+"/comm")); err == nil {
			names = append(names, strings.TrimSuffix(string(name), "\n"))
		}
	}
	return names
}
