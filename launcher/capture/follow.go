package capture

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sink receives the text of a log in chunks that may be split at any byte.
type Sink interface {
	io.Writer
	// MarkGap records that the JVM overwrote text before it was read.
	MarkGap()
}

// Follower reads a log across rotations. It identifies files by inode and keeps them open, so a file that the JVM
// renames or removes is still read to its end.
type Follower struct {
	dir, stem     string    // stem is the prefix of the log's file names, and may contain an unresolved %t
	launchTime    time.Time // older files belong to an earlier run
	rotationCount int       // the number of files in a full rotation; 0 if unknown
	runPrefix     string    // the prefix of all log names of the run; empty for the user's log

	queue    []*logFile    // oldest first; the JVM is writing the last
	finished []fs.FileInfo // the most recent files that were read to their end
	buffer   []byte
}

type logFile struct {
	*os.File
	info   fs.FileInfo // from the last Stat
	offset int64
}

// Follow returns a Follower for the log of the JVM with the given pid and launchTime.
func (p Plan) Follow(pid int, launchTime time.Time) *Follower {
	dir, name := filepath.Split(p.LogPath)
	f := &Follower{dir: cmp.Or(dir, "."), buffer: make([]byte, 32<<10)}
	id := strconv.Itoa(pid)
	if p.Legacy {
		id = "pid" + id
	}
	f.stem = strings.Replace(name, "%p", id, 1)
	if p.IsUserLog {
		f.launchTime = launchTime
	} else {
		f.rotationCount = logFileCount
		f.runPrefix, _, _ = strings.Cut(name, "%p")
	}
	return f
}

// HasLog reports whether a log file has been found.
func (f *Follower) HasLog() bool { return len(f.queue) > 0 }

// IsDiskFull reports whether the JVM may be unable to write the log.
func (f *Follower) IsDiskFull() bool { return !hasFreeSpace(f.dir, 1) }

// Read copies the text written since the last call to sink, and returns its length.
func (f *Follower) Read(sink Sink) (n int64) {
	isFirstRead := !f.HasLog()
	hasGap := f.mayHaveRotated() && f.queueNewFiles()
	if isFirstRead && len(f.queue) == f.rotationCount && f.HasLog() { // the oldest files may have been overwritten
		sink.MarkGap()
	}
	for len(f.queue) > 0 {
		file := f.queue[0]
		n += f.copyNewText(file, sink)
		if len(f.queue) == 1 {
			break
		}
		_ = file.Close()
		f.queue, f.finished = f.queue[1:], append(f.finished[max(0, len(f.finished)-7):], file.info)
		if hasGap {
			sink.MarkGap()
			hasGap = false
		}
	}
	return n
}

// copyNewText reads file only up to its current size, so that it returns even if the JVM writes continuously.
func (f *Follower) copyNewText(file *logFile, sink Sink) int64 {
	if info, err := file.Stat(); err == nil {
		file.info = info
	}
	if file.info.Size() < file.offset { // a rotation with one file truncates it in place
		file.offset = 0
		sink.MarkGap()
	}
	n, _ := io.CopyBuffer(sink, io.NewSectionReader(file, file.offset, file.info.Size()-file.offset), f.buffer)
	file.offset += n
	return n
}

// mayHaveRotated returns false if the current file still has the name that the JVM writes to.
func (f *Follower) mayHaveRotated() bool {
	if len(f.queue) == 0 {
		return true
	}
	file := f.queue[0]
	if name := filepath.Base(file.Name()); name != f.stem && !strings.HasSuffix(name, ".current") {
		return true
	}
	info, err := os.Stat(file.Name())
	return err != nil || !os.SameFile(info, file.info)
}

// queueNewFiles queues the files that are newer than the current one, and reports whether any may have been
// overwritten.
func (f *Follower) queueNewFiles() (hasGap bool) {
	files := f.openLogFiles()
	since, hasCurrent := f.launchTime, false
	if f.HasLog() {
		if info, err := f.queue[0].Stat(); err == nil {
			f.queue[0].info, since = info, info.ModTime()
		}
	}
	isFirstRead := !f.HasLog()
	for _, file := range files {
		isCurrent := !isFirstRead && os.SameFile(file.info, f.queue[0].info)
		hasCurrent = hasCurrent || isCurrent
		if isCurrent || file.info.ModTime().Before(since) || f.isKnownFile(file.info) {
			_ = file.Close()
		} else {
			f.queue = append(f.queue, file)
		}
	}
	return !isFirstRead && !hasCurrent && len(f.queue) > 1
}

// isKnownFile reports whether a file is queued or finished. The inode of a closed file may be reused, so its
// modification time must match too.
func (f *Follower) isKnownFile(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.queue, func(file *logFile) bool { return os.SameFile(file.info, info) }) ||
		slices.ContainsFunc(f.finished, func(done fs.FileInfo) bool {
			return os.SameFile(done, info) && done.ModTime().Equal(info.ModTime())
		})
}

// openLogFiles opens the log's files, oldest first. It returns nil if the JVM rotated them during the call.
func (f *Follower) openLogFiles() []*logFile {
	names := f.listLogNames()
	var files []*logFile
	for _, name := range names {
		if file, info, err := openRegularFile(filepath.Join(f.dir, name)); err == nil {
			files = append(files, &logFile{File: file, info: info})
		}
	}
	if len(names) > 0 && !slices.Equal(names, f.listLogNames()) {
		for _, file := range files {
			_ = file.Close()
		}
		return nil
	}
	// Modification times are coarse, so a new file may have the same time as its full predecessor.
	slices.SortFunc(files, func(a, b *logFile) int {
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), cmp.Compare(b.info.Size(), a.info.Size()))
	})
	return files
}

// listLogNames returns the file names that match STEM, STEM.N or STEM.N.current.
func (f *Follower) listLogNames() []string {
	all := listNames(f.dir)
	f.resolveTimePlaceholder(all)
	f.resolveWriterPID(all)
	return slices.DeleteFunc(all, func(name string) bool {
		suffix, ok := strings.CutPrefix(name, f.stem)
		return !ok || strings.Trim(strings.TrimSuffix(suffix, ".current"), ".0123456789") != "" || suffix != "" && suffix[0] != '.'
	})
}

// resolveWriterPID selects any log of the run if the launched process has written none. In that case the process is a
// script that started the JVM as its child.
func (f *Follower) resolveWriterPID(names []string) {
	findPrefix := func(start string) int {
		return slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, start) })
	}
	if i := findPrefix(f.runPrefix); f.runPrefix != "" && !f.HasLog() && i >= 0 && findPrefix(f.stem) < 0 {
		stem, _, _ := strings.Cut(names[i], ".")
		f.stem = stem + filepath.Ext(f.stem)
	}
}

// resolveTimePlaceholder replaces %t in the stem with the first time in names, which are sorted, that is not before the
// launch.
func (f *Follower) resolveTimePlaceholder(names []string) {
	const layout = "2006-01-02_15-04-05"
	before, after, found := strings.Cut(f.stem, "%t")
	if !found {
		return
	}
	for _, name := range names {
		rest, ok := strings.CutPrefix(name, before)
		if !ok || len(rest) < len(layout) || !strings.HasPrefix(rest[len(layout):], after) {
			continue
		}
		if fileTime, err := time.ParseInLocation(layout, rest[:len(layout)], time.Local); err == nil && fileTime.Unix() >= f.launchTime.Unix() {
			f.stem = before + rest[:len(layout)] + after
			return
		}
	}
}

// Close closes the open log files.
func (f *Follower) Close() {
	for _, file := range f.queue {
		_ = file.Close()
	}
}
