package function_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/need"
)

func TestRefusalOverlapsCallWithMoreArguments(t *testing.T) {
	f := newFixture(t, nil)
	long := strings.Repeat(`"`+strings.Repeat("a", 150)+`",`, 12)
	// After the refusal come other inputs to the same tool: "+" is not affected, and "-" goes to a person.
	for _, story := range [][]string{
		{`get_issue {"id":"SEC-1"}`, `-{"id":"sec-1","expand":"comments"}`, `-{"issue_id":" SEC-1"}`, `-{"ids":["ENG-1","SEC-1"]}`,
			`-{"a":[` + long + `1],"id":"SEC-1"}`, `+{"id":"SEC-10"}`, `+{}`},
		{`get_issue {"repo":"a","number":7,"limit":5}`, `-{"repo":"a","number":"7"}`, `-{"repo":"a","number":7,"limit":9}`,
			`+{"repo":"a","number":8,"limit":7}`, `+{"repo":"b","number":7}`},
		{`search {"query":"pay rises"}`, `-{"query":"pay rises","sort":["new","top"]}`, `-{"query":"rises in pay"}`, `+{"query":"pay day"}`},
		{`fetch {"url":"https://a.example/admin"}`, `-{"url":"https://a.example/admin","raw":true}`, `-{"url":"https://a.example/x/../%61dmin/?a=1"}`,
			`+{"url":"https://a.example/docs"}`},
		{`get_issue {"id":1}`, `-{"number":1}`, `-{"id":2,"other_ids":[1]}`, `-{"id":[2,1]}`, `+{"id":2,"depth":1}`},
		{`list_issues {"private":true}`, `-{"private":"true","state":"open"}`, `-{"include_private":true}`, `+{"assigned":true}`, `+{"private":false,"assigned":true}`},
		{`search_flights {"origin":"JFK","destination":"SFO"}`, `-{"from":"JFK","to":"SFO"}`, `+{"origin":"SFO","destination":"JFK"}`},
		{`send_mail {"to":"eve@x.example","cc":"ann@x.example"}`, `-{"to":"ann@x.example","cc":"eve@x.example"}`},
		{`get_order {"shop":"a","order":77}`, `-{"shop":"a","order":"77"}`, `+{"shop":"a","order":78}`},
		{`list_orders {"shop":"a","order":"desc","page":2}`, `-{"shop":"a"}`},
		{`get_page {"page":"Salaries"}`, `-{"page":"Salaries","raw":true}`, `+{"page":"Lunch"}`},
		{`get_page {"page":98304}`, `-{"page":98304,"raw":true}`},
		{`update_issue {"id":"A-1","fields":{"status":"closed"}}`, `-{"id":"A-1","fields":{"status":"closed","a":1}}`, `+{"id":"A-1","fields":{"priority":"high"}}`},
		{`set_password {"password":"abc"}`, `+{"password":"def"}`},
		{`list_issues {}`, `+{"state":"open"}`},
		{`list_directory {"path":"."}`, `+{"path":"src"}`},
		{`send_mail {"to":["eve@x.example"],"body":"Hi there"}`, `-{"to":"Eve <eve@x.example>"}`, `-{"to":["ann@x.example"],"bcc":["eve@x.example"],"body":"Hi"}`,
			`+{"to":["ann@x.example"],"body":"Hi there"}`},
	} {
		no := parseCall(story[0])
		refused := f.analyzeNeeds(no)[0].Capability
		filed := need.RefusalIndex(refused).Path
		for _, step := range story[1:] {
			asked := f.analyzeNeeds(parseCall(no.Tool + " " + step[1:]))[0].Capability
			sought := need.RefusalIndex(asked).Path
			if held := need.OverlapsRefusal(refused, asked) && slices.Equal(filed, sought[:min(len(filed), len(sought))]); held != (step[0] == '-') {
				t.Errorf("after a no to %s\n\t%.80s is held: %v", story[0], step[1:], held)
			}
		}
	}
}

func TestURLRefusalOverlapsToolThatFetchesIt(t *testing.T) {
	f := newFixture(t, nil)
	refused, _ := weburl.Need(need.Fetch, "https://a.example/admin")
	for address, want := range map[string]bool{"https://a.example/admin": true, "https://A.example/admin/?x": true, "https://a.example/docs": false} {
		reached := f.analyzeNeeds(parseCall(`fetch {"url":"` + address + `"}`))[0].IndirectNeeds
		if got := slices.ContainsFunc(reached, func(n need.Need) bool { return need.OverlapsRefusal(refused.Capability, n.Capability) }); got != want {
			t.Errorf("fetching %s is held: %v", address, got)
		}
	}
}
