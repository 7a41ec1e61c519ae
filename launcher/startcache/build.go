package startcache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jvet/flagdb/units"
	"jvet/launcher/state"
)

const (
	maxStoreSize  = units.GB
	maxEntryCount = 200
	// stableListDuration is how long the class list of a running JVM must stay unchanged before its start-up counts as complete.
	stableListDuration = 5 * time.Second
	// maxRecordingDuration ends the wait for a JVM that keeps loading classes.
	maxRecordingDuration = 2 * time.Minute
	// minGrowthFactor is the ratio of recorded to archived classes that justifies a new archive.
	minGrowthFactor = 1.1
)

// BuildWhenRecorded builds the archive once hasExited is closed or the JVM has finished loading classes.
// The caller must have inherited Launch.Lock.
func (p Plan) BuildWhenRecorded(ctx context.Context, hasExited <-chan struct{}) error {
	directory := p.Store.EntryPath(p.formatEntryName())
	waitForStableList(ctx, directory, hasExited)
	err := p.buildArchive(ctx, directory)
	if errors.Is(err, errLowMemory) {
		select {
		case <-hasExited: // the application's memory is free now
			err = p.buildArchive(ctx, directory)
		case <-ctx.Done():
		case <-time.After(maxRecordingDuration): // a waiting builder also uses the container's memory
		}
	}
	return err
}

func waitForStableList(ctx context.Context, directory string, hasExited <-chan struct{}) {
	for start := time.Now(); time.Since(start) < maxRecordingDuration; {
		select {
		case <-ctx.Done():
			return
		case <-hasExited:
			return
		case <-time.After(stableListDuration / 2):
		}
		if info, err := os.Stat(findClassList(directory)); err == nil && time.Since(info.ModTime()) >= stableListDuration {
			return
		}
	}
}

// BuildNow calls runApplication with the options that record its classes, and then builds the archive.
// The archive is readable by other users if all the jars are.
func (p Plan) BuildNow(ctx context.Context, runApplication func(options []string) error) (Metadata, error) {
	if p.Unsupported != "" {
		return Metadata{}, errors.New(p.Unsupported)
	}
	directory, lock, err := p.openEntry()
	if err != nil {
		return Metadata{}, err
	}
	defer lock.Close()
	removeFilesExcept(directory, "")
	if err = runApplication([]string{formatRecordingOption(p.JDK.Release, directory)}); err != nil {
		return Metadata{}, errors.Join(err, os.RemoveAll(directory))
	}
	if err = errors.Join(writeMetadata(directory, p.newMetadata()), p.buildArchive(ctx, directory)); err != nil {
		return Metadata{}, err
	}
	metadata := readMetadata(directory)
	if slices.ContainsFunc(slices.Concat(p.Jars, metadata.ManifestJars), isPrivateFile) {
		return metadata, nil
	}
	return metadata, errors.Join(os.Chmod(directory, 0o755), os.Chmod(filepath.Join(directory, metadataName), 0o644),
		os.Chmod(filepath.Join(directory, metadata.ArchiveName), 0o444))
}

func isPrivateFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o004 == 0
}

// buildArchive builds from the entry's class list, and records the result in its metadata.
func (p Plan) buildArchive(ctx context.Context, directory string) error {
	previous, classes := readMetadata(directory), readClassList(findClassList(directory))
	metadata := p.newMetadata()
	metadata.ManifestJars = listManifestJars(p.Jars)
	metadata.Fingerprint, metadata.ClassCount = p.computeFingerprint(metadata.ManifestJars), classes.countClasses()
	archive, _ := findArchive(directory, previous)
	// The JVM silently ignores a corrupt archive, so only this check replaces one.
	hasValidArchive := archive != "" && previous.Fingerprint == metadata.Fingerprint && previous.ArchiveChecksum == computeChecksum(archive)

	var err error
	if hasValidArchive && float64(metadata.ClassCount) < minGrowthFactor*float64(previous.ClassCount) {
		metadata = previous
		metadata.FailureCount = 0
	} else if err = p.dumpAndInstall(ctx, directory, classes, &metadata); err != nil && hasValidArchive {
		metadata = previous
	} else if err != nil {
		metadata.FailureCount, metadata.Reason = previous.FailureCount, err.Error()
	}
	metadata.CheckedAt = time.Now()
	writeErr := writeMetadata(directory, metadata)
	if ctx.Err() == nil && !errors.Is(err, errLowMemory) { // otherwise a later attempt uses the class list
		removeFilesExcept(directory, metadata.ArchiveName)
	}
	p.Store.Evict(maxStoreSize, maxEntryCount)
	return errors.Join(err, writeErr)
}

// dumpAndInstall creates the archive and describes it in metadata.
func (p Plan) dumpAndInstall(ctx context.Context, directory string, classes classList, metadata *Metadata) error {
	if metadata.ClassCount == 0 {
		return errors.New("the JVM recorded no classes")
	}
	// A new name leaves the previous archive intact for launches that have already validated it.
	name := fmt.Sprintf("%x.jsa", time.Now().UnixNano())
	path := filepath.Join(directory, name)
	limitation, err := p.dumpWithFallbacks(ctx, classes, path)
	if err == nil && p.computeFingerprint(metadata.ManifestJars) != metadata.Fingerprint {
		err = errors.New("a jar or the JDK changed during the build")
	}
	var info fs.FileInfo
	if err == nil {
		err = errors.Join(os.Chmod(path, 0o400), os.Chtimes(path, time.Time{}, archiveModTime))
	}
	if err == nil {
		info, err = os.Stat(path)
	}
	if err != nil {
		_ = os.Remove(path)
		return err
	}
	metadata.ArchiveName, metadata.ArchiveSize, metadata.ArchiveChecksum = name, units.Bytes(info.Size()), computeChecksum(path)
	metadata.BuiltAt, metadata.Reason = time.Now(), limitation
	return nil
}

// removeFilesExcept removes class lists, temporary files and every archive except archiveName.
func removeFilesExcept(directory, archiveName string) {
	files, _ := os.ReadDir(directory)
	for _, file := range files {
		if name := file.Name(); name != archiveName && name != metadataName && name != state.LockName {
			_ = os.Remove(filepath.Join(directory, name))
		}
	}
}
