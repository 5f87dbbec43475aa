package webui_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

func (d *webFixture) approveCommand(command string, choice gate.Choice) string {
	d.Helper()
	choice.Ran = true
	return mustValue(d.gate.Approve(d.Context(), d.openQuestion(command), newAdaActor(), choice)).ID
}

func (d *webFixture) denyCommand(command string) string {
	d.Helper()
	return mustValue(d.gate.Deny(d.Context(), d.openQuestion(command), newAdaActor(), gate.Choice{})).ID
}

func (d *webFixture) issueGrant(spec gate.GrantSpec, capability string) string {
	spec.Capabilities = []kernel.Capability{mustValue(need.Parse(capability))}
	return mustValue(d.gate.Grant(d.Context(), newAdaActor(), spec)).ID
}

func (d *webFixture) expectReason(command string, want gate.Reason) {
	d.Helper()
	if v := d.checkCommand(command); v.Reason != want {
		d.Errorf("%q is %s, want %s: %s", command, v.Reason, want, v.Message)
	}
}

// countAcrossPages follows every "Older" link from path.
func (d *webFixture) countAcrossPages(path, part string) (found int) {
	body := d.expectResponse(d.sendAsAda("GET "+path, nil), http.StatusOK).body
	if next := regexp.MustCompile(`href="([^"]*)" rel="next"`).FindStringSubmatch(body); next != nil {
		found = d.countAcrossPages(html.UnescapeString(next[1]), part)
	}
	return found + strings.Count(body, part)
}

func TestPagesKeepTheirFilterAndMissNoRow(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	yes := d.approveCommand("go test ./a", gate.Choice{})
	for i := range 30 {
		d.expectReason(fmt.Sprint("go test ./b", i), gate.AutoApproved)
		d.denyCommand(fmt.Sprint("make target", i))
		d.expectReason(fmt.Sprint("make target", i), gate.AutoRefused)
	}
	for path, want := range map[string]int{
		"/memory": 31, "/memory?outcome=refused": 30, "/memory?q=target2": 11, "/memory?agent=other": 0, "/memory/" + yes: 30,
		"/activity": 60, "/activity?outcome=approved": 30, "/activity?matcher=exact": 30, "/activity?agent=other": 0,
		"/activity?project=other": 0, "/activity?project=" + d.project: 60,
	} {
		if got := d.countAcrossPages(path, `class="what"`); got != want {
			t.Errorf("%s has %d rows, want %d", path, got, want)
		}
	}
	d.expectResponse(d.sendAsAda("GET /activity", nil), http.StatusOK, "65% of 91 calls", "31 asked", "30 allowed automatically", "30 refused automatically")
	d.expectResponse(d.sendAsAda("GET /matchers", nil), http.StatusOK, "<strong>30</strong> allowed", "<strong>30</strong> refused")
}

func TestForgetPreviewListsOtherAuthority(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	yes := d.approveCommand("go test ./a", gate.Choice{})
	grant := d.issueGrant(gate.GrantSpec{Agent: "builder"}, d.getStoredWidth(yes))
	d.expectResponse(d.sendAsAda("GET /memory/"+yes+"/forget", nil), http.StatusOK, "the call is still allowed", grant)
	d.expectResponse(d.sendAsAda("POST /memory/"+grant+"/forget", nil), http.StatusOK, "Revoked <strong>1 grant")
	d.expectResponse(d.sendAsAda("GET /memory/"+yes+"/forget", nil), http.StatusOK, "Nothing else allows", "may still run it")
}

func (d *webFixture) getStoredWidth(id string) string {
	return mustValue(d.gate.Why(d.Context(), id)).Answer.Widths[0].Capability
}

func TestOnlyAManagerChangesMatchers(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	if page := d.expectResponse(d.sendAsAda("GET /matchers", nil), http.StatusOK, "within"); strings.Contains(page.body, `action="/matchers`) {
		t.Error("a person who does not manage is offered a form")
	}
	d.expectResponse(d.sendAsAda("POST /matchers/within/mode", parseForm("mode=off")), http.StatusForbidden)
	d.expectResponse(d.sendAsAda("GET /matchers/within/rollback", nil), http.StatusForbidden)
	d.expectResponse(d.sendAsAda("POST /matchers/within/rollback", nil), http.StatusForbidden)
}

func TestShadowDisagreementsLinkToAnswers(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	d.denyCommand("make deploy to the staging cluster now")
	yes := d.approveCommand("make deploy to the staging cluster later", gate.Choice{Width: "1"})
	d.expectResponse(d.sendAsAda("GET /matchers", nil), http.StatusOK, `"/matchers/jaccard"><strong>1</strong> disagreed`)
	d.expectResponse(d.sendAsAda("GET /matchers/jaccard", nil), http.StatusOK, `"/memory/`+yes+`"`, "would have refused")
}

func TestRecordsAreOwnerScopedAndInvalidInputIsRejected(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	yes := d.approveCommand("go test ./a", gate.Choice{Width: "1"})
	before := d.getStoredWidth(yes)
	bob := "Bearer " + d.newToken(gate.TokenSpec{Role: gate.RoleHuman, Name: "bob"})
	for _, route := range []string{"GET /memory/%s", "GET /memory/%s/forget", "POST /memory/%s/forget", "POST /memory/%s/renew", "POST /memory/%s/narrow"} {
		d.expectResponse(d.sendRequest(fmt.Sprintf(route, yes), parseForm("for=1d&width0=1"), "Authorization", bob), http.StatusNotFound)
	}
	d.expectResponse(d.sendAsAda("POST /memory/"+yes+"/narrow", parseForm("width0=2")), http.StatusUnprocessableEntity, "wider")
	d.expectResponse(d.sendAsAda("POST /memory/"+yes+"/narrow", nil), http.StatusBadRequest)
	d.expectResponse(d.sendAsAda("POST /memory/"+yes+"/renew", parseForm("for=ever")), http.StatusUnprocessableEntity, "not a duration")
	d.expectResponse(d.sendAsAda("GET /activity?days=0", nil), http.StatusUnprocessableEntity)
	d.expectResponse(d.sendAsAda("POST /matchers/within/rollback", parseForm("since=lunch")), http.StatusBadRequest)
	d.expectAnswer(yes, "approved remembered "+before)
}
