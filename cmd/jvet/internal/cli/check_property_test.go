//go:build unix

package cli

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jvet/advisor/scan"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/rules"
	"jvet/testdata/jdks"
)

var (
	scriptCount = flag.Int("scripts", 200, "number of scripts that TestRepairLaunchEquivalence generates")
	scriptSeed  = flag.Uint64("script-seed", 1, "seed of TestRepairLaunchEquivalence")
)

// The statement templates of the generated scripts. «V» and «W» are scalar variables, «A» is an array,
// «OPTS» is a list of options, «OPT» is one option, «N» is unique, and «S» is a nested statement.
// A statement that starts with "bash:" is not POSIX.
var (
	repairableAssignments = []string{
		`«V»="«OPTS»"`, `«V»='«OPTS»'`, `«V»=«OPT»`, `export «V»="«OPTS»"`, `«V»="$«V» «OPTS»"`, `«V»="«OPTS» ${«V»}"`, `«V»="$«W» «OPTS»"`,
		`«V»="${«V»:+$«V» }«OPTS»"`, `echo "starting with $«V»" >&2`, `bash:«V»+=" «OPTS»"`, `bash:«A»=(«OPTS»)`, `bash:«A»+=("«OPT»" $«V»)`,
		`append«N»() { «V»="$«V» $1"; }; append«N» "«OPTS»"`, `append«N»() { «V»="$«V» $*"; }; append«N» «OPTS»`,
		`options«N»() { echo "«OPTS»"; }; «V»=$(options«N»)`, "«V»=$(cat <<END\n«OPTS»\n$«W»\nEND\n)",
		`OLD_IFS=$IFS; IFS=:; for d in $PATH; do :; done; IFS=$OLD_IFS`,
	}
	repairableLaunches = []string{
		`java $«V» -jar app.jar`, `java «OPTS» $«V» $«W» -cp "$MODE.jar" Main "$@"`, `nohup java ${«V»} «OPTS» -jar app.jar </dev/null`,
		`"$JAVA" $«V» Main`, `eval "java $«V» Main"`, `eval java '$«V»' «OPTS» Main`, `sh -c "java $«V» «OPTS» -jar app.jar"`,
		`CMD="java $«V» «OPTS» -jar app.jar"; $CMD`, `env LANG=C java $«V» Main`, `run«N»() { java "$@" Main; }; run«N» $«V» «OPTS»`,
		`bash:java "${«A»[@]}" $«V» Main`, `bash:command=(java «OPTS» $«V» -jar app.jar); "${command[@]}"`,
	}
	controlFlow = []string{
		`if [ "$MODE" = a ]; then «S»; fi`, `if [ "$MODE" = a ]; then «S»; else «S»; fi`, `case $MODE in a) «S» ;; *) «S» ;; esac`,
		`[ "$MODE" = b ] || { «S»; }`, `f«N»() { «S»; }; f«N»`, `f«N»() { «S»; }; «S»; f«N»`, `for i in 1 2; do «S»; «S»; done`,
	}
	unsafeStatements = []string{
		// Iteration and splitting.
		`for o in $«V»; do java $o Main; done`, `for o in «OPTS»; do java $o Main; done`, `bash:for o in "${«A»[@]}"; do java "$o" Main; done`,
		`GCS="-XX:+UseSerialGC -XX:+UseParallelGC"; for gc in $GCS; do java $gc Main; done`,
		`set -- $«V»; java $1 Main; tool $#`, `set -- «OPTS» x; shift; tool "$@"`, `set -- «OPTS»; for o; do java $o Main; done`,
		`echo $«V» | while read -r a b; do java $a Main; done`, "read -r a b <<END\n$«V»\nEND\njava $b Main", `bash:read -ra parts <<<"$«V»"; tool "${#parts[@]}"`,
		`printf '%s\n' $«V» | xargs -I{} java {} Main`, `(IFS=:; java $«V» Main)`, `IFS=,`, `bash:IFS=$'\n\t'`, `split«N»() { IFS=:; }; split«N»`,
		`bash:(IFS=,; java ${«A»[*]} Main; tool "${«A»[*]}")`,
		// Tests.
		`[ -n "$«V»" ] && tool set`, `[ -z "$«V»" ] && «V»=-Ddefault`, `if [ "x$«V»" = x ]; then tool empty; fi`, `test "$«V»" = "«OPT»" && tool equal`,
		`case "$«V»" in *MaxPerm*) tool perm ;; *G1*) tool g1 ;; "") tool empty ;; esac`, `case " $«V» " in *" -Dkeep"*) tool keep ;; esac`,
		`case $«V» in -D*) tool first ;; esac`, `case $«V» in *keep*) tool keep ;; esac`, `bash:[[ $«V» == *Sweep* ]] && tool cms`, `bash:[[ $«V» =~ Use.*GC ]] && tool gc`,
		`bash:[[ -z $«V» ]] || tool set`, `echo "$«V»" | grep -q Unlock && tool unlock`, `echo $«V» | grep -c XX >&3`, `echo "$«V»" | grep -qE 'Aggr|Xlog:' || tool no`,
		// Expansions.
		`java ${«V»:+-Dset $«V»} Main`, `java ${«V»:--Ddefault} Main`, `java ${«V»:-«OPTS»} «OPTS» Main`, `: "${«V»:=«OPTS»}"`, `java ${«V»:=«OPT»} Main`,
		`java ${«V»:+"$«V»"} Main`, `(java ${«V»:?} Main) 2>/dev/null`, `java -XX:MaxPermSize=${SIZE«N»:=64m} -Dsize=$SIZE«N» Main`,
		`java -XX:MaxPermSize=$(tool size; echo 1m) Main`, `java -XX:MaxPermSize=$((n«N»=4))m -Dn=$n«N» Main`, `tool ${#«V»}`, `java ${«V»% *} Main`,
		`«W»=${«V»#* }`, `«W»=$(echo $«V» | cut -d' ' -f2)`, `bash:«V»=${«V»/-XX:+UseConcMarkSweepGC/-Dreplaced}`, `bash:tool "${«V»:0:12}"`,
		`bash:java ${«A»[1]} Main`, `bash:java $«A» Main`, `bash:tool ${#«A»[@]}`, `bash:«A»[1]=-Dindexed`, `bash:unset '«A»[0]'`, `bash:java "${«A»[@]:1}" Main`,
		`«W»="$«V»$«W»"`, `«V»="$«V»-Dglued"`,
		// Reads by name.
		`bash:name=«V»; tool ${!name}`, `bash:p=JAVA; name=${p}_OPTS; tool ${!name}`, `bash:declare -n ref«N»=«V»; tool $ref«N»`, `name=«V»; eval "tool \$$name"`,
		`p=JAVA; eval "tool \${${p}_OPTS}"`, `eval 'tool $«V»'`, `eval "«W»=$«V»"`, `eval "«W»='$«V»'"`, `eval "java \"$«V»\" Main"`, `code='tool $«V»'; eval "$code"`,
		`export «V»; sh -c 'for o in $«V»; do java $o Main; done'`, `export «V»; tool "$(printenv «V»)"`, `trap 'tool $«V»' EXIT`,
		// Arguments that are not JVM options.
		`java "$«V»" Main`, `java -jar app.jar $«V»`, `java Main «OPTS»`, `java "-Dlist=$«V»" Main`, `java -cp $«V» Main`, `tool $«V»`, `tool --flag «OPT» last`,
		`tool --lang java «OPT» last`, `ARGS="--flag «OPT» last"; tool $ARGS`, `APP_OPTS="--flag $«V» last"; java Main $APP_OPTS`,
		`CMD="java -jar app.jar"; $CMD $«V»`, `CMD="java Main"; CMD="$CMD «OPTS»"; $CMD`, `CMD="tool --flag"; $CMD $«V»`,
		`second«N»() { java $2 Main; }; second«N» $«V» -Dlast`, `rest«N»() { shift; java "$@" Main; }; rest«N» «OPTS»`, `one«N»() { java "$1" Main; }; one«N» «OPT»`,
		`list«N»() { echo "$«V»"; }; list«N» | wc -w >&3`, "cat >list <<END\n$«V»\nEND\nwc -w <list >&3", `echo "$«V»" >list; wc -w <list >&3`,
	}
)

