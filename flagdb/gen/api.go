package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"jvet/flagdb/api"
	"jvet/flagdb/lazyinit"
)

// generateAPITable returns the compressed table of package api for the JDKs in homes.
func generateAPITable(homes []string) ([]byte, error) {
	measured, signatures := symbolSet{}, symbolSet{}
	var measuredReleases api.Releases
	for _, home := range homes {
		release, err := measured.addJDK(home)
		if err == nil && release.First() == api.Newest {
			err = signatures.addSignatures(home)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", home, err)
		}
		measuredReleases |= release
	}
	if measuredReleases.First() != api.Oldest || measuredReleases.Last() != api.Newest {
		return nil, fmt.Errorf("the JDKs must range from api.Oldest (%d) to api.Newest (%d)", api.Oldest, api.Newest)
	}
	for key, releases := range measured {
		measured[key] = interpolateReleases(releases, measuredReleases, signatures[key])
	}
	lazyinit.Compress.Init()
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll([]byte(measured.formatTable()), nil), nil
}

// interpolateReleases extends a symbol's releases to those that were not measured. If the adjacent measured releases
// disagree, the releases from ct.sym decide. A symbol that is not in ct.sym counts as present, which causes no false alarm.
func interpolateReleases(releases, measured, fromSignatures api.Releases) api.Releases {
	for major := api.Oldest; major < api.Newest; major++ {
		if measured.Contains(major) {
			continue
		}
		isInPrevious, isInNext := releases.Contains((measured & (1<<major - 1)).Last()), releases.Contains(major+(measured>>major).First())
		if isInPrevious && isInNext || isInPrevious != isInNext && (fromSignatures == 0 || fromSignatures.Contains(major)) {
			releases |= 1 << major
		}
	}
	return releases
}

func (s symbolSet) formatTable() string {
	names := map[symbol][]string{} // by kind and owner
	for key := range s {
		list := symbol{kind: key.kind, owner: key.owner}
		names[list] = append(names[list], key.name)
	}
	listNames := func(kind symbolKind, owner string) []string {
		return slices.Sorted(slices.Values(names[symbol{kind: kind, owner: owner}]))
	}
	isLinkable := map[string]bool{} // a class of an exported package, or a supertype of one
	var markLinkable func(class string)
	markLinkable = func(class string) {
		if !isLinkable[class] {
			isLinkable[class] = true
			for _, parent := range listNames(supertype, class) {
				markLinkable(parent)
			}
		}
	}
	isExported := func(class string) bool { return len(listNames(exportedPackage, getPackageName(class))) > 0 }
	for key := range s {
		if key.kind == publicClass && isExported(key.owner) {
			markLinkable(key.owner)
		}
	}
	var rows []string
	for key, releases := range s {
		formatList := func(kind symbolKind, isIncluded bool) string {
			if !isIncluded {
				return ""
			}
			items := listNames(kind, key.owner)
			for i, name := range items {
				if own := s[symbol{kind, key.owner, name}]; own != releases && kind != supertype {
					items[i] += "@" + own.String()
				}
			}
			return strings.Join(items, " ")
		}
		switch hasMembers := isLinkable[key.owner]; {
		case key.kind == modulePackage:
			rows = append(rows, fmt.Sprintf("%s/\t%s\t%s\t%s\t%s\n", key.owner, key.name, releases,
				s[symbol{exportedPackage, key.owner, key.name}], s[symbol{openPackage, key.owner, key.name}]))
		case key.kind == anyClass && (hasMembers || isExported(key.owner) || s[symbol{publicClass, key.owner, ""}] != 0):
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\n", key.owner, releases,
				formatList(supertype, hasMembers), formatList(visibleMember, hasMembers), formatList(hiddenName, true)))
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, "")
}
