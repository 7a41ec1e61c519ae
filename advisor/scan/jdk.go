package scan

import (
	"cmp"
	"slices"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
)

// namedJDK is a JDK that a file selects, with the position of the selection.
type namedJDK struct {
	flagdb.Build
	position sourcemap.Position
	isImage  bool
}

// jdkSelection is the JDK that a file selects for a group.
type jdkSelection struct {
	// build is the JDK to use without --jdk. Its release is unknown if the sources select none, or several.
	build flagdb.Build
	// candidates are all the JDKs that may run the group.
	candidates []namedJDK
	// uncertainty is set if build is reliable enough for a check but not for a repair.
	uncertainty rewrite.Rejection
	// isHost marks a build that is the installed java.
	isHost bool
}

type selectionKey struct {
	container *extract.Container
	javaHome  string
	offset    int
}

const (
	reasonImageInferred = "--jdk is not given, and the release is only inferred from the image"
	reasonOtherJDK      = "--jdk is not given, and another JDK may be selected"
)

func parseSource(path string, source extract.JDKSource) (jdk namedJDK, isCertain bool) {
	jdk.position, jdk.isImage = sourcemap.Position{Path: path, Offset: source.Offset}, source.Kind == extract.ImageSource
	switch source.Kind {
	case extract.ImageSource:
		jdk.Build, isCertain = parseImage(source.Text)
	case extract.VersionSource:
		if m := imagePatterns().leading.FindStringSubmatch(source.Text); m != nil {
			jdk.Build = parseBuild(m[1], "")
			break
		}
		fallthrough // openjdk8
	case extract.PathSource:
		jdk.Build = parsePath(source.Text)
	}
	return jdk, isCertain
}

// selectJDK returns the JDK that the file selects for group.
func (e *evaluation) selectJDK(group extract.Group) jdkSelection {
	key := selectionKey{container: group.Container}
	if !extract.IsSystemJavaHome(group.JavaHome) {
		key.javaHome, key.offset = group.JavaHome, group.Offset
	}
	selection, cached := e.selections[key]
	if cached {
		return selection
	}
	position := sourcemap.Position{Path: e.path, Offset: group.Offset}
	if build := parsePath(key.javaHome); build.Release.Known() {
		selection = jdkSelection{build: build, candidates: []namedJDK{{Build: build, position: position}}}
	} else {
		selection = e.selectFromSources(group.Container)
	}
	if key.javaHome != "" && (group.IsJavaHomeVariable || !parsePath(key.javaHome).Release.Known()) {
		selection.uncertainty = rewrite.Rejection{Reason: reasonOtherJDK, Cause: position}
	}
	e.selections[key] = selection
	return selection
}

// selectFromSources combines the image, or the installed java, with everything else that selects a JDK in the container.
func (e *evaluation) selectFromSources(c *extract.Container) (s jdkSelection) {
	var own []flagdb.Build
	if s.isHost = c == nil || c.OnHost; s.isHost && e.Installed != nil && !e.Stated.Release.Known() {
		own = append(own, e.Installed())
	}
	hasImage := slices.ContainsFunc(e.doc.JDKSources, func(source extract.JDKSource) bool {
		return source.Container == c && source.Kind == extract.ImageSource
	})
	for _, source := range e.doc.JDKSources {
		isOwn := source.Container == c && source.Kind != extract.VersionSource
		// Options without their own image, as in a ConfigMap or a CI file's variables, may run in any image of the file.
		if !isOwn && source.Kind != extract.VersionSource && (s.isHost || hasImage && !c.IsDefault) {
			continue
		}
		jdk, isCertain := parseSource(e.path, source)
		if jdk.Release.Known() {
			s.candidates = append(s.candidates, jdk)
		}
		isBase := isOwn && jdk.isImage && c != nil && source.Offset == c.ImageOffset
		switch confirms := len(own) > 0 && jdk.Release.Known() && own[0].Release.Major == jdk.Release.Major; {
		case isBase && (!isCertain || c.IsImageVariable):
			s.uncertainty = rewrite.Rejection{Reason: reasonImageInferred, Cause: jdk.position}
		case !isBase && !confirms && (isOwn || jdk.Release.Known() || !jdk.isImage):
			s.uncertainty = cmp.Or(s.uncertainty, rewrite.Rejection{Reason: reasonOtherJDK, Cause: jdk.position})
		}
		if isOwn {
			s.build.Vendor = cmp.Or(s.build.Vendor, jdk.Vendor)
			if jdk.Release.Known() {
				own = append(own, jdk.Build)
			}
		}
	}
	own = slices.DeleteFunc(own, func(b flagdb.Build) bool { return !b.Release.Known() })
	if len(own) > 0 && !slices.ContainsFunc(own, func(b flagdb.Build) bool { return b.Release.Major != own[0].Release.Major }) {
		s.build.Release, s.build.VM, s.build.Vendor = own[0].Release, own[0].VM, cmp.Or(s.build.Vendor, own[0].Vendor)
	}
	return s
}

// resolveTarget returns the target JVM of group. Its release is unknown if neither the settings nor
// the file specify one.
func (e *evaluation) resolveTarget(group extract.Group) hotspot.Target {
	target, container := e.Stated, group.Container
	if container != nil {
		target.Machine.MemoryLimit = cmp.Or(target.Machine.MemoryLimit, container.Machine.MemoryLimit)
		target.Machine.CPUQuota = cmp.Or(target.Machine.CPUQuota, container.Machine.CPUQuota)
		target.Machine.CPUShares = container.Machine.CPUShares
	}
	named := e.selectJDK(group).build
	if !target.Release.Known() {
		target.Build = named
		return target
	}
	if target.Vendor = cmp.Or(target.Vendor, named.Vendor); named.VM == flagdb.OpenJ9VM {
		target.VM = named.VM
	}
	return target
}
