//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func selectOption(option string) object {
	return object{"action": "accept", "content": object{"answer": option}}
}

func expectForms(t *testing.T, r reply, want int) {
	t.Helper()
	if len(r.Forms) != want {
		t.Fatalf("the client was asked %d times, want %d: %+v", len(r.Forms), want, r)
	}
}

func TestGatewayBlocksCallUntilApprovedThenRemembers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.connect(false)
	pending := c.expectWritten(false, "notes.txt", nil)
	question := u.getQuestionID()
	expectText(t, pending.Text, question)

	u.runPrecedent("approve", question)
	c.expectWritten(true, "notes.txt", nil)
	c.expectWritten(true, "notes.txt", nil)
	u.connect(false).expectWritten(true, "notes.txt", nil)
	u.expectRows(0, "inbox")

	u.runPrecedent("forget", question)
	c.expectWritten(false, "notes.txt", nil)
}

func TestGatewayKeepsRefusingARefusedCall(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.connect(false)
	c.expectWritten(false, "notes.txt", nil)
	u.runPrecedent("deny", u.getQuestionID(), "--reason", "notes go in the wiki")
	expectText(t, c.expectWritten(false, "notes.txt", nil).Text, "notes go in the wiki")
	u.expectRows(0, "inbox")
}

func TestGatewayAsksOnceThroughElicitation(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.connect(true)
	asked := c.expectWritten(true, "notes.txt", selectOption("remember_exact"))
	expectForms(t, asked, 1)
	expectText(t, asked.Forms[0], "write_file", "notes.txt", "30")

	expectForms(t, c.expectWritten(true, "notes.txt", nil), 0)
	expectForms(t, u.connect(true).expectWritten(true, "notes.txt", nil), 0)
	expectForms(t, c.expectWritten(false, "other.txt", nil), 1)
}

func TestGatewayRemembersNoMoreThanTheFormSaid(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.connect(true)
	for _, noAnswer := range []object{{"action": "cancel"}, {"action": "decline"}, selectOption("no such option")} {
		expectForms(t, c.expectWritten(false, "notes.txt", noAnswer), 1)
		u.getQuestionID()
	}
	expectForms(t, c.expectWritten(true, "notes.txt", selectOption("once")), 1)
	expectForms(t, c.expectWritten(false, "notes.txt", selectOption("refuse_once")), 1)
	u.expectRows(0, "list")

	expectForms(t, c.expectWritten(false, "notes.txt", selectOption("refuse")), 1)
	expectForms(t, c.expectWritten(false, "notes.txt", selectOption("once")), 0)
}

func TestGatewayDoesNotStartOnABrokenStore(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.runPrecedent("list")
	u.breakStore()
	output, err := u.newCommand("precedent", "mcp", "--", "./build.sh").CombinedOutput()
	if err == nil {
		t.Fatalf("the gateway started: %s", output)
	}
	expectText(t, string(output), "precedent.db")
	u.expectRan()
}

func TestGatewayBlocksARememberedCallWhenTheStoreBreaks(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.connect(true)
	c.expectWritten(true, "notes.txt", selectOption("remember_exact"))
	c.expectWritten(true, "notes.txt", nil)
	u.breakStore()
	expectText(t, c.expectWritten(false, "notes.txt", selectOption("once")).Text, "precedent.db")
}

func TestGatewayStopsWhenTheStoreIsMovedAway(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := u.connect(true)
	c.expectWritten(true, "notes.txt", selectOption("remember_exact"))
	u.run("sh", "-c", `mv "$PRECEDENT_HOME"/precedent.db* "$HOME"`)
	expectText(t, c.expectWritten(false, "notes.txt", nil).Text, "moved or replaced")
}

func TestGatewayListsTheServersToolsExceptTheDeniedOnes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if direct, through := u.connectTo(false, "node", filesystemServer).tools(), u.connect(false).tools(); direct != through {
		t.Fatalf("the server lists\n%s\nand the gateway\n%s", direct, through)
	}

	u.writeFile("state/config.toml", `deny = ["call:mcp__files__write_file"]`)
	c := u.connect(true)
	tools := c.tools()
	expectText(t, tools, `"name":"read_text_file"`)
	if strings.Contains(tools, `"name":"write_file"`) {
		t.Fatalf("a denied tool is listed: %s", tools)
	}
	expectForms(t, c.expectWritten(false, "notes.txt", selectOption("once")), 0)
}

func TestGatewayPassesOnAChangeOfRoots(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.writeFile("app/docs/index.md", "")
	c := u.connect(true)
	c.expectWritten(true, "notes.txt", selectOption("remember_exact"))

	c.send(object{"root": filepath.Join(u.project, "docs")})
	c.waitForRoots(2)
	expectText(t, c.expectWritten(false, "notes.txt", nil).Text, "outside allowed directories")
	c.expectWritten(true, "docs/notes.txt", selectOption("once"))
}
