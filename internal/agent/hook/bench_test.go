package hook_test

import (
	"testing"
	"time"

	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/codex"
	"github.com/precedent/precedent/test/bintest"
)

// BenchmarkCall times all the hook processes of one call, against an empty Go program run in turn with them.
func BenchmarkCall(b *testing.B) {
	for _, c := range []struct {
		name, agent, mode, command string
		events, want               []string
	}{
		{"claude-code automatic answer", claude.Name, "default", "go test ./...", []string{preToolUse}, []string{"allow"}},
		{"claude-code left to the agent", claude.Name, "auto", "npm publish", []string{preToolUse}, []string{"silent"}},
		{"claude-code end of turn", claude.Name, "default", "", []string{stop}, []string{"silent"}},
		{"codex in the sandbox", codex.Name, "default", "npm publish", []string{preToolUse}, []string{"silent"}},
		{"codex automatic answer", codex.Name, "default", "go test ./...", []string{preToolUse, permissionRequestEvent}, []string{"silent", "allow"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newFixture(b, c.agent)
			w.fields["permission_mode"] = c.mode
			w.storeAnswer(w.newCall("Bash", object{"command": "go test ./...", "sandbox_permissions": "require_escalated"}), "approve")
			w.writeFile("empty.go", "package main\n\nfunc main() {}\n")
			empty := *w
			var err error
			empty.binary, err = bintest.Build(w.home, "empty", w.getPath("empty.go"))
			w.requireNoError(err)
			var baseline time.Duration
			for b.Loop() {
				for i, event := range c.events {
					w.expectDecision(c.want[i], event, w.newShellCall(c.command))
				}
				b.StopTimer()
				start := time.Now()
				empty.runBinary("{}")
				baseline += time.Since(start)
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(baseline), "empty-processes")
		})
	}
}
