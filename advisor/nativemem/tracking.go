package nativemem

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"jvet/flagdb/units"
)

// ParseDirectBuffers returns the memory of direct buffers and of Unsafe.allocateMemory in the output of
// "VM.native_memory summary scale=KB" on JDK major. isMeasured is false if tracking is off.
func ParseDirectBuffers(summary io.Reader, major int) (size units.Bytes, isMeasured bool) {
	category := "Other" // omitted while it is empty
	if major < 11 {
		category = "Internal" // includes a few MB of the JVM's own
	}
	for lines := bufio.NewScanner(summary); lines.Scan(); {
		line := strings.TrimLeft(lines.Text(), "- ")
		isMeasured = isMeasured || strings.HasPrefix(line, "Total: ")
		var reserved, committed int64
		if count, _ := fmt.Sscanf(line, category+" (reserved=%dKB, committed=%dKB", &reserved, &committed); count == 2 {
			size = units.Bytes(committed) * units.KB
		}
	}
	return size, isMeasured
}
