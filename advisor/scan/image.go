package scan

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
)

const releasePattern = `((?:1\.)?\d{1,2}(?:u\d+|(?:\.\d+){0,2}(?:_\d{2,3})?))(?:$|[^\d])`

var imagePatterns = sync.OnceValue(func() (p struct{ publisher, jdkName, distribution, leading, labelled, selected *regexp.Regexp }) {
	// The repositories of JDK publishers, whose names and tags are reliable.
	p.publisher = regexp.MustCompile(`^((index\.|registry-1\.)?docker\.io/|public\.ecr\.aws/(docker/)?|mirror\.gcr\.io/)?((library/)?[^/]+` +
		`|(adoptopenjdk|azul|bellsoft|amazoncorretto|alibabadragonwell|arm64v8|amd64|redhat/ubi\d+|ubi\d+)/[^/]+)$` +
		`|^(gcr\.io/distroless|mcr\.microsoft\.com/(openjdk|java)|registry\.(access\.redhat\.com|redhat\.io)|ghcr\.io/graalvm|container-registry\.oracle\.com|icr\.io/appcafe)/`)
	// The tag of a JDK image starts with its release: eclipse-temurin:17-jre.
	p.jdkName = regexp.MustCompile(`^((adopt)?openjdk\D*|java|j(dk|re)(-community)?|(server)?jre|corretto|temurin|zulu\D*|liberica\D*)$`)
	// These names identify a distribution in any registry.
	p.distribution = regexp.MustCompile(`^(eclipse-temurin|amazoncorretto|zulu-openjdk\D*|liberica-\D*|sapmachine|ibm-?semeru-runtimes|ibmjava|dragonwell)$`)
	p.leading = regexp.MustCompile(`^(?:open-)?` + releasePattern)
	// Other images may label the release: maven:3.9-eclipse-temurin-21, tomcat:9-jdk8, distroless/java17.
	p.labelled = regexp.MustCompile(`(?:jdk|jre|java|temurin|corretto|zulu|sapmachine|semeru|liberica|dragonwell)-?` + releasePattern)
	p.selected = regexp.MustCompile(`(?:(?:jdk|java)[ /@=_]|java_home -v ?["']?)` + releasePattern)
	return p
})

// parseImage returns the JDK that an image reference indicates. isCertain is false for a private
// image, whose tag is usually its own version.
func parseImage(image string) (jdk flagdb.Build, isCertain bool) {
	reference, _, _ := strings.Cut(strings.ToLower(image), "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	patterns := imagePatterns()
	isPublished := patterns.publisher.MatchString(strings.TrimSuffix(reference, ":"+tag))
	if m := patterns.labelled.FindStringSubmatch(tag); m != nil {
		return parseBuild(m[1], reference), true
	}
	m := patterns.leading.FindStringSubmatch(tag)
	mentionsJDK := strings.Contains(tag, "-jdk") || strings.Contains(tag, "-jre") || m != nil && (strings.Contains(m[1], "u") || strings.HasPrefix(m[1], "1.8.0_"))
	if patterns.distribution.MatchString(name) || patterns.jdkName.MatchString(name) && (isPublished || mentionsJDK) {
		if m != nil {
			return parseBuild(m[1], reference), isPublished
		}
	}
	if m := patterns.labelled.FindStringSubmatch(name); m != nil {
		return parseBuild(m[1], reference), isPublished && strings.Contains(reference, "/")
	}
	return flagdb.Build{Vendor: detectVendor(reference)}, false
}

// parsePath returns the JDK that a path, a package name or a version manager's argument indicates.
func parsePath(text string) flagdb.Build {
	text = strings.ToLower(text)
	for _, pattern := range []*regexp.Regexp{imagePatterns().labelled, imagePatterns().selected} {
		if all := pattern.FindAllStringSubmatch(text, -1); all != nil {
			return parseBuild(all[len(all)-1][1], text)
		}
	}
	return flagdb.Build{Vendor: detectVendor(text)}
}

// A number outside this range is taken as the version of something other than the JDK.
const (
	// minImageRelease is the oldest release in the flag database.
	minImageRelease = 7
	// maxReleasesAhead covers the two JDK releases in the year after the database was generated.
	maxReleasesAhead = 2
)

// parseBuild returns the JDK of a version that was found in name. Its release is unknown if the version is not a JDK's.
func parseBuild(version, name string) flagdb.Build {
	// 17.0 means the newest update, as 17 does. After JDK 8, the suffix from _ is the build number.
	if !strings.HasPrefix(version, "1.") {
		version, _, _ = strings.Cut(version, "_")
	}
	if strings.Count(strings.TrimPrefix(version, "1."), ".") == 1 {
		version = strings.TrimSuffix(version, ".0")
	}
	build := flagdb.Build{Vendor: detectVendor(name)}
	release, err := flagdb.ParseRelease(version)
	if err != nil || release.Major < minImageRelease || release.Major > flagdb.Newest().Major+maxReleasesAhead {
		return build
	}
	build.Release, build.VM = release, flagdb.HotSpot
	if slices.ContainsFunc([]string{"openj9", "semeru", "ibmjava", "liberty"}, func(word string) bool { return strings.Contains(name, word) }) {
		build.VM = flagdb.OpenJ9VM
	}
	return build
}

type extendedBuild struct {
	vendor   string
	keywords []string
}

// extendedBuilds lists the vendors whose HotSpot has additional or backported flags, with the
// substrings that identify their images.
var extendedBuilds = []extendedBuild{
	{"SAP", []string{"sapmachine", "sapjvm"}},
	{"Alibaba", []string{"dragonwell"}},
	{"Tencent", []string{"kona"}},
	{"Huawei", []string{"bisheng"}},
	{"JetBrains", []string{"jetbrains", "jbr"}},
	{"GraalVM", []string{"graalvm"}},
	{"Azul", []string{"azul", "zulu"}},
	{"BellSoft", []string{"bellsoft", "liberica"}},
	{"Amazon", []string{"corretto"}},
	{"Microsoft", []string{"mcr.microsoft.com/openjdk"}},
	{"Red Hat", []string{"redhat.com/", "redhat.io/"}},
}

// detectVendor returns the vendor in extendedBuilds that name indicates, or "".
func detectVendor(name string) string {
	for _, build := range extendedBuilds {
		if slices.ContainsFunc(build.keywords, func(word string) bool { return strings.Contains(name, word) }) {
			return build.vendor
		}
	}
	return ""
}

// isExtendedBuild reports whether the target may have flags that the database lacks.
func isExtendedBuild(target hotspot.Target) bool {
	return target.Installed == "" && slices.ContainsFunc(extendedBuilds, func(build extendedBuild) bool { return strings.Contains(target.Vendor, build.vendor) })
}
