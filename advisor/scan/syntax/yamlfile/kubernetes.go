package yamlfile

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v4"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/sourcemap"
)

// This file has what is particular to the environment of a Kubernetes container or a Compose service.

// detectComposeFile reports whether document describes Compose services.
func (y *parser) detectComposeFile(name string, document *yaml.Node) bool {
	services := listPairs(findNode(document, "services"), 0)
	if base, _ := extract.SplitFileName(name); len(services) == 0 || strings.Contains(base, "values") {
		return false
	} else if strings.Contains(base, "compose") {
		return true
	}
	return cmp.Or(findNode(services[0].value, "image"), findNode(services[0].value, "build")) != nil && findNode(services[0].value, "image", "repository") == nil
}

// newComposeScope returns the scope of a Compose file, which interpolates the variables of .env and not those of its services.
func newComposeScope(s *extract.Scope, offset int) *extract.Scope {
	child := s.NewChild()
	child.Grammar, child.Host = extract.Compose, s.Doc.NewScope()
	child.Host.ReadEnvironmentFile(sourcemap.Text{{Value: ".env", Start: offset, End: offset}})
	return child
}

// readEnvironmentSources reads Compose's env_file and Kubernetes' envFrom, which the container's own variables override.
func (y *parser) readEnvironmentSources(s *extract.Scope, container *yaml.Node) {
	if files := findNode(container, "env_file"); files != nil {
		for _, file := range append([]*yaml.Node{files}, files.Content...) {
			if path, _ := y.mapScalar(cmp.Or(findNode(file, "path"), file)); path != nil {
				s.ReadEnvironmentFile(s.Interpolate(path))
			}
		}
	}
	sources, variables := findNode(container, "envFrom"), findNode(container, "env")
	if s.Grammar != extract.Kubernetes {
		return
	}
	s.DeclaredLater = map[string]bool{}
	for _, variable := range listElements(variables) {
		s.DeclaredLater[findValue(variable, "name")] = true
	}
	for _, source := range listElements(sources) {
		owner, data := y.findConfigMap(findValue(source, "configMapRef", "name"))
		if data == nil { // it may define any variable
			clear(s.DeclaredLater)
		}
		for _, p := range listPairs(data, 0) {
			s.DefineVariable(findValue(source, "prefix")+p.key.Value, owner.mapValue(resolveAlias(p.value)))
		}
	}
}

func listElements(sequence *yaml.Node) []*yaml.Node {
	if sequence == nil || sequence.Kind != yaml.SequenceNode {
		return nil
	}
	return sequence.Content
}

// readIndirectVariable reads {name: HEAP, valueFrom: …}.
func (y *parser) readIndirectVariable(s *extract.Scope, name string, source *yaml.Node) {
	owner, data := y.findConfigMap(findValue(source, "configMapKeyRef", "name"))
	if value := findNode(data, findValue(source, "configMapKeyRef", "key")); value != nil {
		s.DefineVariable(name, owner.mapValue(value))
	} else {
		s.StoreVariable(name, sourcemap.Text{sourcemap.NewUnknown(sourcemap.Span{})})
	}
}

// findConfigMap returns the data of the ConfigMap name, and the parser of its file. This file is searched first.
func (y *parser) findConfigMap(name string) (owner *parser, data *yaml.Node) {
	if name == "" || strings.Contains(name, extract.TemplateUnknownText) {
		return nil, nil
	}
	if y.doc.DependsOnContext = true; y.doc.Files == nil {
		return nil, nil
	}
	if data := y.searchConfigMap(name); data != nil {
		return y, data
	}
	for _, file := range y.doc.Files.FindConfigMaps(y.doc.Path, name) {
		owner := newParser(y.doc, y.doc.Include(file))
		if data := owner.searchConfigMap(name); data != nil {
			return owner, data
		}
	}
	return nil, nil
}

func (y *parser) searchConfigMap(name string) *yaml.Node {
	if y.configMaps == nil {
		y.configMaps = map[string]*yaml.Node{}
		_ = y.decodeDocuments(func(document *yaml.Node) { // the file's own check reports a syntax error
			if findValue(document, "kind") == "ConfigMap" {
				y.configMaps[findValue(document, "metadata", "name")] = findNode(document, "data")
			}
		})
	}
	return y.configMaps[name]
}
