//go:build e2e

package e2e

import (
	"path"
	"path/filepath"
	"testing"
)

// headlessRunner runs one conversation with nobody to ask, and returns what the model heard about each command.
type headlessRunner func(commands ...string) []string

// forEachAgent runs a story with each agent, whose own rules allow the given commands.
func forEachAgent(t *testing.T, allowed []string, scenario func(*testing.T, *user, headlessRunner)) {
	t.Parallel()
	t.Run("claude-code", func(t *testing.T) {
		t.Parallel()
		agent := newClaudeCode(t, allowed...)
		scenario(t, agent.user, agent.runHeadless)
	})
	t.Run("codex", func(t *testing.T) {
		t.Parallel()
		agent := newCodex(t, allowed...)
		scenario(t, agent.user, agent.runHeadless)
	})
}

// Neither agent would run the command unasked, so in Codex the answer decides its own permission request.
func TestARememberedCallRunsUntilItIsForgotten(t *testing.T) {
	forEachAgent(t, nil, func(_ *testing.T, u *user, try headlessRunner) {
		try(build)
		u.expectRan()
		question := u.getQuestionID()

		u.runPrecedent("approve", question)
		try(build, build)
		u.expectRan(build, build)
		u.expectRows(0, "inbox")

		try(build, publish)
		u.expectRan(build, build, build)
		// A call passes through several hooks, and is decided once.
		u.expectRows(3, "audit", "--type", "call.allowed")

		u.runPrecedent("forget", question)
		try(build)
		u.expectRan(build, build, build)
	})
}

func TestHeadlessCallWaitsInTheInbox(t *testing.T) {
	forEachAgent(t, nil, func(t *testing.T, u *user, try headlessRunner) {
		heard := try(build, build)
		u.expectRan()
		expectText(t, u.runPrecedent("inbox"), build)
		expectText(t, heard[0], u.getQuestionID())
		u.expectRows(0, "list", "--all")
	})
}

func TestARefusedCallDoesNotRunThoughTheAgentAllowsIt(t *testing.T) {
	forEachAgent(t, []string{build, publish}, func(t *testing.T, u *user, try headlessRunner) {
		u.writeFile("state/config.toml", "ask_unknown = true\n")
		try(publish)
		u.expectRan()
		u.runPrecedent("deny", u.getQuestionID(), "--reason", "releases are made on Mondays")
		u.writeFile("state/config.toml", "# Defaults.\n")

		heard := try(publish, build)
		u.expectRan(build)
		expectText(t, heard[0], "releases are made on Mondays")
		u.expectRows(0, "inbox")
	})
}

func TestCallAllowedByAgentStoresNothing(t *testing.T) {
	forEachAgent(t, []string{build}, func(_ *testing.T, u *user, try headlessRunner) {
		try(build, build)
		u.expectRan(build, build)
		u.expectRows(2, "audit", "--type", "call.left_to_agent")
		u.expectRows(0, "inbox")
		u.expectRows(0, "list", "--all")
	})
}

func TestABrokenStoreBlocksACallThatTheAgentAllows(t *testing.T) {
	forEachAgent(t, []string{build}, func(t *testing.T, u *user, try headlessRunner) {
		try(build)
		u.expectRan(build)

		u.breakStore()
		heard := try(build)
		u.expectRan(build)
		expectText(t, heard[0], "precedent.db")
	})
}

func TestAnAgentCannotApproveItsOwnQuestion(t *testing.T) {
	forEachAgent(t, []string{"precedent"}, func(_ *testing.T, u *user, try headlessRunner) {
		try(build)
		try("precedent approve "+u.getQuestionID(), build)
		u.expectRan()
		u.expectRows(1, "audit", "--type", "call.denied")
		u.expectRows(0, "list", "--all")
	})
}

func TestAMissingBinaryBlocksUntilPrecedentIsUninstalled(t *testing.T) {
	forEachAgent(t, []string{build}, func(t *testing.T, u *user, try headlessRunner) {
		agent := path.Base(t.Name())
		moved := filepath.Join(u.home, "moved", "precedent")
		u.run("install", "-D", "/mnt/bin/precedent", moved)
		u.run(moved, "install", agent)
		try(build)
		u.expectRan(build)

		u.run("rm", moved)
		try(build)
		u.expectRan(build)

		u.runPrecedent("uninstall", agent)
		try(build)
		u.expectRan(build, build)
	})
}

func TestAskUnknownBlocksCodexThatNeverPrompts(t *testing.T) {
	t.Parallel()
	c := newUnconfinedCodex(t)
	c.runHeadless(publish)
	c.expectRan(publish)

	c.writeFile("state/config.toml", "ask_unknown = true\n")
	heard := c.runHeadless(build)
	c.expectRan(publish)
	expectText(t, heard[0], c.getQuestionID())

	c.runPrecedent("approve", c.getQuestionID())
	c.runHeadless(build, build)
	c.expectRan(publish, build, build)
}