// scriptGenerator generates one script and a file that it sources.
type scriptGenerator struct {
	*rand.Rand
	isPOSIX, isRepairable bool
	options               []string
	uniqueCount           int
}

func (g *scriptGenerator) pickOne(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *scriptGenerator) generateOption() string {
	g.uniqueCount++
	return strings.ReplaceAll(g.pickOne(g.options...), "«N»", fmt.Sprint(g.uniqueCount))
}

var scriptPlaceholder = regexp.MustCompile(`«(OPTS|OPT|S)»`)

func (g *scriptGenerator) generateStatement(templates []string, depth int) string {
	template, needsBash := strings.CutPrefix(g.pickOne(templates...), "bash:")
	if needsBash && g.isPOSIX {
		return g.generateStatement(templates, depth)
	}
	g.uniqueCount++
	names := []string{"JAVA_OPTS", "JAVA_OPTS", "GC_OPTS", "JVM_EXTRA"}
	template = strings.NewReplacer("«V»", g.pickOne(names...), "«W»", g.pickOne(names...), "«A»", "jvm_args", "«N»", fmt.Sprint(g.uniqueCount)).Replace(template)
	return scriptPlaceholder.ReplaceAllStringFunc(template, func(placeholder string) string {
		if placeholder == "«S»" {
			return g.generateAnyStatement(depth + 1)
		}
		options := g.generateOption()
		for placeholder == "«OPTS»" && g.IntN(2) == 0 {
			options += " " + g.generateOption()
		}
		return options
	})
}

