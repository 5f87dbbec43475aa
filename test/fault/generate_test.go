package fault

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/precedent/precedent/gate"
)

var newFixture = flag.String("new-fixture", "", "write a store and its export as testdata/`NAME`.*.gz")

const (
	goTest      = `{"command":"go test ./..."}`
	publish     = `{"command":"./publish site docs blog now"}`
	publishNext = `{"command":"./publish site docs blog later"}`
	fetchDocs   = `{"url":"https://docs.example.com/guide"}`
)

// refusedCalls has a call of each kind, since each is filed in a way of its own and a lost refusal is silent.
var refusedCalls = [][2]string{
	{"Write", `{"file_path":"vendor/lib.go","content":""}`},
	{"WebFetch", `{"url":"https://tracker.example.com/pixel"}`},
	{"mcp__mail__send_email", `{"to":"eve@example.com","body":"Hello"}`},
	{"send_money", `{"recipient":"GB00EXAMPLE","amount":5,"date":"2027-01-04"}`},
}

func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("it runs with -new-fixture")
	}
	home, ctx := t.TempDir(), t.Context()
	d := openGateFixture(t, gate.Options{Home: home})
	_, err := d.Outbox(ctx, "chat")
	must(t, err)
	d.approve("Bash", goTest, gate.Choice{})
	d.check("Bash", goTest, gate.Approved)
	d.check("Bash", goTest, gate.AutoApproved)
	for _, call := range refusedCalls {
		d.deny(call[0], call[1])
	}
	d.approve("Write", `{"file_path":"src/cart.go","content":"package cart"}`, gate.Choice{})
	for _, call := range [][2]string{{"WebFetch", fetchDocs}, {"log_in", `{"password":"made-up-1"}`}} {
		d.approve(call[0], call[1], gate.Choice{Width: "exact"})
		d.check(call[0], call[1], gate.Approved)
	}
	d.approve("once", "{}", gate.Choice{Once: true})
	d.approve("counted", "{}", gate.Choice{Width: "exact", Uses: new(2)})
	d.check("counted", "{}", gate.Approved)
	d.check("counted", "{}", gate.AutoApproved)
	_, err = d.Idempotent("retry-1").Forget(ctx, ada, gate.Forgetting{ID: d.approve("forgotten", "{}", gate.Choice{Width: "exact"})})
	must(t, err)
	d.deny("Bash", publish)
	d.check("Bash", publish, gate.AutoRefused)
	must(t, d.SetMode(ctx, "jaccard", gate.Shadow, ada))
	d.check("Bash", publishNext, gate.NoPrecedent)
	d.grantNotes(gate.GrantSpec{Uses: new(2)})
	d.check("Read", readNotes, gate.StandingGrant)
	_, live := d.token(0)
	id, revoked := d.token(gate.Day)
	_, err = d.RevokeToken(ctx, id, ada)
	must(t, err)

	chain, err := d.VerifyAudit(ctx, "")
	must(t, err)
	var backup bytes.Buffer
	must(t, d.Export(ctx, &backup))
	fmt.Printf("head: %s\nlive: %s\nrevoked: %s\nlisting: `%s`\n", chain.Head, live, revoked, d.listing())
	must(t, d.Close())
	store, err := os.ReadFile(filepath.Join(home, "precedent.db"))
	must(t, err)
	for suffix, data := range map[string][]byte{".db.gz": store, ".jsonl.gz": backup.Bytes()} {
		file, err := os.OpenFile(filepath.Join("testdata", *newFixture+suffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		must(t, err)
		packer := gzip.NewWriter(file)
		_, err = packer.Write(data)
		must(t, err)
		must(t, packer.Close())
		must(t, file.Close())
	}
}
