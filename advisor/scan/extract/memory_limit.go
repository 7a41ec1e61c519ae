package extract

import "jvet/flagdb/units"

// minMemoryLimit is the smallest limit that any Docker release accepts.
const minMemoryLimit = 4 * units.MB

// ParseMemoryLimit parses a memory limit with binary units. It returns 0 for "infinity", "80%" or a variable.
func ParseMemoryLimit(text string) units.Bytes {
	size, _ := units.ParseBytes(text)
	return DropImplausibleLimit(size)
}

// DropImplausibleLimit returns 0 for a limit below minMemoryLimit, such as Kubernetes' 512m, which is half a byte.
func DropImplausibleLimit(limit units.Bytes) units.Bytes {
	if limit < minMemoryLimit {
		return 0
	}
	return limit
}
