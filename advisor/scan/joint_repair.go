package scan

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/syntax"
)

// repairUnits repairs the files that scanFile has deferred, together with the others of their unit.
func (s *scanner) repairUnits(results []*fileResult) {
	var units [][]*repairTask
	indexes := map[*treeFile]int{}
	for _, result := range results {
		if result == nil || result.deferredRepair == nil {
			continue
		}
		task := result.deferredRepair
		unit := s.joins().findUnit(task.joined)
		if _, isKnown := indexes[unit]; !isKnown {
			indexes[unit], units = len(units), append(units, nil)
		}
		units[indexes[unit]] = append(units[indexes[unit]], task)
	}
	runInParallel(s.ctx, len(units), func(i int) { s.repairFiles(units[i]) })
}

// rejectUnmetChanges rejects, in the plan of each task, the changes to other files that their own plans do not make.
// The next attempt then omits the changes that depend on those.
func rejectUnmetChanges(tasks []*repairTask) (hasRejection bool) {
	made := map[sourcemap.Position][]string{}
	for _, task := range tasks {
		for _, change := range listOwnChanges(task.applied) {
			made[task.findPosition(change.Option.Offset)] = change.Replacements
		}
	}
	for _, task := range tasks {
		for _, change := range task.applied {
			if replacements, isMade := made[task.findPosition(change.Option.Offset)]; !isMade || !slices.Equal(replacements, change.Replacements) {
				task.rejections[change.Option.Offset] = rewrite.Rejection{Reason: "its file is not repaired"}
				task.after, hasRejection = nil, true
			}
		}
	}
	return hasRejection
}

// verifyLaunchers evaluates each launcher of the tasks with their new texts. If one has a new error, it rejects the
// changes to its members. Otherwise it returns the launchers' findings that the repair resolves.
func (s *scanner) verifyLaunchers(tasks []*repairTask) (resolved []positionKey, isVerified bool) {
	var launchers []*launcher
	files := editedFiles{texts: map[string]string{}}
	for _, task := range tasks {
		if len(listOwnChanges(task.applied)) > 0 {
			files.texts[task.path], launchers = task.after.source, append(launchers, task.launchers...)
		}
	}
	isDone := map[*launcher]bool{}
	for _, l := range launchers {
		if isDone[l] {
			continue
		}
		isDone[l], files.Files = true, s.joins().files
		doc, err := syntax.ReadInContext(l.path, files.applyEdit(extract.File{Path: l.path, Text: l.members[0].text}).Text, extract.Context{Release: s.Stated.Release, Files: files})
		after := s.evaluateForTarget(l.path, doc, s.Stated)
		if err != nil || after.hasNewError(l.evaluation) {
			l.rejectMembers(tasks)
			return nil, false
		}
		for _, finding := range slices.DeleteFunc(slices.Clone(l.findings), after.hasFinding) {
			resolved = append(resolved, newPositionKey(finding))
		}
	}
	return resolved, true
}

// hasNewError reports whether e has an error that before does not.
func (e *evaluation) hasNewError(before *evaluation) bool {
	return slices.ContainsFunc(e.findings, func(finding advisor.Finding) bool {
		return finding.Severity == advisor.Error && !before.hasFinding(finding)
	})
}

func (l *launcher) rejectMembers(tasks []*repairTask) {
	rejection := rewrite.Rejection{Reason: "the replacement would conflict with another option of the launch", Cause: sourcemap.Position{Path: l.path}}
	for _, task := range tasks {
		if slices.Contains(task.launchers, l) {
			for _, change := range task.applied {
				task.rejections[change.Option.Offset] = rejection
			}
			task.after = nil
		}
	}
}

// editedFiles is an extract.Files with the new text of the repaired files, by path.
type editedFiles struct {
	extract.Files
	texts map[string]string
}

func (e editedFiles) applyEdit(file extract.File) extract.File {
	if text, isEdited := e.texts[file.Path]; isEdited {
		file.Text = text
	}
	return file
}

// Resolve implements extract.Files.
func (e editedFiles) Resolve(from, reference string) (extract.File, bool) {
	file, found := e.Files.Resolve(from, reference)
	return e.applyEdit(file), found
}

// FindConfigMaps implements extract.Files.
func (e editedFiles) FindConfigMaps(from, name string) (files []extract.File) {
	for _, file := range e.Files.FindConfigMaps(from, name) {
		files = append(files, e.applyEdit(file))
	}
	return files
}
