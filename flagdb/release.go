// Package flagdb contains the embedded tables of JDK flags, options, log tags and modules, and the release types that
// index them.
package flagdb

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Release is a JDK version: 8u472 is {8, 472} and 21.0.10 is {21, 10}.
// The zero value is an unknown release.
type Release struct{ Major, Update int }

// ParseVersion parses a version as a JVM reports it: 1.8.0_472-b08, 8u472, 21.0.10+7-LTS, 25-ea. A major version alone
// denotes its first release.
func ParseVersion(text string) (Release, error) {
	version := strings.ToLower(strings.TrimSpace(text))
	if end := strings.IndexAny(version, "-+ "); end >= 0 {
		version = version[:end]
	}
	version = strings.NewReplacer("u", ".0.", "_", ".").Replace(version)
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	if len(numbers) > 1 && numbers[0] == 1 {
		numbers = numbers[1:]
	}
	if len(numbers) == 0 || numbers[0] < 1 {
		return Release{}, fmt.Errorf("%q is not a JDK version; expected a value such as 17, 8u472 or 21.0.10", text)
	}
	numbers = append(numbers, 0, 0)
	return Release{Major: numbers[0], Update: numbers[2]}, nil
}

// ParseRelease parses a version from user input, where a major version alone denotes its newest known update.
func ParseRelease(text string) (Release, error) {
	release, err := ParseVersion(text)
	if bare := strings.TrimPrefix(strings.TrimSpace(text), "1."); err == nil && bare == strconv.Itoa(release.Major) {
		return NewestUpdate(release.Major), nil
	}
	return release, err
}

// Known reports whether the release was identified.
func (r Release) Known() bool { return r.Major > 0 }

// Compare orders releases by version.
func (r Release) Compare(other Release) int {
	return cmp.Or(cmp.Compare(r.Major, other.Major), cmp.Compare(r.Update, other.Update))
}

// AtLeast reports whether r is that release or a later one.
func (r Release) AtLeast(major, update int) bool { return r.Compare(Release{major, update}) >= 0 }

// In reports whether r satisfies a semver range such as ">=11, <21". 8u472 counts as 8.0.472.
func (r Release) In(versions *semver.Constraints) bool {
	return versions.Check(semver.New(uint64(r.Major), 0, uint64(r.Update), "", ""))
}

func (r Release) String() string {
	switch {
	case !r.Known():
		return "unknown"
	case r.Update == 0:
		return strconv.Itoa(r.Major)
	case r.Major <= 8:
		return fmt.Sprintf("%du%d", r.Major, r.Update)
	}
	return fmt.Sprintf("%d.0.%d", r.Major, r.Update)
}

// MarshalText formats the release as String does.
func (r Release) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText parses the output of MarshalText.
func (r *Release) UnmarshalText(text []byte) (err error) {
	*r, err = ParseVersion(string(text))
	return err
}

// VM is a family of virtual machines. The zero value is an unknown one.
type VM string

// The VM families that jvet distinguishes.
const (
	HotSpot  VM = "HotSpot"
	OpenJ9VM VM = "OpenJ9"
)

// Build is one JDK as a vendor shipped it.
type Build struct {
	Release Release `json:"version,omitzero"`
	Vendor  string  `json:"vendor,omitempty"` // as the JDK reports it: "Eclipse Adoptium"
	VM      VM      `json:"vm,omitempty"`
}