func (g *scriptGenerator) generateAnyStatement(depth int) string {
	switch n := g.IntN(10); {
	case n < 2 && depth < 2:
		return g.generateStatement(controlFlow, depth)
	case n < 5 && !g.isRepairable:
		return g.generateStatement(unsafeStatements, depth)
	case n < 9:
		return g.generateStatement(repairableAssignments, depth)
	}
	return g.generateStatement(repairableLaunches, depth)
}

// generateFiles returns start.sh and env.sh. If g.isRepairable is true, every option must be repaired.
func generateFiles(random *rand.Rand) (g *scriptGenerator, files map[string]string) {
	g = &scriptGenerator{Rand: random, isPOSIX: random.IntN(2) == 0, isRepairable: random.IntN(4) == 0}
	g.options = []string{"-Dkeep«N»", "-Xss«N»m", "-XX:MaxPermSize=«N»m", "-XX:+AggressiveOpts"}
	switch n := g.IntN(3); {
	case g.isRepairable || n == 0:
	case n == 1:
		g.options = append(g.options, "-XX:+UseConcMarkSweepGC", "-XX:+DebugNonSafepoints")
	default:
		g.options = append(g.options, "-Xloggc:gc.log", "-XX:+PrintGCDetails")
	}
	lines := []string{g.generateStatement(repairableAssignments, 0)}
	for range 1 + g.IntN(4) {
		lines = append(lines, g.generateAnyStatement(0))
	}
	lines = append(lines, g.generateStatement(repairableLaunches, 0))
	var sourced []string
	if g.IntN(3) == 0 {
		start := g.IntN(len(lines))
		end := start + 1 + g.IntN(len(lines)-start)
		sourced = slices.Clone(lines[start:end])
		lines = slices.Replace(lines, start, end, ". ./env.sh")
	}
	return g, map[string]string{"start.sh": strings.Join(lines, "\n") + "\n", "env.sh": strings.Join(sourced, "\n") + "\n"}
}

// recorder writes its name and arguments to descriptor 3.
const recorder = `#!/bin/sh
line=${0##*/}
for argument; do line="$line|$argument"; done
printf '%s\n' "$line" >&3
`

// recordLaunches runs start.sh and returns a line for each run of java or tool.
func recordLaunches(t *testing.T, shell, directory string, environment ...string) []string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "/bin/sh", "-c", `exec "$0" start.sh 3>&1 >/dev/null`, shell)
	command.Dir, command.Env = directory, environment
	output, _ := command.Output() // the script's last test may fail
	if ctx.Err() != nil {
		t.Fatalf("%s start.sh timed out", shell)
	}
	return slices.Collect(strings.Lines(string(output)))
}

var (
	obsoleteOption = regexp.MustCompile(`^-XX:(MaxPermSize=\d+m|\+AggressiveOpts)$`)
	unifiedLog     = regexp.MustCompile(`^-Xlog:gc(\*?)(?::(?:file=)?([\w.]+)[\w:,=]*)?$`)
)

