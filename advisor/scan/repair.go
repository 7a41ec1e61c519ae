package scan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/launcher/atomicfile"
)

// Repair is the new content of one file.
type Repair struct {
	Changes []Change
	file    *file
	content []byte
	after   *evaluation
	// dependsOnOtherFiles is set if the repair is valid only together with that of another file.
	dependsOnOtherFiles bool
}

// Change is one replaced option, with its position before the repair.
type Change struct {
	Option       jvm.Option
	Replacements []string // none if it is removed
}

// String describes the change, with secrets masked.
func (c Change) String() string {
	switch {
	case len(c.Replacements) == 0:
		return "removed " + c.Option.String()
	case c.isSplit():
		return "split " + c.Option.String() + " into separate arguments"
	}
	return "replaced " + c.Option.String() + " with " + evidence.Options("replacement", c.Replacements...).String()
}

func (c Change) isSplit() bool {
	return len(c.Replacements) > 1 && strings.Join(c.Replacements, " ") == c.Option.Text
}

// rejectedChange is a change that needs a manual edit. Its finding is created at the end of the scan,
// because its cause may be in another file whose lines a repair moves.
type rejectedChange struct {
	Change
	rewrite.Rejection
}

// repairTask is the repair of one file.
type repairTask struct {
	*plan
	target *file
	joined *treeFile // set if the file is repaired together with others
	result *fileResult
	// requested and applied include the changes that the plan expects in other files.
	requested, applied []rewrite.Change
	after              *evaluation // nil if applied has to be computed
	fileRejection      rewrite.Rejection
}

// repairFiles computes the repair of tasks, writes it in Fix mode, and stores the remaining findings in their results.
func (s *scanner) repairFiles(tasks []*repairTask) {
	for _, task := range tasks {
		if task.requested = task.proposeSafeChanges(task.target, task.joined); len(task.requested) > 0 {
			task.fileRejection.Reason = task.target.checkWritable()
		}
	}
	var resolved []positionKey
	for isVerified := false; !isVerified; { // each further iteration rejects at least one change
		for _, task := range tasks {
			if task.fileRejection.Reason != "" {
				task.after = task.evaluation
			} else if task.after == nil {
				task.after, task.applied = task.applyChanges(task.requested)
			}
		}
		if !rejectUnmetChanges(tasks) {
			resolved, isVerified = s.verifyLaunchers(tasks)
		}
	}
	var repairs []Repair
	for _, task := range tasks {
		if changes := task.locateChanges(task.applied); len(changes) > 0 {
			repairs = append(repairs, Repair{
				file: task.target, content: task.target.encodeText(task.after.source), Changes: changes, after: task.after,
				dependsOnOtherFiles: len(changes) < len(task.applied),
			})
		}
	}
	failedFile, err := s.commitRepairs(repairs, resolved)
	for _, task := range tasks {
		if err != nil && len(task.applied) > 0 {
			task.after, task.applied, task.result.failed = task.evaluation, nil, true
			task.fileRejection.Reason = "the file cannot be replaced: " + formatCause(err)
			if failedFile != nil && failedFile != task.target {
				task.fileRejection = rewrite.Rejection{Reason: "it must change together with a file that cannot be replaced,", Cause: sourcemap.Position{Path: failedFile.path}}
			}
		}
		task.storeFindings()
	}
}

// commitRepairs records repairs and the findings that they resolve, and in Fix mode writes them first: all or none.
func (s *scanner) commitRepairs(repairs []Repair, resolved []positionKey) (failedFile *file, err error) {
	s.writeLock.RLock()
	defer s.writeLock.RUnlock()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	for i := 0; i < len(repairs) && s.Mode == Fix; i++ {
		if err := repairs[i].file.replaceContent(repairs[i].content); err != nil {
			for _, written := range repairs[:i] {
				err = errors.Join(err, atomicfile.Replace(written.file.resolved, []byte(written.file.raw)))
			}
			return repairs[i].file, err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.repairs = append(s.repairs, repairs...)
	for _, key := range resolved {
		s.resolvedByRepair[key] = true
	}
	return nil, nil
}

// storeFindings stores the findings that remain after the task, and its rejected changes, in its result.
func (t *repairTask) storeFindings() {
	remaining, displayed := t.after.findings, t.after
	if t.Mode == Diff { // the file is unchanged, so findings keep their original positions
		changed := map[jvm.Origin]bool{}
		for _, change := range t.locateChanges(t.applied) {
			changed[change.Option.Origin] = true
		}
		displayed = t.evaluation
		remaining = slices.DeleteFunc(slices.Clone(t.findings), func(f advisor.Finding) bool {
			return !t.after.hasFinding(f) || f.IsRepair && changed[f.Option.Origin]
		})
	}
	t.result.onDisk, t.result.findings = displayed.findings, remaining
	requested := listOwnChanges(t.requested)
	for i, change := range t.locateChanges(t.requested) {
		offset := requested[i].Option.Offset
		if replacements, suggested := t.suggestions[offset]; suggested {
			change.Replacements = replacements
		}
		if rejection := cmp.Or(t.fileRejection, t.rejections[offset]); rejection.Reason != "" {
			change.Option.Origin = displayed.locateOffset(displayed.offsets.Translate(offset))
			t.result.rejected = append(t.result.rejected, rejectedChange{change, rejection})
		}
	}
}

// locateChanges returns the changes to the plan's own file, with their positions.
func (p *plan) locateChanges(changes []rewrite.Change) []Change {
	if len(changes) == 0 {
		return nil
	}
	options := p.doc.Options()
	for _, change := range changes {
		if isForeign(change) {
			options = append(options, change.Option)
		}
	}
	references := extract.NewReferenceReplacer(options...)
	var located []Change
	for _, change := range listOwnChanges(changes) {
		option := jvm.Option{Text: references.Replace(change.Option.Text), Origin: p.locateOffset(change.Option.Offset)}
		located = append(located, Change{option, replaceEach(references, change.Replacements)})
	}
	return located
}
