package extract

import (
	"path"
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// AddCommand adds the options of one command, given as its expanded words.
func (s *Scope) AddCommand(words []sourcemap.Text) error {
	words = slices.DeleteFunc(slices.Clone(words), func(word sourcemap.Text) bool { return len(word) == 0 })
	if len(words) == 0 {
		return nil
	}
	offset := jvmargs.FindJava(s.Doc.Source, words)
	name := path.Base(words[0].String())
	if offset < 0 && jvmargs.IsTextTool(name) {
		return nil
	}
	if strings.HasPrefix(words[0].String(), "-") { // without arguments, a container runs its image's CMD
		s.Doc.AddConstraint(sourcemap.Join(words), Constraint{Reason: ReasonBecomesEmpty})
	}
	child := s.NewChild()
	defer child.Close()
	if slices.ContainsFunc(words, func(word sourcemap.Text) bool { return runsRemotely(word.String()) }) {
		child.Container = s.Doc.InternContainer(Container{Offset: words[0][0].Start})
		for _, word := range words {
			if imageReference.Get().MatchString(word.String()) {
				child.AddJDKSource(ImageSource, word)
			}
		}
	}
	before := words
	if offset >= 0 {
		before = words[:offset]
	}
	for i, word := range before {
		if i+1 < len(words) && (jvmargs.RunsScript(words[:i+1]) || offset < 0 && s.isJavaCommand(words[i+1])) {
			s.markReadsUsed()
			return child.ReadScript(words[i+1])
		}
		child.addSetting(before[:i], word)
	}
	switch {
	case offset >= 0:
		child.addJavaCommand(words[0], words[offset+1:])
	case jvmargs.MayBeOption(words[0]) || slices.Contains(jvmargs.Wrappers, name):
		child.AddGroup(child.CollectOptions(words, false))
	default:
		// The JDK's tools and sbt pass -J options on to their JVM.
		child.AddGroup(child.CollectOptions(slices.DeleteFunc(words, func(word sourcemap.Text) bool { return !strings.HasPrefix(word.String(), "-J-") }), false))
		return nil
	}
	s.markReadsUsed()
	return nil
}

var imageReference = lazyregexp.New(`^\w[\w./:-]*:[\w.-]+(@\S+)?$`)

// runsRemotely reports whether a program runs its command in a container or on another host.
func runsRemotely(program string) bool {
	return slices.Contains([]string{"docker", "podman", "kubectl", "ssh"}, program)
}

func (s *Scope) addJavaCommand(first sourcemap.Text, args []sourcemap.Text) {
	if end := jvmargs.FindEndOfWrapperArguments(args); end >= 0 {
		args = args[end+1:]
	}
	// "java" may be a user or container name, and $JAVA_CMD may include the program, so an unrecognized
	// option alone does not identify a java command.
	isJava := path.Base(first.String()) == "java" || slices.ContainsFunc(args, func(word sourcemap.Text) bool {
		return jvmargs.IsJVMOption(word.String()) || slices.Contains([]string{"-jar", "-cp", "-classpath"}, word.String())
	})
	group := s.CollectOptions(args, isJava)
	s.addEnvironmentOptions(&group)
	s.markReadsUsed()
	group.Offset, group.IsCommand, group.CommandSpan = first[0].Start, true, s.CommandSpan
	if home, found := strings.CutSuffix(first.String(), "/bin/java"); found && !first.StartsUnknown() {
		group.JavaHome, group.IsJavaHomeVariable = strings.TrimSuffix(home, "/jre"), first.HasKind(sourcemap.Expanded)
	}
	s.AddGroup(group)
}

// isJavaCommand reports whether word is an entire java command, as passed to ssh, tmux or "su -c".
func (s *Scope) isJavaCommand(word sourcemap.Text) bool {
	if !jvmargs.MentionsOption(word.String()) {
		return false
	}
	words := word.Fields()
	offset := jvmargs.FindJava(s.Doc.Source, words)
	return offset == 0 || offset > 0 && slices.Contains(jvmargs.Wrappers, words[0].String())
}

// addSetting adds the JVM options inside an argument: env JAVA_OPTS=…, -DargLine=…, --java-options ….
func (s *Scope) addSetting(before []sourcemap.Text, word sourcemap.Text) {
	if !jvmargs.MentionsOption(word.String()) {
		return
	}
	name, value, found := word.CutAssignment()
	if !found || jvmargs.IsJVMOption(name) {
		if name, value = "", word; len(before) > 0 && strings.HasPrefix(before[len(before)-1].String(), "--") {
			name = before[len(before)-1].String()
		}
	}
	if name = strings.TrimPrefix(name, "--env="); jvmargs.IsOptionsSetting(name) {
		s.SetVariable(name, value.WithItem(sourcemap.NewRequiredArgument(word)))
	}
}
