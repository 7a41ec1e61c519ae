package startcache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/launcher/limits"
)

const (
	dumpTimeout = 10 * time.Minute
	// An estimate: the dumps of applications with a few thousand classes peak at 70 to 180 MB.
	dumpBaseMemory     = 64 * units.MB
	dumpMemoryPerClass = 28 * units.KB
	// minFreeMemory must remain below the container's limit throughout a dump.
	minFreeMemory = 48 * units.MB
	// minFreeTaskCount covers the threads of a dump, which are about 20, and leaves most of the rest to the application.
	minFreeTaskCount    = 100
	memoryCheckInterval = 10 * time.Millisecond
)

var errLowMemory = errors.New("the container has too little free memory for the build; use jvet cache build")

// dumpVariant is one way to dump an archive.
type dumpVariant struct {
	jars       []string
	classes    classList
	isLinked   bool
	limitation string
}

// dumpWithFallbacks writes the most complete archive that the JVM accepts to path, and describes what it omits.
func (p Plan) dumpWithFallbacks(ctx context.Context, classes classList, path string) (limitation string, err error) {
	ctx, cancel := context.WithTimeout(ctx, dumpTimeout)
	defer cancel()
	ctx, stop := cancelOnLowMemory(ctx, dumpBaseMemory+dumpMemoryPerClass*units.Bytes(classes.countClasses()))
	defer stop()

	isLinked, builtinClasses := p.CanLink && !classes.hasAgent(), classes.withoutCustomLoaders()
	variants := []dumpVariant{{jars: p.Jars, classes: classes, isLinked: isLinked}}
	if len(p.Jars) == 0 {
		variants[0].limitation = "only JDK classes are archived, because the class path does not start with a jar"
	}
	if len(builtinClasses) < len(classes) {
		variants = append(variants, dumpVariant{p.Jars, builtinClasses, isLinked, "the classes of custom class loaders could not be archived"})
	}
	variants = append(variants, dumpVariant{nil, builtinClasses, false, "only JDK classes are archived, because the JVM rejected the class path"})
	for _, variant := range variants {
		if err = p.dumpVariant(ctx, variant, path); err == nil {
			return variant.limitation, nil
		} else if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
	}
	return "", err
}

// dumpVariant dumps an archive, and checks that the JVM can map it. Neither step runs application code.
func (p Plan) dumpVariant(ctx context.Context, variant dumpVariant, path string) error {
	listPath, argFilePath := path+".list", path+".args"
	defer os.Remove(listPath)
	defer os.Remove(argFilePath)
	// The class path may exceed the size limit of an argument.
	common := slices.Concat(p.Options, []string{
		"-XX:SharedArchiveFile=" + path, "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=" + path + ".crash",
		"-Xmx512m", "-XX:ActiveProcessorCount=2", "-Djava.class.path=" + strings.Join(variant.jars, string(filepath.ListSeparator)),
	})
	err := errors.Join(os.WriteFile(listPath, []byte(strings.Join(variant.classes, "")), 0o600), os.WriteFile(argFilePath, []byte(cmdline.JoinArgFile(common)), 0o600))
	if err != nil {
		return err
	}
	// Only G1 archives Java objects on every release. The other collectors can load them.
	dump := []string{"@" + argFilePath, "-Xshare:dump", "-XX:SharedClassListFile=" + listPath, "-XX:+UseG1GC"}
	if variant.isLinked {
		dump = append(dump, "-XX:+AOTClassLinking")
	}
	_ = os.Remove(path)
	for _, args := range [][]string{dump, {"@" + argFilePath, "-Xshare:on", "-version"}} {
		if output, err := p.JDK.NewCommand(ctx, args...).CombinedOutput(); err != nil {
			lines := strings.Split(strings.TrimSpace(string(output)), "\n")
			return fmt.Errorf("java %s failed with %w: %.200s", args[1], err, lines[len(lines)-1])
		}
	}
	return nil
}

// cancelOnLowMemory returns a context that errLowMemory cancels if the container does not have
// requiredMemory free at the start, or comes near its limit later. It also checks pids.max.
func cancelOnLowMemory(parent context.Context, requiredMemory units.Bytes) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	machine, cgroup := limits.Read()
	checkFreeMemory := func(required units.Bytes) {
		if machine.ContainerMemory()-cgroup.UnreclaimableBytes() < required {
			cancel(errLowMemory)
		}
	}
	if count, isLimited := cgroup.RemainingTaskCount(); isLimited && count < minFreeTaskCount {
		cancel(errors.New("the container is too close to pids.max for the build; use jvet cache build"))
	}
	if machine.ContainerMemory() > 0 {
		checkFreeMemory(requiredMemory + minFreeMemory)
		go func() {
			for ; ctx.Err() == nil; time.Sleep(memoryCheckInterval) {
				checkFreeMemory(minFreeMemory)
			}
		}()
	}
	return ctx, func() { cancel(nil) }
}
