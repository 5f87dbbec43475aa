package cli

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"
)

const defaultExplainedAgent = "claude-code"

func newExplainCommand() *cobra.Command {
	var agent string
	c := &cobra.Command{
		Use:   "explain [-- COMMAND...]",
		Short: "Show a call's needs and widths, and what would happen",
		Long: `Show what a call needs, the widths at which an approval could be remembered, and what
'precedent check' would say. Nothing is run, asked, spent or recorded.

Give a shell command to run from this directory, or send a call on stdin as for check.
One argument is a whole command line. Several are the words of one command.`,
		Example: `  precedent explain -- go test ./...
  precedent explain --agent codex -- 'make && git push --force'
  precedent explain --json < call.json`,
		RunE: withGate(func(in *invocation) error {
			call, err := readCallToExplain(in)
			if err != nil {
				return err
			}
			call.Agent = cmp.Or(agent, call.Agent)
			explanation, err := in.gate.Explain(in.ctx, call)
			return printResult(in, explanation, err, func(e gate.Explanation) { in.printExplanation(call.Agent, e) })
		}),
	}
	c.Flags().StringVar(&agent, "agent", "", "the `NAME` of the agent that calls (default for a command: "+defaultExplainedAgent+")")
	c.Flags().SetInterspersed(false)
	return withJSONFlag(c)
}

func readCallToExplain(in *invocation) (call toolcall.Call, err error) {
	if len(in.args) == 0 {
		return readCallFromStdin(in.cmd)
	}
	command, err := quoteCommandLine(in.args)
	if err != nil {
		return call, err
	}
	call = toolcall.Call{Agent: defaultExplainedAgent, Tool: "Bash"}
	if call.Input, err = json.Marshal(map[string]string{"command": command}); err != nil {
		return call, usagef("the command is not UTF-8 text")
	}
	call.Cwd, err = os.Getwd()
	return call, err
}

// quoteCommandLine restores the quoting that the user's shell removed.
func quoteCommandLine(words []string) (line string, err error) {
	if len(words) == 1 {
		return words[0], nil
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return "", fmt.Errorf("word %d of the command: %w", i+1, err)
		}
	}
	return strings.Join(quoted, " "), nil
}

func (p *printer) printExplanation(agent string, e gate.Explanation) {
	p.line("%s uses %s in %s", p.bold(agent), p.bold(e.Tool), e.Purpose)
	p.printQuoted(e.Summary)
	p.printNeeds(e.Needs, true)
	outcome := p.red("It would be refused")
	if e.Allowed {
		outcome = p.green("It would run")
	} else if e.Asks {
		outcome = p.yellow("It would go to a person")
	}
	p.line("%s (%s). The agent would be told:", outcome, e.Reason)
	p.printHanging("  ", len("  "), e.Message)
}
