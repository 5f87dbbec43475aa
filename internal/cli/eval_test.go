package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/strictjson"
)

const (
	evalOwner      = `{"kind":"human","userId":"ada"}`
	evalAgent      = `{"kind":"agent","agentId":"coder"}`
	evalNow        = `"2030-05-05T10:00:00Z"`
	evalCapability = `{"resource":{"namespace":"wiki","path":["home"]},"actions":["read"],"scope":"exact"}`
	evalGrant      = `{"id":"g","namespaceId":"team","subject":` + evalAgent + `,"issuer":` + evalOwner + `,"capabilities":[` + evalCapability +
		`],"constraints":{"maxUses":2},"issuedAt":"2030-01-01T00:00:00Z"}`
	evalRequest = `{"id":"r","namespaceId":"team","requester":` + evalAgent + `,"owner":` + evalOwner + `,"capabilities":[` + evalCapability +
		`],"purpose":"study","requestedAt":` + evalNow + `}`

	authorizeCase = `{"op":"authorize","context":{"namespaceId":"team","actor":` + evalAgent + `,"authority":` + evalOwner + `,"owner":` + evalOwner +
		`,"purpose":"study","traceId":"t","now":` + evalNow + `},"grants":[` + evalGrant +
		`],"usage":{"g":1},"request":{"resource":{"namespace":"wiki","path":["home"]},"action":"read"}}`
	admitCase = `{"op":"admit","now":` + evalNow + `,"proposal":{"request":` + evalRequest + `,"citedRequestIds":["r"],"proposed":{"allowed":true,"capabilities":[` +
		evalCapability + `]},"marker":{"matcher":"m"}},"precedents":[{"request":` + evalRequest + `,"outcome":"approved","decidedBy":` + evalOwner +
		`,"decidedAt":"2030-01-01T00:00:00Z","grant":` + evalGrant + `}]}`
)

func TestEvalGivesOneResultForEachLine(t *testing.T) {
	t.Parallel()
	const failed = `{"error":"line `
	cases := []struct{ base, old, new, want string }{
		{"\ufeff" + authorizeCase, "", "", `{"allowed":true,"reasonCode":"allowed","matchedGrantId":"g"}`},
		{authorizeCase, `"g":1`, `"g":2`, `{"allowed":false,"reasonCode":"grant_exhausted"`},
		{authorizeCase, `"traceId":"t",`, ``, `{"allowed":false,"reasonCode":"invalid_context"`},
		{authorizeCase, `"coder"`, `""`, `{"allowed":false,"reasonCode":"invalid_context","error":`},
		{authorizeCase, `["home"]},"action"`, `[".."]},"action"`, `{"allowed":false,"reasonCode":"invalid_request"`},
		{authorizeCase, `"action":"read"`, `"action":"read","scop":"descendants"`, `{"allowed":false,"reasonCode":"invalid_request","error":`},
		{authorizeCase, `"constraints"`, `"metadata":{"note":null},"constraints"`, `{"allowed":true`},
		{authorizeCase, `"constraints"`, `"metadata":{"autoDecided":null},"constraints"`, failed},
		{authorizeCase, `"maxUses":2`, `"maxUses":null`, failed},
		{authorizeCase, `"maxUses":2`, `"maxUses":0`, failed},
		{authorizeCase, `"maxUses":2`, `"purposes":[]`, failed},
		{authorizeCase, `"maxUses":2`, `"maxuses":2`, failed},
		{authorizeCase, `{"maxUses":2}`, `null`, failed},
		{authorizeCase, `"g":1`, `"g":-1`, failed},
		{authorizeCase, `"g":1`, `"g":null`, failed},
		{authorizeCase, `"g":1`, `"g":2,"g":1`, failed},
		{authorizeCase, `"usage"`, `"precedents":[],"usage"`, failed},
		{authorizeCase, `"authorize"`, `"permit"`, failed},
		{"not json", "", "", failed},
		{strings.Repeat("x", strictjson.MaxBytes+1), "", "", failed},
		{admitCase, "", "", `{"admitted":true,"decision":{"allowed":true,"match":"exact"`},
		{admitCase, `["r"]`, `[]`, `{"admitted":false,"reason":"no_precedent_cited"}`},
		{admitCase, `"marker"`, `"score":1,"marker"`, failed},
		{admitCase, `"allowed":true`, `"allowed":false,"Allowed":true`, failed},
		{admitCase, `"allowed":true,`, ``, failed},
		{admitCase, `"maxUses":2`, `"expiresAt":null`, failed},
		{admitCase, `"approved"`, `"maybe"`, failed},
		{admitCase, `"now":` + evalNow + `,`, ``, failed},
	}
	var input strings.Builder
	for _, c := range cases {
		input.WriteString(strings.Replace(c.base, c.old, c.new, 1) + "\r\n\r\n")
	}
	got := newFixture(t).run(input.String(), "eval")
	results := slices.Collect(strings.Lines(got.stdout))
	if got.code != 0 || len(results) != len(cases) {
		t.Fatalf("%d results for %d cases: %+v", len(results), len(cases), got)
	}
	for i, c := range cases {
		if c.want == failed {
			c.want += fmt.Sprint(2*i+1, ":")
		}
		if !strings.HasPrefix(results[i], c.want) {
			t.Errorf("case %d, with %s: got %swant %s", i+1, c.new, results[i], c.want)
		}
	}
}

func TestEvalAnswersBeforeItsInputEnds(t *testing.T) {
	t.Parallel()
	cmd := newFixture(t).newCommand("eval")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	defer killAfterTimeout(cmd).Stop()
	results := bufio.NewReader(stdout)
	for range 2 {
		fmt.Fprintln(stdin, authorizeCase)
		if result, err := results.ReadString('\n'); !strings.HasPrefix(result, `{"allowed":true`) {
			t.Fatalf("got %q, %v", result, err)
		}
	}
	if err := errors.Join(stdin.Close(), cmd.Wait()); err != nil {
		t.Fatal(err)
	}
}
