package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A command is one whole process. Its line and stdin may contain placeholders.
type command struct {
	line, stdin string
	// want is text that the end of its output must contain.
	want string
	exit int
	// once is for one that leaves nothing for a second run to do.
	once bool
	// emptyStore runs it on a store of its own.
	emptyStore bool
}

const evalCase = `{"op":"authorize","context":{"namespaceId":"team","actor":{"kind":"agent","agentId":"coder"},` +
	`"authority":{"kind":"human","userId":"ada"},"owner":{"kind":"human","userId":"ada"},"purpose":"study","traceId":"t",` +
	`"now":"2030-05-05T10:00:00Z"},"grants":[],"request":{"resource":{"namespace":"wiki","path":["home"]},"action":"read"}}`

// In every store, q1 is the answer that most calls cite.
var commands = []step{
	command{line: "version", want: "precedent"},
	command{line: "completion bash", want: "complete"},
	command{line: "__complete forget q", want: "q"},
	command{line: "install codex --dry-run", want: "dry run"},
	command{line: "uninstall codex --dry-run", want: "not in"},
	command{line: "doctor", want: "no agent has the hook", exit: 1},
	command{line: "status", want: "Remembered"},
	command{line: "login", want: "works once"},
	command{line: "check", stdin: "CALL", want: "no_precedent", exit: 3},
	command{line: "request --agent builder read:project/docs/**", want: "no_precedent", exit: 3},
	command{line: "explain -- go test ./...", want: "go test"},
	command{line: "eval", stdin: evalCase, want: "no_matching_grant"},
	command{line: "conformance", want: "pass"},
	command{line: "inbox --list", want: "asks to"},
	command{line: "inbox --refused", want: "refused"},
	command{line: "approve QUESTION --width folder", want: "forget"},
	command{line: "deny QUESTION", want: "forget"},
	command{line: "cancel QUESTION", want: "q"},
	command{line: "suggest --dry-run", want: "would have saved"},
	command{line: "suggest", want: "until you approve"},
	command{line: "list", want: "grant"},
	command{line: "list --limit 20", want: "COVERS"},
	command{line: "why q1", want: "go test"},
	command{line: "reach claude-code", want: "edit anything in"},
	command{line: "stats", want: "automatic answers"},
	command{line: "audit", want: "escalation.requested"},
	command{line: "audit --json", want: "escalation.requested"},
	command{line: "audit --limit 20", want: "escalation.requested"},
	command{line: "audit verify", want: "intact"},
	command{line: "forget ANSWER", want: "Forgot"},
	command{line: "narrow ANSWER --width exact", want: "Narrowed"},
	command{line: "renew q1", want: "Renewed"},
	command{line: "pause", want: "resume"},
	command{line: "resume", want: "unning"},
	command{line: "matcher list", want: "within"},
	command{line: "matcher disable jaccard", want: "jaccard"},
	command{line: "matcher enable jaccard", want: "jaccard"},
	command{line: "matcher shadow jaccard", want: "jaccard"},
	command{line: "matcher score jaccard --json", want: `"saved"`},
	command{line: "matcher backtest jaccard --json", want: `"failures":0`},
	command{line: "grant create --agent lead read:project/**", want: "Grant g"},
	command{line: "grant list", want: "lead"},
	command{line: "grant delegate GRANT --agent reviewer read:wiki/shared", want: "delegated from"},
	command{line: "grant revoke GRANT", want: "Revoked 1"},
	command{line: "token create --host platform", want: "prcd_"},
	command{line: "token list", want: "platform"},
	command{line: "token revoke TOKEN", want: "Revoked"},
	command{line: "export BACKUP", want: "Exported", once: true},
	command{line: "import BACKUP", want: "intact", once: true, emptyStore: true},
}

var dryRuns = []step{
	command{line: "forget q1 --dry-run", want: "dry run"},
	command{line: "forget --by ada --dry-run", want: "dry run"},
	command{line: "revoke --auto --dry-run", want: "dry run"},
}

// lastCommands delete many rows, so they run last.
var lastCommands = []step{
	command{line: "prune --before 80d", want: "intact", once: true},
	command{line: "revoke --auto", want: "Revoked", once: true},
	command{line: "forget --by ada", want: "Revoked", once: true},
}

func (c command) String() string { return c.line }

func (c command) isRepeatable() bool { return !c.once }

func (c command) measure(ctx context.Context, s *deployment) (time.Duration, error) {
	args := strings.Fields(c.line)
	stdin, err := s.expandPlaceholders(ctx, c.stdin)
	for i := 0; err == nil && i < len(args); i++ {
		args[i], err = s.expandPlaceholders(ctx, args[i])
	}
	if err != nil {
		return 0, err
	}
	// Write to a file, because the audit log is too large to buffer.
	output, err := os.CreateTemp(s.scratch, "output")
	if err != nil {
		return 0, err
	}
	defer os.Remove(output.Name())
	defer output.Close()
	store := s.Store
	if c.emptyStore {
		store.State = filepath.Join(s.scratch, "empty")
		defer os.RemoveAll(store.State)
	}
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Project(0), store.Env(), strings.NewReader(stdin), output, output
	start := time.Now()
	runErr := cmd.Run()
	took := time.Since(start)
	end, err := readTail(output)
	if cmd.ProcessState.ExitCode() != c.exit {
		return 0, errors.Join(fmt.Errorf("want exit status %d: %s", c.exit, end), runErr)
	}
	return took, errors.Join(err, expectSubstring(end, c.want))
}

func readTail(file *os.File) ([]byte, error) {
	const most = 1 << 20
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-most), most))
}
