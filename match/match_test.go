package match_test

import (
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

func request(t *testing.T, agent, literals string) kernel.Request {
	var capabilities []kernel.Capability
	for literal := range strings.FieldsSeq(literals) {
		c, err := need.Parse(literal)
		if err != nil {
			t.Fatal(err)
		}
		capabilities = append(capabilities, c)
	}
	return kernel.Context{NamespaceID: "n", Actor: kernel.Agent(agent), Owner: kernel.Human("owner"), Purpose: "p", Now: time.Unix(1, 0)}.Request(capabilities...)
}

func TestMatchers(t *testing.T) {
	no := func(agent, literals string) kernel.Precedent {
		return kernel.Precedent{Request: request(t, agent, literals), Outcome: kernel.Refused}
	}
	yes := func(agent, literals string) kernel.Precedent {
		r := request(t, agent, literals)
		return kernel.Precedent{Request: r, Outcome: kernel.Approved, Grant: &kernel.Grant{Capabilities: r.Capabilities}}
	}
	withheld := yes("me", "read:f/**")
	withheld.Withheld = request(t, "me", "read:f/a").Capabilities

	for name, c := range map[string]struct {
		precedents    []kernel.Precedent
		exact, within string
	}{
		"the same yes":                {[]kernel.Precedent{yes("me", "read:f/a")}, "allow", ""},
		"the same no":                 {[]kernel.Precedent{no("me", "read:f/a")}, "deny", ""},
		"a wider yes":                 {[]kernel.Precedent{yes("me", "read:f/**")}, "", "allow"},
		"an approval in another case": {[]kernel.Precedent{yes("me", "read:f/A/**")}, "", ""},
		"another agent's yes":         {[]kernel.Precedent{yes("other", "read:f/a")}, "", ""},
		"a withheld yes":              {[]kernel.Precedent{withheld}, "", ""},
		"another agent's no":          {[]kernel.Precedent{no("other", "read:f/a")}, "", "deny"},
		"a refusal in another case":   {[]kernel.Precedent{no("me", "read:f/A")}, "", "deny"},
		"a refusal and an approval":   {[]kernel.Precedent{yes("me", "read:f/**"), no("me", "*:f/a")}, "", "deny"},
		"a refusal of the whole":      {[]kernel.Precedent{no("me", "read:f/a send:w/b")}, "", "deny"},
		"a refusal of more":           {[]kernel.Precedent{no("me", "read:f/a send:w/c")}, "", ""},
		"a refusal of another need":   {[]kernel.Precedent{no("me", "send:w/b")}, "", ""},
	} {
		q := match.Query{Request: request(t, "me", "read:f/a"), Call: request(t, "me", "read:f/a send:w/b").Capabilities, Precedents: c.precedents}
		for matcher, want := range map[match.Matcher]string{match.Exact{}: c.exact, match.Within{}: c.within} {
			suggestion, err := matcher.Propose(t.Context(), q)
			got := ""
			if suggestion != nil {
				got = map[bool]string{true: "allow", false: "deny"}[suggestion.Proposed.Allowed]
			}
			if err != nil || got != want {
				t.Errorf("%s: %s proposes %q, %v, want %q", name, matcher.Name(), got, err, want)
			}
		}
	}
}

func TestPlainHTTPToAnotherMachineTakesASetting(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		if err := (match.Outside{URL: "http://matcher.invalid", AllowPlainHTTP: allowed}).Validate(); (err == nil) != allowed {
			t.Errorf("allowed=%v: %v", allowed, err)
		}
	}
}
