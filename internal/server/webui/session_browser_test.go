package webui_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/precedent/precedent/gate"
)

func TestCookieSentToAnotherPortCannotAuthenticate(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id, b := d.openQuestion("touch zebra"), d.openSignedInTab()
	received := make(chan []*http.Cookie, 1)
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			received <- r.Cookies()
		}
		_, _ = io.WriteString(w, "a development server")
	}))
	defer neighbour.Close()
	b.runSteps(chromedp.Navigate(neighbour.URL))
	cookies := <-received
	if stored := evaluate[int](b, "localStorage.length"); len(cookies) != 1 || stored != 0 {
		t.Fatalf("the other port has %d cookies and %d stored items, want 1 and 0", len(cookies), stored)
	}

	cookie, value := cookies[0].String(), cookies[0].Value
	for _, header := range [][]string{{"Cookie", cookie}, {"Cookie", cookie, "Precedent-Key", value}, {"Authorization", "Bearer " + value}} {
		for _, path := range []string{"/questions/" + id + "/approve", "/v1/questions/" + id + "/approve", "/matchers/within/mode", "/sign-out"} {
			d.expectResponse(d.sendRequest("POST "+path, parseForm(allowOnce), header...), 401)
		}
		for _, path := range []string{"/", "/waiting", "/questions/" + id, "/v1/questions"} {
			if body := d.sendRequest("GET "+path, nil, header...).body; strings.Contains(body, "zebra") || strings.Contains(body, `"`+id+`"`) {
				t.Errorf("%s shows the question:\n%s", path, body)
			}
		}
	}
	d.expectResponse(d.sendRequest("POST /sign-in", url.Values{"secret": {value}}, "Cookie", cookie), 401)
	d.expectAnswer(id, "open")

	b.navigateTo("/")
	b.dispatchKeys("o")
	b.waitUntil(buildAnsweredExpression(id))
	d.expectAnswer(id, "approved once")
}

func TestABrowserThatLostItsKeySignsInAgain(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id, b := d.openQuestion("touch a"), d.openSignedInTab()
	b.runSteps(chromedp.Evaluate[chromedp.Void]("localStorage.clear()"))
	b.dispatchKeys("o")
	b.waitForText("Reload the page to sign in again")
	d.expectAnswer(id, "open")
	b.navigateTo("/questions/" + id)
	b.waitForText("Sign in again")
	b.captureScreenshots("sign-in-again")
	b.fillInput("[name=secret]", d.server.URL+d.createSignInLink())
	b.clickAndWaitForLoad("#sign-in button")
	b.waitForText("Question " + id)
}

func TestUsedLinkKeepsSessionAndNoURLContainsKey(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	d.approveCommand("make docs", gate.Choice{})
	b := d.openSignedInTab()
	b.navigateTo("/sign-in#prcd_spent")
	b.waitForText("This link works once")
	b.pressKeys(kb.Enter)
	b.waitForText("used up", "Or paste that link")
	b.navigateTo("/memory")
	b.fillInput("[name=q]", "zebra")
	b.pressEnter()
	b.waitForText("Sign out")
	if address := evaluate[string](b, "location.href"); !strings.Contains(address, "zebra") || strings.Contains(address, "prcd_") {
		t.Errorf("the search led to %s", address)
	}
	if mode := evaluate[string](b, "document.compatMode + ' ' + document.documentElement.lang"); mode != "CSS1Compat en" {
		t.Errorf("the page is %q", mode)
	}
}

func TestWithoutJavaScriptNoLinkIsSpent(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	b, link := newTab(t, d.server.URL), d.createSignInLink()
	b.expectError("status of 401")
	b.disableScripts()
	b.navigateTo("/")
	b.fillInput("[name=secret]", link+kb.Enter)
	b.waitForText("needs JavaScript")
	if b.countElements("#sign-in button:disabled") != 1 {
		t.Error("the form can be sent")
	}
	d.expectResponse(d.sendRequest("POST /sign-in", url.Values{"secret": {link}}), 200)
}
