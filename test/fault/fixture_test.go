package fault

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

// These files, and the values below, are never rewritten. If a change fails this test, it needs a migration.
const (
	storeFixture  = "testdata/format1.db.gz"
	exportFixture = "testdata/format1.jsonl.gz"

	pinnedHead    = "e42:deb27767729c3db3a3c3b1aa3d970349c2f69cb95a97bc2eb3b46a54d5787eee"
	liveSecret    = "prcd_RDMBHQYA2FNBOJ5NGX3N6LOI7DEATUEJ37FTHLDPLJQ47TYDGWBI"
	revokedSecret = "prcd_LU2URRGQ5CXSLGROBO6UU7LL3FWN3GZUBYWWG3F2NGXQDZJOOR2E"
	pinnedListing = `
q1 ada approved remembered live Bash 1 run:shell/go/test/(plain)/**
q6 ada refused remembered live Write 0 write:project/vendor/lib.go
q8 ada refused remembered live WebFetch 0 fetch:web/tracker.example.com/https/%2Fpixel
q10 ada refused remembered live mcp__mail__send_email 0 call:tool/mcp__mail__send_email/with:to=eve@example.com/text:
q12 ada refused remembered live send_money 0 call:tool/send_money/with:amount=5, recipient=GB00EXAMPLE/date:date=2027-01-04
q14 ada approved remembered live Write 0 write:project/**
q16 ada approved remembered live WebFetch 0 fetch:web/docs.example.com/https/%2Fguide
q19 ada approved remembered live log_in 0 call:tool/log_in/with:password=[masked]%#k7eab7bed05a91af9127026b1f22a212
q22 ada approved once live once 0
q24 ada approved remembered live counted 1 call:tool/counted/with:
q29 ada approved remembered forgotten forgotten 0 call:tool/forgotten/with:
q32 ada refused remembered live Bash 1 run:shell/.%2Fpublish/(shape) site docs blog now/site docs blog now
g38 read:project/notes/** 1/2
t40 agent worker
open [q37], found 1, events 42, in shadow 1, automatic 2`
)

func unpacked(tb testing.TB, name string) []byte {
	packed, err := os.ReadFile(name)
	must(tb, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(tb, err)
	data, err := io.ReadAll(reader)
	must(tb, err)
	return data
}

func TestTheFirstStoreOpens(t *testing.T) {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "precedent.db"), unpacked(t, storeFixture), 0o600))
	openGateFixture(t, gate.Options{Home: home}).holdsTheFixture()
}

func TestOpeningFormat1StoreUpgradesFormat(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, "precedent.db")
	must(t, os.WriteFile(path, unpacked(t, storeFixture), 0o600))
	g, err := gate.Open(t.Context(), gate.Options{Home: home})
	must(t, err)
	must(t, g.Close())
	header, err := os.ReadFile(path)
	must(t, err)
	const userVersionOffset = 60
	if format := binary.BigEndian.Uint32(header[userVersionOffset:]); format != 2 {
		t.Errorf("the store has format %d, expected 2, which a format 1 binary rejects", format)
	}
}

func TestTheFirstExportImports(t *testing.T) {
	d, backup := openGateFixture(t, gate.Options{InMemory: true}), unpacked(t, exportFixture)
	if empty := regexp.MustCompile(`(?m)^\{"table".*\n\{`).Find(backup); empty != nil {
		t.Errorf("a table has no rows: %s", empty)
	}
	_, err := d.Import(t.Context(), bytes.NewReader(backup))
	must(t, err)
	d.holdsTheFixture()
}

