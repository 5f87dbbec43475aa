package history

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestAddedWorktreeIsKnownToLaterCalls(t *testing.T) {
	run := func(verdict, command string) string {
		return fmt.Sprintf(`{"tool":"Bash","cwd":"/gone/app","verdict":%q,"input":{"command":%q}}`, verdict, command)
	}
	file := writeFile(t, filepath.Join(t.TempDir(), "calls"),
		run("deny", "git worktree add /gone/refused"), run("allow", "cd ../other && git worktree add /gone/foreign"),
		run("allow", "command git worktree add -q -b fix /gone/fix main"), run("allow", "ls"))
	expectEntries(t, mustRead(t, "", file), func(e Entry) string { return fmt.Sprint(e.Call.Worktrees) },
		"[/gone/app] [/gone/app] [/gone/app] [/gone/app /gone/fix]")
}

func TestCheckoutsOfOneFileAreWorktrees(t *testing.T) {
	a := writeFile(t, filepath.Join(t.TempDir(), "calls"),
		`{"tool":"t","session":"1","cwd":"/gone/app"}`, `{"tool":"t","session":"2","cwd":"/gone/fix"}`,
		`{"tool":"t","session":"3","cwd":"/gone/app/"}`)
	b := writeFile(t, filepath.Join(t.TempDir(), "calls"), `{"tool":"t","session":"1","cwd":"/gone/site"}`)
	expectEntries(t, mustRead(t, "", a, b), func(e Entry) string { return fmt.Sprint(e.Call.Worktrees) },
		"[/gone/app] [/gone/app /gone/fix] [/gone/app /gone/fix] [/gone/site]")
}
