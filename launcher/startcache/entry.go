package startcache

import (
	"encoding/json"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"

	"jvet/flagdb/units"
	"jvet/launcher/atomicfile"
	"jvet/launcher/state"
)

// formatVersion changes with the layout of an entry. An entry of another version is rebuilt.
const formatVersion = 1

const metadataName = "entry.json"

// Metadata describes the archive of one plan, or the reason why there is none.
type Metadata struct {
	Version     int    `json:"version"`
	Application string `json:"application"`
	JDK         string `json:"jdk"`
	// Fingerprint identifies the files from which the archive was, or could not be, built.
	Fingerprint  string   `json:"fingerprint,omitempty"`
	ManifestJars []string `json:"manifest_jars,omitempty"`

	ArchiveName     string      `json:"archive,omitempty"`
	ArchiveSize     units.Bytes `json:"archive_bytes,omitempty"`
	ArchiveChecksum uint32      `json:"archive_crc32,omitempty"`
	ClassCount      int         `json:"class_count,omitempty"` // in the recorded list
	BuiltAt         time.Time   `json:"built_at,omitzero"`
	// CheckedAt is the time of the latest build, failed or not, or comparison with a new class list.
	CheckedAt    time.Time `json:"checked_at,omitzero"`
	FailureCount int       `json:"failure_count,omitempty"` // consecutive builds that failed or were interrupted
	// Reason explains a missing or partial archive.
	Reason string `json:"reason,omitempty"`
}

func (p Plan) newMetadata() Metadata {
	return Metadata{Version: formatVersion, Application: p.Application.Name, JDK: p.JDK.Release.String()}
}

// readMetadata returns the zero Metadata if the entry is missing, corrupt or of another version.
func readMetadata(directory string) Metadata {
	var metadata Metadata
	content, _ := os.ReadFile(filepath.Join(directory, metadataName))
	if json.Unmarshal(content, &metadata) != nil || metadata.Version != formatVersion {
		return Metadata{}
	}
	return metadata
}

func writeMetadata(directory string, metadata Metadata) error {
	content, err := json.Marshal(metadata)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(directory, metadataName), content)
}

// archiveModTime is the modification time of every archive, so that any later write is detectable without reading the file.
// It is the Unix epoch, which image builders that normalize times preserve.
var archiveModTime = time.Unix(0, 0)

// findArchive returns the path of the entry's archive, or "" if it is missing or was modified.
// The error reports an archive that another user could have written.
func findArchive(directory string, metadata Metadata) (string, error) {
	path := filepath.Join(directory, filepath.Base(metadata.ArchiveName))
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(metadata.ArchiveSize) || !info.ModTime().Equal(archiveModTime) {
		return "", nil //nolint:nilerr // it is rebuilt
	}
	return state.ResolveTrusted(path)
}

// computeChecksum returns the CRC-32 of the file at path, or 0 if it is unreadable.
func computeChecksum(path string) uint32 {
	checksum := crc32.NewIEEE()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(checksum, file)
	}
	return checksum.Sum32()
}

// Listing is one entry of "jvet cache list".
type Listing struct {
	Application string      `json:"application"`
	JDK         string      `json:"jdk"`
	IsUsable    bool        `json:"usable"`
	ClassCount  int         `json:"class_count,omitempty"`
	Size        units.Bytes `json:"size_bytes"`
	UsedAt      time.Time   `json:"used_at"`
	Reason      string      `json:"reason,omitempty"`
	Path        string      `json:"path"`
}

// List describes the entries of store, most recently used first.
func List(store state.Store) []Listing {
	listings := []Listing{}
	for _, entry := range store.ListEntries() {
		metadata := readMetadata(entry.Path)
		archive, err := findArchive(entry.Path, metadata)
		switch {
		case err != nil:
			metadata.Reason = err.Error()
		case metadata.Version == 0:
			metadata.Application, metadata.Reason = filepath.Base(entry.Path), "the entry is unreadable"
		case archive == "" && metadata.ArchiveName != "":
			metadata.Reason = "the archive was modified or removed; the next launch rebuilds it"
		}
		listings = append(listings, Listing{
			Application: metadata.Application, JDK: metadata.JDK, IsUsable: archive != "", ClassCount: metadata.ClassCount,
			Size: entry.Size, UsedAt: entry.UsedAt, Reason: metadata.Reason, Path: entry.Path,
		})
	}
	return listings
}