// normalizeLaunch returns a recorded line in a form that a correct repair of the JVM options does not change.
func normalizeLaunch(line string) string {
	args := strings.Split(strings.TrimSuffix(line, "\n"), "|")
	if args[0] != "java" {
		return line
	}
	var kept []string
	isDetailed, usesG1, logFile := false, false, ""
	logs := map[string]bool{} // whether each destination gets the details
	for i, arg := range args[1:] {
		if !strings.HasPrefix(arg, "-") || arg == "-jar" || arg == "-cp" {
			kept = append(kept, args[i+1:]...)
			break
		}
		switch m := unifiedLog.FindStringSubmatch(arg); {
		case obsoleteOption.MatchString(arg) || arg == flagdb.UnlockDiagnostic:
		case arg == "-XX:+UseConcMarkSweepGC" || arg == "-XX:+UseG1GC":
			usesG1 = true
		case arg == "-XX:+PrintGCDetails":
			isDetailed = true
		case arg == "-Xloggc:gc.log":
			logFile = "gc.log"
		case m != nil:
			destination := strings.TrimPrefix(m[2], "stdout")
			logs[destination] = logs[destination] || m[1] == "*"
		case arg == "-XX:+DebugNonSafepoints" && slices.Contains(kept, arg): // a repeated option has no effect
		default:
			kept = append(kept, arg)
		}
	}
	if isDetailed || logFile != "" {
		logs[logFile] = logs[logFile] || isDetailed
	}
	return fmt.Sprintf("java %q G1=%t logs=%v", kept, usesG1, logs)
}

var wellFormedLaunch = regexp.MustCompile(`^java(\|-cp\|[^|]*|\|-[XD][^|\s]*)*\|(Main|-jar)[|\n]`)

var gluedOptions = regexp.MustCompile(`[^| ]-[XD]`)

// isMalformedLaunch reports whether java got several options as one argument, or no program.
// No JDK starts such a line, so it has no meaning to preserve.
func isMalformedLaunch(line string) bool {
	return !strings.HasPrefix(line, "tool") && (!wellFormedLaunch.MatchString(line) || gluedOptions.MatchString(line))
}

func normalizeLaunches(lines []string) (normalized []string) {
	for _, line := range lines {
		normalized = append(normalized, normalizeLaunch(line))
	}
	return normalized
}

func TestRepairLaunchEquivalence(t *testing.T) {
	for _, shell := range []string{"bash", "dash"} {
		if _, err := exec.LookPath(shell); err != nil {
			jdks.SkipOrFail(t, "%v", err)
		}
	}
	path := "PATH=" + writeFiles(t, map[string]string{"java": recorder, "tool": recorder}) + ":" + os.Getenv("PATH")
	settings := scan.Settings{Mode: scan.Fix, Stated: hotspot.Target{Release: flagdb.NewestUpdate(21), VM: flagdb.HotSpot}, Rules: rules.All()}
	repairedCount := 0
	for i := range *scriptCount {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			g, files := generateFiles(rand.New(rand.NewPCG(*scriptSeed, uint64(i))))
			original, repaired := writeFiles(t, files), writeFiles(t, files)
			result, err := scan.Paths(t.Context(), []string{repaired}, settings)
			if err != nil || result.Failed {
				t.Fatalf("scan: %v, %+v", err, result.Findings)
			}
			if len(result.Repairs) > 0 {
				repairedCount++
			} else if !g.isRepairable {
				return
			}
			description := fmt.Sprintf("start.sh:\n%senv.sh:\n%s\nrepaired start.sh:\n%srepaired env.sh:\n%s",
				files["start.sh"], files["env.sh"], jdks.ReadText(t, repaired, "start.sh"), jdks.ReadText(t, repaired, "env.sh"))
			shells := []string{"bash"}
			if g.isPOSIX {
				shells = append(shells, "dash")
			}
			for _, shell := range shells {
				for _, environment := range [][]string{{path, "JAVA=java", "MODE=a"}, {path, "JAVA=java", "MODE=b", "JAVA_OPTS=-Dinherited"}} {
					before, after := recordLaunches(t, shell, original, environment...), recordLaunches(t, shell, repaired, environment...)
					if all := strings.Join(after, ""); g.isRepairable && (strings.Contains(all, "MaxPermSize") || strings.Contains(all, "AggressiveOpts")) {
						t.Fatalf("a repairable script was not repaired:\n%s\n%+v", description, result.Findings)
					}
					for i := range min(len(before), len(after)) {
						if isMalformedLaunch(before[i]) {
							after[i] = before[i]
						}
					}
					if diff := cmp.Diff(normalizeLaunches(before), normalizeLaunches(after)); diff != "" {
						t.Fatalf("launches differ under %s with %q (-before +after):\n%s\n%s", shell, environment[2:], diff, description)
					}
				}
			}
		})
	}
	t.Logf("%d of %d scripts were repaired", repairedCount, *scriptCount)
}
