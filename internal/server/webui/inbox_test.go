package webui_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func TestStaleAnswerIsRejectedWithCause(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	answered, cancelled, refused, beside := d.openQuestion("go test ./..."), d.openQuestion("go vet ./..."), d.openQuestion("touch a"), d.openQuestion("touch a; npm test")
	mustValue(d.gate.Deny(t.Context(), answered, newAdaActor(), gate.Choice{Once: true}))
	mustValue(d.gate.Deny(t.Context(), refused, newAdaActor(), gate.Choice{}))
	mustValue(0, d.gate.Cancel(t.Context(), cancelled, newAdaActor()))
	for id, why := range map[string]string{answered: "already answered", cancelled: "was cancelled", beside: "look at it again"} {
		d.expectResponse(d.sendAsAda("POST /questions/"+id+"/approve", parseForm(allowOnce+"&need-2=on")), 409, "Not recorded", why)
	}
	for _, form := range []string{"", "seen=open"} {
		d.expectResponse(d.sendAsAda("POST /activity/"+beside+"/overturn", parseForm(form)), 409, "look at it again")
	}
	d.expectAnswer(answered, "refused once")
	d.expectAnswer(beside, "covered")
}

func TestInvalidFormPreservesSelections(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id := d.openQuestion("go test ./... && npm test")
	for form, why := range map[string]string{
		"need-1=on&once=":                                  "only part of it",
		"width-1=1":                                        "Nothing is ticked",
		"need-1=on&width-1=1&for=soon":                     "not a duration",
		"need-1=on&width-1=1&part-1=2":                     "Not recorded",
		"need-1=on&width-1=1&for=7d&part-1=read:project/a": `value="7d" selected`,
	} {
		d.expectResponse(d.sendAsAda("POST /questions/"+id+"/approve", parseForm("seen=open&"+form)), 422, why)
	}
	long := strings.Repeat("because", 1000)
	d.expectResponse(d.sendAsAda("POST /questions/"+id+"/deny", parseForm("seen=open&reason="+long)), 422, "longer than", long)
	d.expectAnswer(id, "open")
}

func TestWarningsAreDisplayed(t *testing.T) {
	d := newWebFixture(t, gate.Config{Ask: []string{"run:go vet"}})
	mustValue(d.gate.Deny(t.Context(), d.openQuestion("npm test"), newAdaActor(), gate.Choice{}))
	for command, words := range map[string]string{
		"git push --force": "Destroys work", "sudo make": "Runs as another user", `eval "$x"`: "Effects unknown",
		"cat .env": "Touches secrets", "go vet ./...": "Held by the ceiling",
	} {
		d.expectResponse(d.sendAsAda("GET /questions/"+d.openQuestion(command), nil), 200, "question dangerous", words)
	}
	d.checkCommand("npm test")
	overturn := mustValue(d.gate.Questions(t.Context(), gate.StateAutoRefused, gate.Filter{}))[0].ID
	d.expectResponse(d.sendAsAda("GET /questions/"+overturn, nil), 200, "Refused automatically", "Refused before")
	if strings.Contains(d.sendAsAda("GET /questions/"+d.openQuestion("go build ./..."), nil).body, "dangerous") {
		t.Error("a plain call looks dangerous")
	}
}

func TestTheInboxIsPagedAndNeverShowsPartOfACall(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	long := d.openQuestion("touch head; echo " + strings.Repeat("a", 20<<10) + "; touch tail")
	var ids []string
	for i := range 20 {
		ids = append(ids, d.openQuestion(fmt.Sprint("touch file", i)))
	}
	first := d.expectResponse(d.sendAsAda("GET /", nil), 200, "too long for a list", "file18", `href="/?after=`+ids[18]+`">`).body
	if strings.Contains(first, "file19") || strings.Contains(first, "/questions/"+long+"/approve") {
		t.Error("the first page has too much")
	}
	d.expectResponse(d.sendAsAda("GET /?after="+ids[18], nil), 200, "file19")
	d.expectResponse(d.sendAsAda("GET /questions/"+long, nil), 200, "touch head", "touch tail")
}

func TestApprovalDoesNotOverrideConcurrentRefusal(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	for i := range 40 {
		refused, beside := d.openQuestion(fmt.Sprint("touch a", i)), d.openQuestion(fmt.Sprint("touch a", i, "; rm b", i))
		var racing sync.WaitGroup
		racing.Go(func() {
			time.Sleep(time.Duration(i) * 25 * time.Microsecond)
			mustValue(d.gate.Deny(t.Context(), refused, newAdaActor(), gate.Choice{}))
		})
		d.sendAsAda("POST /questions/"+beside+"/approve", parseForm(allowOnce+"&need-2=on"))
		racing.Wait()
		answers := mustValue(d.gate.Events(t.Context(), gate.EventFilter{NewestFirst: true, Limit: 1, Types: []gate.EventType{gate.EscalationResolved}}))
		if answers[0].Question == beside {
			t.Fatalf("%s was approved after the refusal in %s, which its card did not show", beside, refused)
		}
	}
}

func TestAWarningClaimsOnlyWhatIsKnown(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	for _, tool := range []string{"send_money", "assign_role"} {
		id := mustValue(d.gate.Check(t.Context(), toolcall.Call{Agent: "support", Purpose: "desk", Tool: tool, Input: []byte(`{"to":"ann"}`)})).Pending
		if page := d.expectResponse(d.sendAsAda("GET /questions/"+id, nil), 200, "question dangerous", "Worth a look each time").body; strings.Contains(page, "Moves money") {
			t.Errorf("%s is said to move money", tool)
		}
	}
}
