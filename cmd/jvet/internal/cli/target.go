package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/hostfs"
	"jvet/launcher/jdk"
	"jvet/launcher/limits"
)

// newTargetFlags returns the flags that describe a JVM other than the local one.
func newTargetFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "jdk", Usage: "the JDK `VERSION`, installed or not: 17, 8u472, 21.0.10; for files also several, like 8,25"},
		&cli.StringFlag{Name: "memory", Usage: "the container's memory limit, a `SIZE` like 512m or 2Gi"},
		&cli.StringFlag{Name: "cpus", Usage: "the container's CPU limit, a `NUMBER` like 2, 0.5 or 500m"},
	}
}

func newJavaFlag() cli.Flag {
	return &cli.StringFlag{Name: "java", Usage: "an installed java or JDK directory at `PATH`", DefaultText: "the one that jvet would run", TakesFile: true}
}

// parseReleases returns the releases of a comma-separated list such as "8,25", in ascending order and without duplicates.
func parseReleases(list string) ([]flagdb.Release, error) {
	var releases []flagdb.Release
	for name := range strings.SplitSeq(list, ",") {
		release, err := flagdb.ParseRelease(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		releases = append(releases, release)
	}
	slices.SortFunc(releases, flagdb.Release.Compare)
	return slices.Compact(releases), nil
}

// parseJDKFlag returns the releases of --jdk in ascending order, or nil if it is not set.
func parseJDKFlag(c *cli.Context) ([]flagdb.Release, error) {
	if !c.IsSet("jdk") {
		return nil, nil
	}
	releases, err := parseReleases(c.String("jdk"))
	if err != nil {
		return nil, fmt.Errorf("--jdk: %w", err)
	}
	return releases, nil
}

// parseTargetFlags is parseStagedTargetFlags for a command that accepts only one release.
func parseTargetFlags(c *cli.Context) (hotspot.Target, error) {
	target, earlier, err := parseStagedTargetFlags(c)
	if err == nil && len(earlier) > 0 {
		err = fmt.Errorf("--jdk %q: only \"jvet check PATH\" accepts several releases", c.String("jdk"))
	}
	return target, err
}

// parseStagedTargetFlags returns the values of --jdk, --memory and --cpus, without any property of this machine.
// target has the newest release of --jdk, and earlier contains the others in ascending order.
func parseStagedTargetFlags(c *cli.Context) (target hotspot.Target, earlier []flagdb.Release, err error) {
	releases, err := parseJDKFlag(c)
	if err != nil {
		return target, nil, err
	}
	if last := len(releases) - 1; last >= 0 {
		target.VM, target.Release, earlier = flagdb.HotSpot, releases[last], releases[:last]
	}
	target.Machine, err = parseLimitFlags(c)
	return target, earlier, err
}

func parseLimitFlags(c *cli.Context) (machine jvm.Machine, err error) {
	if c.IsSet("memory") {
		if machine.MemoryLimit, err = units.ParseBytes(c.String("memory")); err != nil {
			return machine, fmt.Errorf("--memory: %w", err)
		}
		if machine.MemoryLimit < units.MB {
			return machine, fmt.Errorf("--memory %q is under 1 MB; add a unit, like 512m or 2g", c.String("memory"))
		}
	}
	if c.IsSet("cpus") {
		if machine.CPUQuota, err = units.ParseCPUs(c.String("cpus")); err != nil {
			return machine, fmt.Errorf("--cpus %w", err)
		}
	}
	return machine, nil
}

// resolveLocalTarget returns the JVM that would run on this machine, overridden by the flags.
// The JDK is zero if --jdk is set. defaultJava is the JVET_JAVA setting.
func resolveLocalTarget(c *cli.Context, defaultJava string) (hotspot.Target, jdk.JDK, error) {
	target, err := parseTargetFlags(c)
	if err != nil {
		return target, jdk.JDK{}, err
	}
	local, _ := limits.Read()
	target.Machine, target.Host = overrideLimits(local, target.Machine), hostfs.Local{}
	if c.IsSet("jdk") {
		if c.IsSet("java") {
			err = errors.New("use --jdk or --java, not both")
		}
		return target, jdk.JDK{}, err
	}
	if c.IsSet("java") {
		defaultJava = c.String("java")
	}
	installed, err := jdk.Find(defaultJava)
	if err != nil {
		return target, installed, fmt.Errorf("%w, or name a version with --jdk", err)
	}
	target.Build = installed.Build
	return target, installed, nil
}

// overrideLimits describes a container with the requested limits on a host that is large enough for it.
// The other properties of the local cgroup do not apply to that container.
func overrideLimits(local, requested jvm.Machine) jvm.Machine {
	if requested == (jvm.Machine{}) {
		return local
	}
	return jvm.Machine{
		HostMemory:  max(local.HostMemory, requested.MemoryLimit),
		HostCPUs:    max(local.HostCPUs, int(math.Ceil(requested.CPUQuota))),
		MemoryLimit: cmp.Or(requested.MemoryLimit, local.MemoryLimit),
		CPUQuota:    cmp.Or(requested.CPUQuota, local.CPUQuota),
	}
}
