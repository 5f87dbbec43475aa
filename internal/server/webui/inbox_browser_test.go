package webui_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func buildElementExpression(id string) string { return fmt.Sprintf("document.getElementById(%q)", id) }

func buildAnsweredExpression(id string) string {
	return buildElementExpression(id) + ".matches('.answered')"
}

// dispatchKeys types as a keyboard does, where a key that the page takes for itself types nothing.
func (b *tab) dispatchKeys(keys string) {
	b.t.Helper()
	b.runSteps(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			down, up := *events[0], *events[len(events)-1]
			down.Text = events[1].Text
			for _, event := range []input.DispatchKeyEventParams{down, up} {
				if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, event); err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

func TestSigningInInABrowser(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id, link := d.openQuestion("touch a"), d.createSignInLink()
	preview, b := newTab(t, d.server.URL), newTab(t, d.server.URL)
	for _, opened := range []*tab{preview, b} {
		opened.expectError("status of 401")
		opened.navigateTo(link)
		opened.waitForText("This link works once")
	}
	if address := evaluate[string](b, "location.href"); strings.Contains(address, "prcd_") {
		t.Errorf("the code stays in the address %s", address)
	}
	b.runAndWaitForLoad(chromedp.KeyEvent(kb.Enter))
	b.waitForText("touch a")
	b.clickAndWaitForLoad(".who button")
	b.navigateTo("/questions/" + id)
	b.checkAccessibleNames()
	b.captureScreenshots("sign-in")
	b.fillInput("[name=secret]", d.token)
	b.clickAndWaitForLoad("#sign-in button")
	b.waitForText("Question " + id)
}

func TestEachKindOfAnswerByKeyboard(t *testing.T) {
	const two = "touch src/a && go test ./..."
	for _, c := range []struct{ name, command, keys, want, says string }{
		{"suggested", "touch src/a", "y", "approved remembered write:project/**", "edit anything in this project"},
		{"narrower, for longer", "touch src/a", "1dy", "approved remembered write:project/src/a", "in 90 days"},
		{"once", "touch src/a", "o", "approved once", "Nothing is remembered"},
		{"the narrowest width", two, "0w0y", "approved once", "Allowed once"},
		{"held by the ceiling", "cat .env", "y", "approved once", "Allowed once"},
		{"part", two, "1wpy", "approved part write:project/src/a", "Allowed in part"},
		{"refused as asked", "touch src/a", "3n", "refused remembered write:project/src/a", "no agent may"},
		{"not now", "touch src/a", "x", "refused once", "Refused once"},
		{"with a reason", "touch src/a", "ryou know why" + kb.Enter, "refused remembered write:project/src/a", "Reason: you know why"},
		{"refused widely", "touch src/a", "m" + kb.ArrowDown + "n", "refused remembered write:project/src/**", "anything in src"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newWebFixture(t, gate.Config{})
			id := d.openQuestion(c.command)
			b := d.openSignedInTab()
			b.dispatchKeys(c.keys)
			b.waitUntil(buildAnsweredExpression(id))
			b.waitForText(c.says)
			if a := d.expectAnswer(id, c.want); a.Person != "ada" || a.Channel != "web" {
				t.Errorf("%s answered, through %s", a.Person, a.Channel)
			}
		})
	}
}

func TestPartialApprovalOfEscalation(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	request := gate.Escalation{Agent: "builder", Cwd: d.project, Capabilities: []kernel.Capability{mustValue(need.Parse("read:project/**"))}}
	id := mustValue(d.gate.Escalate(t.Context(), request)).Pending
	b := d.openSignedInTab()
	b.dispatchKeys("cread:project/docs/**")
	b.waitForText("Allow only this part")
	b.captureScreenshots("inbox-request")
	b.dispatchKeys(kb.Enter)
	b.waitUntil(buildAnsweredExpression(id))
	d.expectAnswer(id, "approved part read:project/docs/**")
}

func TestAnswerListsCoveredQuestionsAndCanBeUndone(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	first, cleared, other := d.openQuestion("touch a"), d.openQuestion("touch b"), d.openQuestion("go test ./...")
	b := d.openSignedInTab()
	b.dispatchKeys("yyy")
	b.waitForText("That also cleared 1 other question: " + cleared)
	b.waitUntil("!" + buildElementExpression(cleared))
	b.captureScreenshots("inbox-answered")
	b.dispatchKeys("yu")
	b.waitForText("Taken back")
	d.expectAnswer(other, "open")
	if d.expectAnswer(first, "approved remembered write:project/**").State != gate.Forgotten || d.checkCommand("touch c").Allowed {
		t.Error("the answer still counts")
	}
	b.dispatchKeys("jo")
	b.waitUntil(buildAnsweredExpression(other))
}

func TestLiveUpdatesDoNotCaptureKeystrokes(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	b := d.openSignedInTab()
	b.waitForText("Nothing is waiting")
	b.captureScreenshots("inbox-empty")
	first := d.openQuestion("touch src/a")
	b.waitUntil(buildElementExpression(first) + " && document.title.startsWith('(1) ')")
	b.dispatchKeys("y")
	b.dispatchKeys("j1rhalf a tho")

	second := d.openQuestion("go test ./...")
	b.waitUntil(buildElementExpression(second) + " && document.title.startsWith('(2) ')")
	b.dispatchKeys("ught")
	if kept := evaluate[string](b, "document.activeElement.value + document.querySelector('.width-option :checked').value"); kept != "half a thought1" {
		t.Errorf("the choices became %q", kept)
	}

	mustValue(d.gate.Deny(t.Context(), first, newAdaActor(), gate.Choice{Once: true}))
	b.waitForText(first + " is no longer waiting")
	b.dispatchKeys(", just no" + kb.Enter + kb.Escape + "yoj")
	b.waitUntil("!" + buildElementExpression(first))
	d.expectAnswer(second, "open")
	b.dispatchKeys("x")
	b.waitUntil(buildAnsweredExpression(second))
}

func TestQuestionPageShowsAnswerFromAnotherChannel(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id := d.openQuestion("touch a")
	b := d.openSignedInTab()
	b.navigateTo("/questions/" + id)
	b.checkAccessibleNames()
	mustValue(d.gate.Approve(t.Context(), id, gate.Person{Name: "sam"}, gate.Choice{}))
	b.waitForText("Allowed by sam")
	b.captureScreenshots("question")
}

func TestFullInboxRefillsAndLinksToNextPage(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	var ids []string
	for i := range 22 {
		ids = append(ids, d.openQuestion(fmt.Sprint("touch file", i)))
	}
	b := d.openSignedInTab()
	b.dispatchKeys("o")
	b.waitUntil(buildElementExpression(ids[20]))
	b.clickAndWaitForLoad("#next-cards")
	if got := b.getText(".call"); got != "touch file21" {
		t.Errorf("the next page has %q", got)
	}
}

func TestNoCardMovesUnderThePointer(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	first, second, third := d.openQuestion("touch a"), d.openQuestion("go test ./..."), d.openQuestion("npm test")
	b := d.openSignedInTab()
	top := func() float64 { return evaluate[float64](b, buildElementExpression(third)+".offsetTop") }
	before := top()
	b.click("#" + second + " [data-key=o]")
	b.waitUntil(buildAnsweredExpression(second))
	mustValue(d.gate.Deny(t.Context(), first, newAdaActor(), gate.Choice{Once: true}))
	b.waitForText(first + " is no longer waiting")
	b.waitUntil(buildElementExpression(d.openQuestion("cargo test")))
	if top() != before {
		t.Errorf("a card moved from %v to %v", before, top())
	}
	b.click("h1")
	b.waitUntil("!" + buildElementExpression(first))
}

func TestAKeyScrollsToTheTailBeforeItAnswers(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id := d.openQuestion("touch a" + strings.Repeat("\n", 200) + "touch tail")
	b := d.openSignedInTab()
	b.dispatchKeys("y")
	b.waitUntil("scrollY > 1000")
	b.dispatchKeys("x")
	b.waitUntil(buildAnsweredExpression(id))
	d.expectAnswer(id, "refused once")
}

func TestInboxEscapesUntrustedText(t *testing.T) {
	const hostile = "\"'><img src=x onerror=alert(1)><i id=injected>\u202eevil\u200b\x1b[2J"
	d := newWebFixture(t, gate.Config{})
	b := d.openSignedInTab()
	ask := func(tool, field, value string) string {
		arguments := mustValue(json.Marshal(map[string]string{field: value}))
		call := toolcall.Call{Agent: hostile, Session: hostile, Cwd: "/" + hostile, Purpose: hostile, Tool: tool, Input: arguments}
		return mustValue(d.gate.Check(t.Context(), call)).Pending
	}
	refused := ask("Write", "file_path", "/data/"+hostile)
	mustValue(d.gate.Deny(t.Context(), refused, gate.Person{Name: hostile}, gate.Choice{Reason: hostile}))
	ask("Write", "file_path", "/data/"+hostile+"/b")
	ask(hostile, hostile, hostile)
	mustValue(d.gate.Escalate(t.Context(), gate.Escalation{Agent: hostile, Purpose: hostile, Reason: hostile,
		Capabilities: []kernel.Capability{need.Under([]string{"read"}, "crm", "\"><i id=injected>\u202e")}}))
	b.waitUntil(buildElementExpression(ask("Bash", "command", "make "+strings.Repeat("a", 3000)+"TAIL # "+hostile)))
	b.waitForText("TAIL")
	b.captureScreenshots("inbox-hostile")
	for _, path := range []string{"", "/", "/questions/" + refused} {
		if path != "" {
			b.navigateTo(path)
		}
		b.waitForText(`<img src=x onerror=alert(1)><i id=injected>\u202eevil\u200b\x1b[2J`)
		if b.countElements("#injected, main img") > 0 || strings.ContainsAny(evaluate[string](b, "document.documentElement.outerHTML"), "\u202e\u200b\x1b") {
			t.Errorf("at %q, the agent's text is markup or has hidden characters", path)
		}
	}
}

func TestAFilledInboxFitsAndIsLabelled(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	d.project = "/home/ada/shop"
	mustValue(d.gate.Approve(t.Context(), d.openQuestion("cat go.mod"), newAdaActor(), gate.Choice{}))
	mustValue(d.gate.Approve(t.Context(), d.openQuestion("go test ./cart"), newAdaActor(), gate.Choice{Once: true}))
	d.openQuestion("cat checkout/total.go && go test ./checkout -run TestRounding > report.txt")
	d.openQuestion("git push --force origin main")
	refund := toolcall.Call{Agent: "support", Purpose: "helpdesk", Tool: "send_payment", Input: []byte(`{"order":"A-1042","amount":59.9}`)}
	mustValue(d.gate.Check(t.Context(), refund))
	b := d.openSignedInTab()
	b.waitForText("Already allowed", "Similar", "Destroys work", "Worth a look each time")
	b.checkAccessibleNames()
	b.captureScreenshots("inbox")
}
