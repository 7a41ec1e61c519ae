package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

func newCompletionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "Print a completion script for bash, zsh or fish",
		UsageText:   "jvet completion bash|zsh|fish",
		Description: "For bash and zsh: source <(jvet completion bash)\nFor fish:         jvet completion fish | source",
		Action: func(c *cli.Context) (err error) {
			var script string
			switch c.Args().First() {
			case "bash":
				script = buildBashCompletion(c.App)
			case "zsh":
				script = "(( $+functions[compdef] )) || { autoload -U compinit && compinit; }\n" +
					"autoload -U bashcompinit && bashcompinit\n" + buildBashCompletion(c.App)
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				err = errors.New("name a shell: jvet completion bash, zsh or fish")
			}
			if err == nil {
				_, err = fmt.Fprint(c.App.Writer, script)
			}
			return err
		},
	}
}

// buildBashCompletion embeds the candidates in the script, because calling jvet on each Tab could launch java.
func buildBashCompletion(app *cli.App) string {
	var names, cases []string
	for _, command := range app.VisibleCommands() {
		var flags []string
		for _, flag := range command.VisibleFlags() {
			flags = append(flags, "--"+flag.Names()[0])
		}
		names = append(names, command.Name)
		cases = append(cases, fmt.Sprintf("      %s) candidates='%s' ;;", command.Name, strings.Join(flags, " ")))
	}
	return fmt.Sprintf(`_jvet() {
  local word=${COMP_WORDS[COMP_CWORD]} candidates=
  if [[ $COMP_CWORD == 1 || ${COMP_WORDS[1]} == help ]]; then
    candidates='%s'
  elif [[ ${COMP_WORDS[1]} == completion ]]; then
    candidates='bash zsh fish'
  elif [[ $word == -* && $COMP_LINE != *' -- '* ]]; then
    case ${COMP_WORDS[1]} in
%s
    esac
  fi
  COMPREPLY=($(compgen -W "$candidates" -- "$word"))
}
complete -o default -F _jvet jvet
`, strings.Join(names, " "), strings.Join(cases, "\n"))
}
