package startcache

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/launcher/state"
)

const (
	// minCheckInterval is the delay before a launch records its classes again, to find out whether the archive is incomplete.
	// The delay doubles with each check, so the cost of recording soon becomes negligible.
	minCheckInterval = time.Minute
	// maxFailureCount builds may fail in a row before launches stop recording for retryInterval.
	maxFailureCount = 3
	retryInterval   = 24 * time.Hour
)

// Launch is the part that the cache has in one launch.
type Launch struct {
	Options    []string // to add to the command line
	HasArchive bool
	// Lock is set if the launch records a class list. The caller must pass it to a process that calls Plan.BuildWhenRecorded.
	Lock *os.File
}

// PrepareLaunch returns the options that use the plan's archive, or record the classes for one. userOptions are the launch's own.
// The error reports a store that is unwritable or untrusted. The launch can proceed in any case.
func (p Plan) PrepareLaunch(userOptions []jvm.Option, canRecord bool) (Launch, error) {
	directory := p.Store.EntryPath(p.formatEntryName())
	metadata := readMetadata(directory)
	if p.Unsupported != "" && metadata.Version != 0 {
		return Launch{}, nil
	}
	if metadata.Fingerprint == "" || metadata.Fingerprint != p.computeFingerprint(metadata.ManifestJars) {
		failureCount := metadata.FailureCount
		if metadata.Fingerprint != "" {
			failureCount = 0
		}
		checkedAt := metadata.CheckedAt
		metadata = p.newMetadata()
		metadata.FailureCount, metadata.CheckedAt = failureCount, checkedAt
	}
	archive, err := findArchive(directory, metadata)
	if err != nil {
		return Launch{}, err
	}
	var launch Launch
	if launch.HasArchive = archive != ""; launch.HasArchive {
		state.MarkUsed(directory)
		// Without verification, a corrupt archive crashes the JVM.
		launch.Options = []string{"-XX:SharedArchiveFile=" + archive, "-XX:+VerifySharedSpaces"}
	}
	if canRecord && metadata.isRecordingDue(launch.HasArchive, time.Now()) {
		err = p.startRecording(&launch, metadata)
	}
	if len(launch.Options) > 0 {
		launch.Options = append(launch.Options, formatSilencingOption(p.JDK.Release, userOptions))
	}
	if launch.HasArchive || errors.Is(err, state.ErrLocked) {
		err = nil // an image's store is read-only, and concurrent launches record once
	}
	return launch, err
}

func (m Metadata) isRecordingDue(hasArchive bool, now time.Time) bool {
	switch sinceCheck := now.Sub(m.CheckedAt); {
	case m.FailureCount >= maxFailureCount:
		return sinceCheck > retryInterval
	case hasArchive:
		return sinceCheck > max(minCheckInterval, m.CheckedAt.Sub(m.BuiltAt))
	default:
		return true
	}
}

func (p Plan) startRecording(launch *Launch, metadata Metadata) error {
	directory, lock, err := p.openEntry()
	if err != nil {
		return err
	}
	if p.Unsupported != "" {
		metadata.Reason = p.Unsupported
		p.Store.Evict(maxStoreSize, maxEntryCount)
		return errors.Join(writeMetadata(directory, metadata), lock.Close())
	}
	// The builder resets the count, so it also counts builders that are killed with their container.
	metadata.FailureCount, metadata.CheckedAt = metadata.FailureCount+1, time.Now()
	if !launch.HasArchive {
		metadata.Reason = "the build has not finished; a container that exits sooner needs jvet cache build"
	}
	if err := writeMetadata(directory, metadata); err != nil {
		return errors.Join(err, lock.Close())
	}
	// A list that remains from a killed launch is built instead, without the cost of recording.
	if launch.Lock = lock; findClassList(directory) == "" {
		launch.Options = append(launch.Options, formatRecordingOption(p.JDK.Release, directory))
	}
	return nil
}

// formatRecordingOption returns the option that writes the class list. With %p, a child JVM that copies it writes another file.
func formatRecordingOption(release flagdb.Release, directory string) string {
	path := filepath.Join(directory, classListPrefix+"%p")
	if release.Major < 17 { // DumpLoadedClassList prints "skip writing class" on stdout
		return "-Xlog:class+load:file=" + path + ":tags:filecount=0"
	}
	return "-XX:DumpLoadedClassList=" + path
}
