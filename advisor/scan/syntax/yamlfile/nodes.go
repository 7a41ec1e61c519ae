package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// resolveAlias follows an alias.
func resolveAlias(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// pair is a key of a mapping with its value.
type pair struct{ key, value *yaml.Node }

// listPairs returns a mapping's entries, then those that it merges in with << and does not override.
func listPairs(node *yaml.Node, depth int) []pair {
	var child, merged []pair
	if node = resolveAlias(node); node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for entry := range slices.Chunk(node.Content, 2) {
		switch value := resolveAlias(entry[1]); {
		case entry[0].Value != "<<":
			child = append(child, pair{entry[0], entry[1]})
		case depth >= maxMergeDepth:
		case value.Kind == yaml.SequenceNode:
			for _, base := range value.Content[:min(len(value.Content), maxMerges)] {
				merged = append(merged, listPairs(base, depth+1)...)
			}
		default:
			merged = append(merged, listPairs(value, depth+1)...)
		}
	}
	if len(merged) == 0 {
		return child
	}
	seen := map[string]bool{}
	for _, p := range child {
		seen[p.key.Value] = true
	}
	for _, p := range merged {
		if !seen[p.key.Value] {
			child, seen[p.key.Value] = append(child, p), true
		}
	}
	return child
}

// A mapping can merge itself, so merges are limited, to values above those of real Compose and CI files.
const (
	maxMergeDepth = 4
	maxMerges     = 8
)

// findNode returns the node at the path keys below node, or nil if a key is missing.
func findNode(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		entries := listPairs(node, 0)
		i := slices.IndexFunc(entries, func(p pair) bool { return p.key.Value == key })
		if i < 0 {
			return nil
		}
		node = resolveAlias(entries[i].value)
	}
	return node
}

// findValue is findNode for a scalar. It returns "" if a key is missing.
func findValue(node *yaml.Node, keys ...string) string {
	if node = findNode(node, keys...); node != nil {
		return node.Value
	}
	return ""
}
