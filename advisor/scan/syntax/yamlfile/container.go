package yamlfile

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// parseContainer returns the image and the limits that node declares, or nil if it declares neither.
func (y *parser) parseContainer(node *yaml.Node, key string) *extract.Container {
	var c extract.Container
	if image := y.mapValue(findNode(node, "image")); image != nil {
		c.Image, c.ImageOffset = y.doc.NewScope().Interpolate(image).String(), image[0].Start
		c.IsImageVariable, c.IsDefault = c.Image != image.String(), key == "" || key == "default"
		if findNode(node, "build") != nil { // image names the result of the Compose build
			c.IsImageVariable = true
		}
	}
	if c.Machine = parseLimits(node); key == "containers" || key == "initContainers" {
		c.Machine.MemoryLimit, c.Machine.CPUQuota = cmp.Or(c.Machine.MemoryLimit, y.podLimits.MemoryLimit), cmp.Or(c.Machine.CPUQuota, y.podLimits.CPUQuota)
	}
	if c == (extract.Container{}) {
		return nil
	}
	if strings.HasPrefix(key, "x-") {
		c.Machine = jvm.Machine{} // Compose runs no extension, and a service that merges it may set other limits
	}
	c.Offset = y.FileOffset(y.offsetOf(node))
	return y.doc.InternContainer(c)
}

// sharesPerCPU converts a Kubernetes CPU request to cgroup v1 shares, from which some JDKs derive their CPU count.
const sharesPerCPU = 1024

// parseLimits returns the resources of a Kubernetes container or pod, or of a Compose service.
func parseLimits(node *yaml.Node) (machine jvm.Machine) {
	if resources := findNode(node, "resources"); resources != nil {
		machine.MemoryLimit = extract.DropImplausibleLimit(units.Bytes(parseQuantity(findValue(resources, "limits", "memory"))))
		machine.CPUQuota, _ = units.ParseCPUs(findValue(resources, "limits", "cpu"))
		request, _ := units.ParseCPUs(findValue(resources, "requests", "cpu"))
		machine.CPUShares = int(request * sharesPerCPU)
		return machine
	}
	limits := findNode(node, "deploy", "resources", "limits")
	machine.MemoryLimit = extract.ParseMemoryLimit(cmp.Or(findValue(limits, "memory"), findValue(node, "mem_limit")))
	machine.CPUQuota, _ = units.ParseCPUs(cmp.Or(findValue(limits, "cpus"), findValue(node, "cpus")))
	return machine
}

// parseChartLimits returns the top-level resources of a chart's values, if the file has no other resources.
func parseChartLimits(file string, root *yaml.Node, content string) jvm.Machine {
	if name, _ := extract.SplitFileName(file); !strings.Contains(name, "values") || len(resourcesKey.Get().FindAllStringIndex(content, 2)) != 1 {
		return jvm.Machine{}
	}
	return parseLimits(root)
}

var resourcesKey = lazyregexp.New(`(?m)^[ \t]*resources:`)

var isJDKVersionKey = lazyregexp.NewMatcher(`^(java|jdk)([_-]?versions?)?$`)

// recordJDKVersions records the releases that a CI matrix or a setup step names.
func (y *parser) recordJDKVersions(s *extract.Scope, node *yaml.Node) {
	for entry := range slices.Chunk(node.Content, 2) {
		if value := resolveAlias(entry[1]); isJDKVersionKey(entry[0].Value) && value.Kind != yaml.MappingNode {
			for _, scalar := range append([]*yaml.Node{value}, value.Content...) {
				version, _ := y.mapScalar(scalar)
				s.AddJDKSource(extract.VersionSource, version)
			}
		}
	}
}

// recordMountedJDK records a volume that is mounted at a JDK path.
func (y *parser) recordMountedJDK(s *extract.Scope, container *yaml.Node) {
	for _, key := range []string{"volumes", "volumeMounts"} {
		if mounts := findNode(container, key); mounts != nil {
			for _, mount := range mounts.Content {
				if path, _ := y.mapScalar(cmp.Or(findNode(mount, "mountPath"), findNode(mount, "target"), mount)); path != nil {
					s.RecordJDKArtifacts([]sourcemap.Text{path})
				}
			}
		}
	}
}

// parseQuantity reads a Kubernetes memory quantity, where 1G is 10⁹ and 1Gi is 2³⁰. It returns 0 for anything else.
// The API server writes 1.1Gi in thousandths of a byte, as 1181116006400m.
func parseQuantity(text string) float64 {
	number := strings.TrimRight(text, "mkKMGTi")
	n, err := units.ParseDecimal(number)
	unit, base := text[len(number):], 1000.0
	if binary, found := strings.CutSuffix(unit, "i"); found {
		unit, base = binary, 1024
	}
	power := slices.Index([]string{"m", "", "k", "M", "G", "T"}, strings.Replace(unit, "K", "k", 1))
	if n *= math.Pow(base, float64(power-1)); err != nil || power < 0 || n >= math.MaxInt64 {
		return 0
	}
	return n
}
