package kernel_test

import (
	"encoding/json"
	"go/build"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

func TestSegments(t *testing.T) {
	for segment, want := range map[string]bool{
		"a": true, "...": true, " ": true, strings.Repeat("é", 256): true, strings.Repeat("a", 256): true,
		"": false, ".": false, "..": false, "a/b": false, `a\b`: false, "é/": false, "a\n": false, "\x7f": false, "é\u0085": false,
		"\xff": false, strings.Repeat("é", 257): false, strings.Repeat("a", 257): false,
	} {
		if ValidSegment(segment) != want {
			t.Errorf("ValidSegment(%q) is not %v", segment, want)
		}
	}
}

func TestMalformedGrants(t *testing.T) {
	tooMany := slices.Repeat([]string{"a"}, MaxEntries+1)
	for name, change := range map[string]func(*Grant){
		"":                    func(g *Grant) { g.Capabilities[0].Resource.Path, g.Constraints.Purposes = tooMany[1:], tooMany[1:] },
		"id is blank":         func(g *Grant) { g.ID = " " },
		"longer than":         func(g *Grant) { g.NamespaceID = strings.Repeat("a", MaxNameLength+1) },
		"address kind":        func(g *Grant) { g.Subject.Kind = "robot" },
		"userId is blank":     func(g *Grant) { g.Capabilities[0].Resource.Owner = Human("") },
		"capability list":     func(g *Grant) { g.Capabilities = nil },
		"action list":         func(g *Grant) { g.Capabilities[0].Actions = tooMany },
		"segments":            func(g *Grant) { g.Capabilities[0].Resource.Path = tooMany },
		"scope":               func(g *Grant) { g.Capabilities[0].Scope = "" },
		"purpose list":        func(g *Grant) { g.Constraints.Purposes = []string{} },
		"maxUses":             func(g *Grant) { g.Constraints.MaxUses = new(0) },
		"negative":            func(g *Grant) { g.Constraints.DelegationDepth = new(-1) },
		"issuedAt":            func(g *Grant) { g.IssuedAt = time.Time{} },
		"has no parent":       func(g *Grant) { g.ParentGrantID = "p" },
		"not delegable":       func(g *Grant) { g.Constraints.DelegationDepth = new(1) },
		"matcher is blank":    func(g *Grant) { g.Metadata.AutoDecided.Matcher = "" },
		"citation":            func(g *Grant) { g.Metadata.AutoDecided.CitedRequestIDs = nil },
		"neither exact nor f": func(g *Grant) { g.Metadata.AutoDecided.Match = "close" },
		"reserved":            func(g *Grant) { g.Metadata = Metadata{Host: map[string]json.RawMessage{"autoDecided": nil}} },
	} {
		g := grant("g", parseCapability("read files/a"))
		g.Metadata.AutoDecided = &AutoDecided{Matcher: "m", CitedRequestIDs: []string{"p"}, Match: MatchExact}
		change(&g)
		if err := g.Validate(); (err == nil) != (name == "") || err != nil && !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %q", err, name)
		}
	}
}

func TestMalformedCallsDeny(t *testing.T) {
	k := (&Memory{Grants: []Grant{grant("g", parseCapability("* files/**"))}, Decisions: []Precedent{approval("p", parseCapability("* files/**"))}}).Kernel()
	for _, op := range []Operation{parseOperation("read files/a/.."), parseOperation("read files//a"), parseOperation(" files/a"), {Resource: parseOperation("read files").Resource, Action: "read", Scope: "all"}} {
		if got := k.Authorize(t.Context(), testContext, op); got != (Decision{ReasonCode: InvalidRequest}) {
			t.Errorf("%+v: %+v", op, got)
		}
	}
	for i, change := range []func(*Context){
		func(c *Context) { c.Purpose = "" }, func(c *Context) { c.TraceID = "" }, func(c *Context) { c.Owner = Address{} }, func(c *Context) { c.Now = time.Time{} },
	} {
		c := testContext
		change(&c)
		if got := k.Authorize(t.Context(), c, parseOperation("read files/a")); got != (Decision{ReasonCode: InvalidContext}) {
			t.Errorf("context %d: %+v", i, got)
		}
	}
	for i, change := range []func(*Proposal){
		func(p *Proposal) { p.Proposed.Allowed = false },
		func(p *Proposal) { p.Proposed.Capabilities[0] = parseCapability("read files/..") },
		func(p *Proposal) { p.Request.Capabilities = nil },
		func(p *Proposal) { p.Request.Metadata.AutoDecided = &AutoDecided{} },
		func(p *Proposal) { p.Marker.Matcher = "\xff" },
		func(p *Proposal) { p.CitedRequestIDs = slices.Repeat([]string{"p"}, MaxEntries+1) },
	} {
		p := allowing(parseCapability("read files/a"), "p")
		change(&p)
		if got := k.Admit(t.Context(), p, testTime); got != (Admission{Reason: InvalidRequest}) {
			t.Errorf("proposal %d: %+v", i, got)
		}
	}
}

