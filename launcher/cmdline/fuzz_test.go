package cmdline_test

import (
	"slices"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// FuzzOptionSources parses arguments, variables and the three kinds of options file, and then applies a patch. If the
// command line has no diagnostic, the patch must change exactly one option.
func FuzzOptionSources(f *testing.F) {
	f.Add("-Xmx1g @args -jar x y", `-Da="b c" -XX:VMOptionsFile=options`, "# heap\n-Xms1g '-Db=#\\n' --add-opens a=c\r\n-XX:Flags=flags", "-Dc='d e' -Xss1m", "+UseG1GC # x\nNewRatio=2", uint8(21), uint8(3))
	f.Add("@args last", "@args", "-cp . -Da=\"b\\\n  c\" Main first", "", "", uint8(8), uint8(0))
	f.Fuzz(func(t *testing.T, args, variable, argFile, optionsFile, flagsFile string, major, removedIndex uint8) {
		if strings.ContainsAny(args+variable+argFile+optionsFile, "/\x00") {
			t.Skip("it could name any file, or cannot be an argument")
		}
		tokens := listTokenTexts(cmdline.SplitArgFile(argFile))
		assertEqual(t, "tokens of the joined file", listTokenTexts(cmdline.SplitArgFile(cmdline.JoinArgFile(tokens)+"\n")), tokens)

		source := []jvm.Source{jvm.ToolOptions, jvm.JDKOptions, jvm.OverrideOptions}[major%3]
		line := cmdline.ParseEdited(flagdb.Release{Major: int(major % 30)}, strings.Split(args, " "), []string{string(source) + "=" + variable},
			map[string]string{"args": argFile, "options": optionsFile, "flags": flagsFile})
		if len(line.Options) == 0 {
			return
		}
		const added = "-Dadded=1"
		removed := line.Options[int(removedIndex)%len(line.Options)].Text
		patched := line.WithPatch(jvm.Patch{Remove: []string{removed}, Add: []string{added}})
		// Removing an option that affects parsing changes more.
		changesParsing := slices.ContainsFunc([]string{"-XX:Flags", "-XX:VMOptionsFile", "--disable-@files", "--source", "IgnoreUnrecognized"},
			func(name string) bool { return strings.Contains(removed, name) })
		if len(line.Diagnostics) > 0 || line.IsIncomplete || changesParsing || len(patched.Diagnostics) > 0 {
			return
		}
		isPatched := func(text string) bool { return text == removed || text == added }
		assertEqual(t, "other options", slices.DeleteFunc(listOptionTexts(patched.Options), isPatched), slices.DeleteFunc(listOptionTexts(line.Options), isPatched))
		assertEqual(t, "the added option is present", slices.Contains(listOptionTexts(patched.Options), added), true)
		assertEqual(t, "the removed option is present", slices.Contains(listOptionTexts(patched.Options), removed), removed == added)
		assertEqual(t, "program", slices.Concat(patched.Program, patched.AppArgs), slices.Concat(line.Program, line.AppArgs))
	})
}
