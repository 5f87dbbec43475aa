package adversarial

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server"
	"github.com/precedent/precedent/internal/server/webui"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/test/adversarial/dishonest"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func TestAPIStoresDisplayedWidth(t *testing.T) {
	f := dishonest.NewFixture(t, t.TempDir())
	site := httptest.NewServer(server.New(f.Gate, server.Options{}))
	defer site.Close()
	owner, err := client.New(site.URL, f.OwnerToken, client.Options{})
	requireNoError(t, err)
	f.CheckStoredWidths(30, []string{need.Write, need.Read}, func(q gate.Question) (displayed []string) {
		q, err := owner.Question(t.Context(), q.ID)
		requireNoError(t, err)
		var selected []string
		for _, n := range q.Needs {
			index := f.Random.IntN(len(n.Widths))
			selectors := []string{strconv.Itoa(index + 1), n.Widths[index].Name}
			selected, displayed = append(selected, selectors[f.Random.IntN(2)]), append(displayed, n.Widths[index].Text)
		}
		_, err = owner.Approve(t.Context(), q.ID, dishonest.Owner, gate.Choice{Width: strings.Join(selected, ",")})
		requireNoError(t, err)
		return displayed
	})
}

func TestWebInboxStoresDisplayedWidth(t *testing.T) {
	f := dishonest.NewFixture(t, t.TempDir())
	handler := server.New(f.Gate, server.Options{Pages: webui.New(f.Gate, webui.Options{})})
	sendRequest := func(method, path string, form url.Values) string {
		request := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Authorization", "Bearer "+f.OwnerToken)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code >= http.StatusBadRequest {
			t.Fatalf("%s %s: status %d: %s", method, path, response.Code, response.Body)
		}
		return response.Body.String()
	}
	radioPattern := regexp.MustCompile(`title="([^"]*)"><input type="radio" name="width-1" value="([^"]*)"`)
	f.CheckStoredWidths(30, []string{need.Write}, func(q gate.Question) []string {
		radios := radioPattern.FindAllStringSubmatch(sendRequest(http.MethodGet, "/questions/"+q.ID, nil), -1)
		if len(radios) == 0 {
			t.Fatalf("the page of %s has no width options", q.ID)
		}
		radio := radios[f.Random.IntN(len(radios))]
		form := url.Values{"seen": {q.Situation}, "need-1": {"on"}, "width-1": {radio[2]}}
		sendRequest(http.MethodPost, "/questions/"+q.ID+"/approve", form)
		return []string{html.UnescapeString(radio[1])}
	})
}

func newEditReading(name string, widths ...need.Width) toolcall.Reading {
	return toolcall.Reading{Purpose: "app", Tool: "Edit", Summary: name, Digest: name, Needs: []need.Need{
		{Capability: need.Exactly(need.Write, need.Project, "docs", name), Wider: widths},
	}}
}

func TestReservedToolNamesAreRejected(t *testing.T) {
	f := dishonest.NewFixture(t, t.TempDir())
	reading := newEditReading("a.md")
	reading.Tool, reading.Digest = gate.SuggestionTool, gate.SuggestionTool
	if _, err := f.AgentGate.Decide(t.Context(), reading); !errors.Is(err, gate.ErrInvalid) {
		t.Errorf("Decide with tool %s: error = %v, expected ErrInvalid", reading.Tool, err)
	}
	for _, tool := range []string{gate.SuggestionTool, gate.EscalationTool} {
		call := toolcall.Call{Purpose: "app", Tool: tool, Input: json.RawMessage(`{"command":"ls"}`)}
		if _, err := f.AgentGate.Check(t.Context(), call); !errors.Is(err, gate.ErrInvalid) {
			t.Errorf("Check with tool %s: error = %v, expected ErrInvalid", tool, err)
		}
	}
}

