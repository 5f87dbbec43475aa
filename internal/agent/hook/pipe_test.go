//go:build unix

package hook_test

import (
	"syscall"
	"testing"
)

func TestNamedPipeTranscriptDoesNotBlock(t *testing.T) {
	w := newClaudeFixture(t)
	w.requireNoError(syscall.Mkfifo(w.getPath("talk.jsonl"), 0o600))
	w.expectDecision("ask", preToolUse, w.newShellCall("go test ./..."))
	w.expectDecision("ask", preToolUse, w.newShellCall("npm publish"))
}
