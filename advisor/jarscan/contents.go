package jarscan

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// archiveContents collects the members of one archive.
type archiveContents struct {
	*index
	archive        *Archive
	isMultiRelease bool
	isApplication  bool // it has the layout of a war or of a Spring Boot jar
	classes        []classEntry
	nested         []member
	scriptEngines  string
}

func (c *archiveContents) addMember(name string, m member) error {
	if c.memberCount++; c.memberCount > maxMemberCount {
		return fmt.Errorf("the archives exceed the limit of %d members", maxMemberCount)
	}
	isContainerMember := strings.HasPrefix(name, "BOOT-INF/") || strings.HasPrefix(name, "WEB-INF/")
	if isContainerMember {
		_, name, _ = strings.Cut(name, "/")
		name, c.isApplication = strings.TrimPrefix(name, "classes/"), true
	}
	switch {
	case strings.HasSuffix(name, ".class"):
		return c.addClass(strings.TrimSuffix(name, ".class"), m)
	case isContainerMember && strings.HasPrefix(name, "lib") && HasArchiveExtension(name):
		c.nested = append(c.nested, m)
	case strings.EqualFold(filepath.Ext(c.archive.Path), ".ear") && HasArchiveExtension(name):
		c.nested, c.isApplication = append(c.nested, m), true
	case strings.HasPrefix(name, "META-INF/maven/") && strings.HasSuffix(name, "/pom.properties"):
		c.archive.poms = append(c.archive.poms, m)
	case name == "META-INF/services/javax.script.ScriptEngineFactory":
		const maxRegistrationSize = 4 << 10
		content, _ := c.reader.read(m)
		c.scriptEngines = strings.ToLower(string(content[:min(len(content), maxRegistrationSize)]))
	}
	return nil
}

func (c *archiveContents) addClass(name string, m member) error {
	var version uint64
	if rest, isVersioned := strings.CutPrefix(name, "META-INF/versions/"); isVersioned {
		number, class, _ := strings.Cut(rest, "/")
		version, _ = strconv.ParseUint(number, 10, 16)
		if major := c.request.Release.Major; !c.isMultiRelease || major < 9 || version == 0 || int(version) > major {
			return nil
		}
		name = class
	}
	if c.expandedSize += min(m.getSize(), maxMemberSize); c.expandedSize > maxExpandedSize {
		return fmt.Errorf("the class files exceed the limit of %s", maxExpandedSize)
	}
	c.classes = append(c.classes, classEntry{member: m, name: name, archive: c.archive, version: uint16(version)})
	c.classes[len(c.classes)-1].distance.Store(Unreachable)
	return nil
}

// finish adds the classes to the archive's scope, and then the nested archives.
func (c *archiveContents) finish(ctx context.Context, depth int) {
	archive := c.archive
	if c.isApplication && c.request.areIndependent {
		archive.scope = &scope{classes: map[string]*classEntry{}, parent: archive.scope}
	}
	archive.order, c.archives = len(c.archives), append(c.archives, archive)
	archive.classes = c.classes
	archive.scope.scriptEngines += c.scriptEngines
	archive.isInContainer = archive.isInContainer || c.isApplication
	if len(archive.scope.classes) == 0 {
		archive.scope.classes = make(map[string]*classEntry, len(c.classes))
	}
	c.entries = slices.Grow(c.entries, len(c.classes))
	newestVersions := c.findNewestVersions()
	for position := range c.classes {
		entry := &c.classes[position]
		if entry.version < newestVersions[entry.name] {
			continue
		}
		isShadowed := archive.scope.classes[entry.name] != nil
		if entry.name == "module-info" {
			c.readModuleInfo(entry)
			continue
		} else if !isShadowed {
			archive.scope.classes[entry.name] = entry
		}
		if !isShadowed || c.request.areIndependent {
			c.entries = append(c.entries, entry)
			archive.ClassCount++
		}
	}
	for _, nested := range c.nested {
		if ctx.Err() == nil {
			c.addNested(ctx, archive, nested, depth+1)
		}
	}
}

// findNewestVersions returns the newest version of each class that has one under META-INF/versions.
func (c *archiveContents) findNewestVersions() map[string]uint16 {
	newest := map[string]uint16{}
	for position := range c.classes {
		if entry := &c.classes[position]; entry.version > 0 {
			newest[entry.name] = max(newest[entry.name], entry.version)
		}
	}
	return newest
}

// readCoordinates returns the Maven coordinates of archive, or "". A shaded jar also has the poms of its dependencies,
// and may lack its own, so the artifact must match the file name.
func (x *index) readCoordinates(archive *Archive) string {
	var coordinates, bestArtifact string
	stem := strings.TrimSuffix(filepath.Base(archive.Path), filepath.Ext(archive.Path))
	for _, pom := range archive.poms {
		content, _ := x.reader.read(pom)
		properties := map[string]string{}
		for line := range strings.Lines(string(content)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			properties[key] = value
		}
		group, artifact := properties["groupId"], properties["artifactId"]
		isOwn := strings.HasPrefix(stem, artifact) || strings.HasPrefix(artifact, stem) && len(archive.poms) == 1
		if isOwn && group != "" && len(artifact) > len(bestArtifact) {
			coordinates, bestArtifact = strings.TrimSuffix(group+":"+artifact+":"+properties["version"], ":"), artifact
		}
	}
	return coordinates
}