// listing leaves out wording, which may change.
func (d gateFixture) listing() string {
	var rows strings.Builder
	ctx := d.t.Context()
	answers, err := d.Answers(ctx, gate.AnswerFilter{All: true})
	must(d.t, err)
	for _, a := range answers {
		fmt.Fprint(&rows, "\n", a.ID, " ", a.Person, " ", a.Outcome, " ", a.Kind, " ", a.State, " ", a.Tool, " ", a.Uses)
		for _, width := range a.Widths {
			fmt.Fprint(&rows, " ", width.Capability)
		}
	}
	grants, err := d.Grants(ctx, gate.Filter{})
	must(d.t, err)
	for _, g := range grants {
		fmt.Fprint(&rows, "\n", g.ID, " ", g.Widths[0].Capability, " ", g.Uses, "/", g.MaxUses)
	}
	tokens, err := d.Tokens(ctx, gate.Filter{})
	must(d.t, err)
	for _, token := range tokens {
		fmt.Fprint(&rows, "\n", token.ID, " ", token.Role, " ", token.Name)
	}
	open, err := d.OpenQuestions(ctx)
	must(d.t, err)
	found, err := d.Answers(ctx, gate.AnswerFilter{Search: "publish"})
	must(d.t, err)
	events, err := d.Events(ctx, gate.EventFilter{})
	must(d.t, err)
	score, err := d.Score(ctx, "jaccard", "")
	must(d.t, err)
	overview, err := d.Overview(ctx, gate.Filter{}, 1)
	must(d.t, err)
	fmt.Fprint(&rows, "\nopen ", open, ", found ", len(found), ", events ", len(events), ", in shadow ", score.Unanswered, ", automatic ", overview.Days[0].AutoApproved)
	return rows.String()
}

func (d gateFixture) holdsTheFixture() {
	t, ctx := d.t, d.t.Context()
	chain, err := d.VerifyAudit(ctx, pinnedHead)
	if must(t, err); chain.Head != pinnedHead {
		t.Errorf("the head is %s", chain.Head)
	}
	if got := d.listing(); got != pinnedListing {
		t.Errorf("the store lists %s", got)
	}
	if !d.accepts(liveSecret) || d.accepts(revokedSecret) {
		t.Error("a token has changed its standing")
	}
	if _, err := d.Idempotent("retry-1").Forget(ctx, ada, gate.Forgetting{ID: "q1"}); !errors.Is(err, gate.ErrConflict) {
		t.Errorf("an idempotency key was forgotten: %v", err)
	}
	if r, err := d.Idempotent("retry-1").Forget(ctx, ada, gate.Forgetting{ID: "q29"}); err != nil || r.Answers == nil {
		t.Errorf("a retry did not get its first reply: %+v, %v", r, err)
	}
	d.check("Bash", `{"command":"go test ./cart"}`, gate.AutoApproved)
	d.check("Write", `{"file_path":"src/other.go","content":""}`, gate.AutoApproved)
	d.check("WebFetch", fetchDocs, gate.AutoApproved)
	d.check("log_in", `{"password":"made-up-1"}`, gate.AutoApproved)
	d.check("log_in", `{"password":"made-up-2"}`, gate.NoPrecedent)
	d.check("Bash", publish, gate.AutoRefused)
	for _, call := range refusedCalls {
		d.check(call[0], call[1], gate.AutoRefused)
	}
	d.check("forgotten", "{}", gate.NoPrecedent)
	for tool, last := range map[string]gate.Reason{"once": gate.Approved, "counted": gate.AutoApproved} {
		d.check(tool, "{}", last)
		d.check(tool, "{}", gate.NoPrecedent)
	}
	d.check("Read", readNotes, gate.StandingGrant)
	d.check("Read", readNotes, gate.NoPrecedent)

	open, err := d.OpenQuestions(ctx)
	must(t, err)
	if v := d.check("Bash", publishNext, gate.NoPrecedent); v.Pending != open[0] {
		t.Errorf("the call did not join %s: %+v", open[0], v)
	}
	_, err = d.Approve(ctx, open[0], ada, gate.Choice{Once: true})
	must(t, err)
	d.check("Bash", publishNext, gate.Approved)
	if r, err := d.Forget(ctx, ada, gate.Forgetting{ID: "q1"}); err != nil || r.Decisions != 2 {
		t.Errorf("forgetting an answer with an old and a new decision: %+v, %v", r, err)
	}
	_, err = d.VerifyAudit(ctx, pinnedHead)
	must(t, err)
}
