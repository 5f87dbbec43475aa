package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/internal/terminal"
	"github.com/precedent/precedent/toolcall"
	"github.com/spf13/cobra"
)

const verdictHelp = `Stdout is one line of JSON, {allowed, reason, pending?, id?, message}. The exit code is
  0  allowed
  2  refused
  3  a person must answer the question named in "pending"; send it again after that
  1  an error, which allows nothing`

// An errorReply is printed instead of a verdict, so that a caller that reads only stdout also stops.
type errorReply struct {
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason"`
	Error   string `json:"error"`
}

func newCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Decide a tool call that is about to run",
		Long: `Decide a tool call that is about to run, and record the decision.

Stdin is one JSON object, {agent, session?, cwd?, purpose?, tool, input}.
` + verdictHelp,
		Example: `  echo '{"agent":"builder","cwd":"'"$PWD"'","tool":"Bash","input":{"command":"go test ./..."}}' |
    precedent check`,
		Args:        requireArgCount(0, 0, "no arguments; send the call on stdin"),
		Annotations: map[string]string{repliesInJSON: "yes"},
		RunE: func(cmd *cobra.Command, args []string) error {
			call, err := readCallFromStdin(cmd)
			if err != nil {
				return err
			}
			return withGate(func(in *invocation) error { return in.printVerdict(in.gate.Check(in.ctx, call)) })(cmd, args)
		},
	}
}

func readCallFromStdin(cmd *cobra.Command) (call toolcall.Call, err error) {
	var data []byte
	if getTerminalStdin(cmd) == nil {
		if data, err = strictjson.ReadAll(cmd.InOrStdin()); err != nil {
			return call, fmt.Errorf("stdin: %w", err)
		}
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return call, usageError{errors.New("stdin is empty; send one JSON object with agent, tool and input")}
	}
	if err := strictjson.Decode(data, &call); err != nil {
		return call, fmt.Errorf("stdin: %w", err)
	}
	return call, nil
}

// getTerminalStdin returns stdin if it is a terminal, or else nil.
func getTerminalStdin(cmd *cobra.Command) *os.File {
	if file, ok := cmd.InOrStdin().(*os.File); ok && terminal.IsTerminal(file) {
		return file
	}
	return nil
}

func (in *invocation) printVerdict(v gate.Verdict, err error) error {
	if err != nil {
		return err
	}
	in.printJSON(v)
	switch {
	case v.Allowed:
		return nil
	case v.Pending != "":
		return exitPending
	}
	return exitRefused
}