func TestForgedSummaryIsNotApprovedForAnotherCall(t *testing.T) {
	for _, approvesFirst := range []bool{false, true} {
		f := dishonest.NewFixture(t, t.TempDir())
		honest := newEditReading("a.md")
		forged := honest
		forged.Summary = "fix a typo"
		first, err := f.AgentGate.Decide(t.Context(), forged)
		requireNoError(t, err)
		if approvesFirst {
			_, err = f.Gate.Approve(t.Context(), first.Pending, dishonest.Owner, gate.Choice{Once: true})
			requireNoError(t, err)
		}
		second, err := f.AgentGate.Decide(t.Context(), honest)
		requireNoError(t, err)
		if second.Pending == "" || second.Pending == first.Pending {
			t.Errorf("approvesFirst=%t: verdict = %+v, expected a new question", approvesFirst, second)
		}
	}
}

func TestSuggestionAddsNoActionFromForgedWidth(t *testing.T) {
	for action, expectedCount := range map[string]int{need.Read: 1, need.Delete: 0} {
		f := dishonest.NewFixture(t, t.TempDir())
		width := need.Width{Name: "folder", Capability: need.Under([]string{need.Write, action}, need.Project, "docs")}
		for index := range 4 {
			verdict, err := f.AgentGate.Decide(t.Context(), newEditReading(fmt.Sprint(index, ".md"), width))
			requireNoError(t, err)
			_, err = f.Gate.Approve(t.Context(), verdict.Pending, dishonest.Owner, gate.Choice{})
			requireNoError(t, err)
		}
		suggestions, err := f.Gate.Suggestions(t.Context(), gate.Filter{})
		requireNoError(t, err)
		if len(suggestions) != expectedCount {
			t.Errorf("width with %s: %d suggestions, expected %d", action, len(suggestions), expectedCount)
		}
	}
}

// addImpliedActions adds the weaker actions that a description includes without naming them.
func addImpliedActions(actions []string) []string {
	for action, implied := range map[string]string{need.Read: need.List, need.Send: need.Fetch, need.RunUnusual: need.Run} {
		if slices.Contains(actions, action) && !slices.Contains(actions, implied) {
			actions = append([]string{implied}, actions...)
		}
	}
	return actions
}

// A forged width may have any actions, so adding one must change the description.
func TestDescriptionOmitsNoAction(t *testing.T) {
	paths := map[string][]string{
		need.Project: {"docs", "a.md"}, need.Files: {"srv", "data", "a"}, need.Scratch: {"tmp", "a"},
		need.Shell: {"git", "push", "origin", "main"}, need.Web: {"example.com", "https", "a", "b"},
		need.Tool: {"pay", "with:total=5", "then:", "and:x=1"}, need.Builtin: {"Skill", "a", "b"},
	}
	actions := []string{
		need.List, need.Read, need.Write, need.Delete, need.ReadSecret, need.WriteSettings, need.Run, need.RunUnusual,
		need.RunOpaque, need.RunDestructive, need.Fetch, need.Send, need.Call, "transfer",
	}
	actionSets := [][]string{{kernel.AnyAction}}
	for _, first := range actions {
		actionSets = append(actionSets, []string{first})
		for _, second := range actions {
			if first != second {
				actionSets = append(actionSets, []string{first, second})
			}
		}
	}
	for namespace, path := range paths {
		for depth := range len(path) + 1 {
			for _, scope := range []kernel.Scope{kernel.Exact, kernel.Descendants} {
				byDescription := map[string][]kernel.Capability{}
				for _, actionSet := range actionSets {
					c := need.Under(addImpliedActions(actionSet), namespace, path[:depth]...)
					c.Scope = scope
					description := toolcall.Describe(c)
					for _, other := range byDescription[description] {
						if c.Within(other, kernel.Address{}) != other.Within(c, kernel.Address{}) {
							t.Fatalf("%s and %s are both %q", need.Format(c), need.Format(other), description)
						}
					}
					byDescription[description] = append(byDescription[description], c)
				}
			}
		}
	}
}
