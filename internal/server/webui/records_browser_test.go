package webui_test

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func (b *tab) expectRowCount(want int) {
	b.t.Helper()
	if got := b.countElements(".rows > li"); got != want {
		b.t.Errorf("%d rows, want %d:\n%s", got, want, b.getText("main"))
	}
}

// tabTo presses Tab until the focus is on what selector matches.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	for range 40 {
		b.pressKeys(kb.Tab)
		if evaluate[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

func (b *tab) pressEnter() { b.t.Helper(); b.runAndWaitForLoad(chromedp.KeyEvent(kb.Enter)) }

func TestSearchNarrowRenewAndForgetByKeyboard(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id := d.approveCommand("go test ./a", gate.Choice{For: gate.Day})
	d.approveCommand("make docs", gate.Choice{})
	d.expectReason("go test ./b", gate.AutoApproved)
	b := d.openSignedInTab()

	b.navigateTo("/memory")
	b.expectRowCount(2)
	if flagged := b.getText(".rows li:has(.badge.warn)"); !strings.Contains(flagged, "go test") || strings.Contains(flagged, "make") {
		t.Errorf("flagged as expiring: %q", flagged)
	}
	b.tabTo("[name=q]")
	b.pressKeys("GO test")
	b.pressEnter()
	b.expectRowCount(1)
	b.tabTo(".rows a")
	b.pressEnter()
	b.waitForText("1 use", "go test ./b")

	b.tabTo("#renew")
	b.pressEnter()
	b.waitForText("Renewed. It expires in 30 days")

	b.tabTo("[name=width0]")
	b.pressKeys(kb.ArrowUp)
	b.tabTo("#narrow")
	b.pressEnter()
	b.waitForText("Narrowed")
	d.expectReason("go test ./a", gate.AutoApproved)
	d.expectReason("go test ./c", gate.NoPrecedent)

	b.tabTo("#forget")
	b.pressEnter()
	b.waitForText("Revokes 2 automatic decisions", "2 calls that already ran", "Nothing else allows")
	d.expectReason("go test ./a", gate.AutoApproved)
	b.tabTo("#confirm")
	b.pressEnter()
	b.waitForText("Revoked 3 automatic decisions")
	d.expectReason("go test ./a", gate.NoPrecedent)
	b.navigateTo("/memory/" + id)
	b.waitForText("Forgotten", "Revoked since")
}

func TestOverturnARefusalInOneStep(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	no := d.denyCommand("make deploy")
	d.expectReason("make deploy", gate.AutoRefused)
	refused := d.checkCommand("make deploy").ID
	b := d.openSignedInTab()
	b.clickAndWaitForLoad("nav a[href='/activity']")
	b.expectRowCount(2)
	b.clickAndWaitForLoad(".citation a")
	b.waitForText("Memory / " + no)

	b.navigateTo("/activity")
	if forms := b.countElements(".overturn"); forms != 1 {
		t.Errorf("%d forms for one question", forms)
	}
	inSight := b.getText(".overturn strong")
	b.tabTo(".overturn [name=width]")
	b.pressEnter()
	b.waitForText("Overturned")
	if widths := mustValue(d.gate.Why(t.Context(), refused)).Answer.Widths; len(widths) != 1 || widths[0].Text != inSight {
		t.Errorf("remembered %v, and showed %q", widths, inSight)
	}
	d.expectReason("make deploy", gate.Approved)
	d.expectReason("make deploy", gate.AutoApproved)
}

func TestRollBackAMatcherAndSwitchItOnAgain(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	d.approveCommand("go test ./a", gate.Choice{})
	d.expectReason("go test ./b", gate.AutoApproved)
	b := d.openSignedInTab()
	preview := func(since string) {
		b.navigateTo("/matchers")
		b.click("#matcher-within summary")
		evaluate[string](b, fmt.Sprintf("document.querySelector('#matcher-within [name=since]').value = %q", since))
		b.clickAndWaitForLoad("#matcher-within details button")
	}
	preview("2999-01-01T00:00")
	b.waitForText("since 1 Jan 2999", "Revokes 0 automatic decisions")
	b.clickAndWaitForLoad("#confirm")
	b.waitForText("Revoked 0 automatic decisions")
	d.expectReason("go test ./c", gate.NoPrecedent)

	b.navigateTo("/matchers")
	b.clickAndWaitForLoad("#matcher-within [value=on]")
	preview("")
	b.waitForText("Revokes 1 automatic decision.", "go test ./b")
	d.expectReason("go test ./d", gate.AutoApproved)
	b.clickAndWaitForLoad("#confirm")
	b.waitForText("Revoked 2 automatic decisions")
	d.expectReason("go test ./e", gate.NoPrecedent)
}

func TestRecordPagesAreLabelledAndEscapeUntrustedText(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	b := d.openSignedInTab()
	check := func(name, path string) {
		b.navigateTo(path)
		b.checkAccessibleNames()
		b.captureScreenshots(name)
	}
	for _, path := range []string{"memory", "memory/grants", "activity", "matchers", "matchers/jaccard"} {
		check("empty-"+strings.ReplaceAll(path, "/", "-"), "/"+path)
	}

	const hostile = "\"'><img src=x id=injected onerror=alert(1)>\u202e\u200b"
	by := gate.Person{Name: hostile, Channel: hostile}
	send := func(command string) gate.Verdict {
		input := mustValue(json.Marshal(map[string]string{"command": command + " '" + hostile[2:] + strings.Repeat("w", 400) + "' THE-TAIL"}))
		return mustValue(d.gate.Check(t.Context(), toolcall.Call{Agent: hostile, Session: hostile, Purpose: hostile, Cwd: d.project, Tool: "Bash", Input: input}))
	}
	yes := mustValue(d.gate.Approve(t.Context(), send("go test").Pending, by, gate.Choice{Reason: hostile})).ID
	no := mustValue(d.gate.Deny(t.Context(), send("make deploy").Pending, by, gate.Choice{Reason: hostile})).ID
	mustValue(d.gate.Approve(t.Context(), send("npm publish").Pending, by, gate.Choice{Once: true}))
	send("go test -v")
	send("make deploy")
	tool := mustValue(d.gate.Check(t.Context(), toolcall.Call{Agent: "builder", Tool: hostile, Input: []byte(`{}`)})).Pending
	mustValue(d.gate.Approve(t.Context(), tool, by, gate.Choice{Width: "1"}))
	grant := d.issueGrant(gate.GrantSpec{Agent: hostile, Purposes: []string{hostile}}, "read:docs/a")

	for name, path := range map[string]string{
		"memory": "/memory?all=1", "yes": "/memory/" + yes, "no": "/memory/" + no, "tool": "/memory/" + tool, "forget": "/memory/" + yes + "/forget",
		"grants": "/memory/grants", "revoke": "/memory/" + grant + "/forget", "activity": "/activity", "rollback": "/matchers/within/rollback",
		"search": "/memory?" + parseForm("q=onerror&agent="+hostile).Encode(),
	} {
		check("hostile-"+name, path)
		view := b.getText("main")
		if b.countElements("#injected") > 0 || strings.ContainsAny(view, "\u202e\u200b") || !strings.Contains(view, "onerror=alert(1)>") {
			t.Errorf("%s does not show the text as text:\n%s", path, view)
		}
		if strings.Contains(view, "wwww") && !strings.Contains(view, "THE-TAIL") {
			t.Errorf("%s hides the tail:\n%s", path, view)
		}
	}
}