const (
	capabilityJSON = `{"resource":{"namespace":"files","path":["a"]},"actions":["read"],"scope":"exact"}`
	markerJSON     = `"autoDecided":{"matcher":"m","citedRequestIds":["p"],"match":"exact"}`
	proposalJSON   = `{"request":{"id":"r","namespaceId":"ns","requester":{"kind":"agent","agentId":"coder"},"owner":{"kind":"human","userId":"ann"},` +
		`"capabilities":[` + capabilityJSON + `],"purpose":"work","requestedAt":"2030-01-01T12:00:00Z","metadata":{"A":1,"a":2}},` +
		`"citedRequestIds":["p"],"proposed":{"allowed":true,"capabilities":[` + capabilityJSON + `]},"marker":{"matcher":"m"}}`
	grantJSON = `{"id":"g","namespaceId":"ns","subject":{"kind":"group","conversationId":"c"},"issuer":{"kind":"service","serviceId":"s"},` +
		`"capabilities":[` + capabilityJSON + `],"constraints":{"purposes":[],"notBefore":"2030-01-01T12:00:00Z","expiresAt":"2030-01-01T14:00:00+01:00",` +
		`"maxUses":0,"delegationDepth":0},"issuedAt":"2030-01-01T12:00:00Z","revokedAt":"2030-01-01T12:00:00Z","parentGrantId":"p","metadata":{` + markerJSON + `,"n":[1]}}`
)

func writesAs[T any](t *testing.T, value T, want string) {
	t.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func roundTrip[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	writesAs(t, value, text)
	return value
}

func TestJSONShapes(t *testing.T) {
	roundTrip[Grant](t, grantJSON)
	p := roundTrip[Proposal](t, proposalJSON)
	k := (&Memory{Grants: []Grant{grant("g", parseCapability("read files/a"))}, Decisions: []Precedent{approval("p", parseCapability("read files/a"))}}).Kernel()
	writesAs(t, k.Authorize(t.Context(), testContext, parseOperation("read files/a")), `{"allowed":true,"reasonCode":"allowed","matchedGrantId":"g"}`)
	writesAs(t, k.Admit(t.Context(), p, testTime), `{"admitted":true,"decision":{"allowed":true,"match":"exact","citedRequestIds":["p"],"narrowed":false,`+
		`"capabilities":[`+capabilityJSON+`],"constraints":{"delegationDepth":0},"metadata":{`+markerJSON+`}}}`)
	p.Proposed = Proposed{}
	writesAs(t, k.Admit(t.Context(), p, testTime), `{"admitted":true,"decision":{"allowed":false,"match":"exact","citedRequestIds":["p"],"metadata":{`+markerJSON+`}}}`)
	p.CitedRequestIDs = nil
	writesAs(t, k.Admit(t.Context(), p, testTime), `{"admitted":false,"reason":"no_precedent_cited"}`)
}

func TestAProposalHasNoOtherFields(t *testing.T) {
	for _, edit := range [][2]string{
		{`"marker"`, `"score":1,"marker"`}, {`"matcher"`, `"match":"exact","matcher"`}, {`"allowed":true,`, ``},
		{`"allowed":true`, `"allowed":false,"Allowed":true`}, {`"scope":"exact"`, `"scope":"exact","SCOPE":"descendants"`},
		{`"agentId"`, `"userId"`}, {`"agentId"`, `"userId":"ann","agentId"`},
		{`"allowed":true`, `"allowed":false,"allowed":true`},
	} {
		if err := json.Unmarshal([]byte(strings.Replace(proposalJSON, edit[0], edit[1], 1)), new(Proposal)); err == nil {
			t.Errorf("%q is accepted", edit)
		}
	}
}

func TestANullMarkerIsMalformedAndNotAbsent(t *testing.T) {
	g := grant("g", parseCapability("read files/a"))
	if json.Unmarshal([]byte(`{"metadata":{"autoDecided":null}}`), &g) == nil && g.Validate() == nil {
		t.Error("the grant is valid")
	}
}

func TestImportsOnlyTheStandardLibraryAndNoIO(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil || len(pkg.Imports) == 0 {
		t.Fatal(pkg, err)
	}
	for _, path := range pkg.Imports {
		if root, _, _ := strings.Cut(path, "/"); strings.Contains(root, ".") || slices.Contains([]string{"os", "net", "syscall", "log", "unsafe", "C"}, root) {
			t.Errorf("the kernel imports %s", path)
		}
	}
}
