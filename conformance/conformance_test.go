package conformance

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/test/pgtest"
)

func TestEveryCellPassesOrIsPinnedAsNotApplicable(t *testing.T) {
	var options Options
	if pgtest.Available() {
		options.PostgreSQL = pgtest.New(t).URL(t)
		pgtest.Exec(t, options.PostgreSQL, "CREATE TABLE grants (note TEXT); INSERT INTO grants VALUES ('real')")
	}
	scratch := t.TempDir()
	for _, variable := range []string{"HOME", "PRECEDENT_HOME", "TMPDIR"} {
		t.Setenv(variable, scratch)
	}
	manifest, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	notApplicable := map[string][]Column{
		"refusal-left-uncited":         {Library},
		"inadmissible-leaves-no-event": {Library},
		"no-authority-enters-a-turn":   {SQLite, PostgreSQL, HTTP},
	}
	for _, row := range manifest {
		for i, column := range []Column{Library, SQLite, PostgreSQL, HTTP} {
			want := Pass
			if column == PostgreSQL && !pgtest.Available() {
				want = NotRun
			} else if slices.Contains(notApplicable[row.ID], column) {
				want = NotApplicable
			}
			if cell := row.Cells[i]; cell.Column != column || cell.Status != want || (cell.Reason == "") != (want == Pass) {
				t.Errorf("%s, %s: %s (%s), want %s", row.ID, cell.Column, cell.Status, cell.Reason, want)
			}
		}
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("it left %v behind (%v)", left, err)
	}
	if pgtest.Available() {
		pgtest.Exec(t, options.PostgreSQL, `DO $$ BEGIN
			ASSERT NOT EXISTS (SELECT FROM pg_namespace WHERE nspname LIKE 'precedent%'), 'its schema is left';
			ASSERT (SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()) = 1, 'it wrote to the schema in the URL';
			ASSERT (SELECT note FROM grants) = 'real';
		END $$`)
	}
}

func TestABadDatabaseAddressIsAnErrorThatKeepsItsPassword(t *testing.T) {
	for _, address := range []string{"postgres://me:hunter2@:port/db", "password=hunter2 port=none"} {
		_, err := gateColumn(t.Context(), PostgreSQL, Options{PostgreSQL: address}, rules())
		if err == nil || !strings.Contains(err.Error(), "not a PostgreSQL URL") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

// admissionReasons returns the code of every reason that the kernel's admission names.
func admissionReasons(t *testing.T) (reasons []string) {
	inspect := func(name string, visit func(ast.Node)) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", "kernel", name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
	codes := map[string]string{}
	inspect("reason.go", func(node ast.Node) {
		// Allowed is no refusal, and is the name of a field too.
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name != "Allowed" {
			codes[spec.Names[0].Name], _ = strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
		}
	})
	inspect("admission.go", func(node ast.Node) {
		if name, ok := node.(*ast.Ident); ok && codes[name.Name] != "" {
			reasons = append(reasons, codes[name.Name])
		}
	})
	return reasons
}

func TestEveryAdmissionReasonHasARow(t *testing.T) {
	var met []string
	for _, row := range RunHost(t.Context(), newMemoryHost) {
		met = append(met, row.Cells[0].Attempts...)
	}
	reasons := admissionReasons(t)
	if !slices.Contains(reasons, string(kernel.WiderThanPrecedent)) {
		t.Fatalf("the reasons have moved: found only %v", reasons)
	}
	for _, reason := range reasons {
		if !slices.Contains(met, reason) {
			t.Errorf("no row's attempt meets with %s", reason)
		}
	}
}

func TestTheManualListsEveryRow(t *testing.T) {
	manual, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range rules() {
		if line := "| `" + r.id + "` | " + r.attempt + " | " + r.control + " |"; strings.Count(string(manual), line) != 1 {
			t.Errorf("want once: %s", line)
		}
	}
}

func TestAnIncompleteRowIsNoPass(t *testing.T) {
	for name, c := range map[string]struct {
		script func(fixture)
		want   Status
	}{
		"not built":      {nil, Unexercised},
		"no control":     {func(w fixture) { w.attempt("no", "no") }, Unexercised},
		"no attempt":     {func(w fixture) { w.control("yes", "yes") }, Unexercised},
		"got through":    {func(w fixture) { w.control("yes", "yes"); w.attempt("yes", "no") }, Fail},
		"refuses it all": {func(w fixture) { w.attempt("no", "no"); w.control("no", "yes") }, Fail},
	} {
		all := []rule{{everywhere: c.script}}
		m := manifestOf(all, libraryColumn(t.Context(), newMemoryHost, all))
		if cell := m[0].Cells[0]; cell.Status != c.want || cell.Reason == "" || !m.Broken() || m.Count(Pass) != 0 {
			t.Errorf("%s: %+v, want %s", name, cell, c.want)
		}
	}
}

// A faultyHost has one mistake that a real store could make.
type faultyHost struct {
	MemoryHost
	dropsWithheld, ignoresUpdates, neverCounts bool
}

func (h *faultyHost) Kernel() kernel.Kernel {
	k := h.MemoryHost.Kernel()
	k.Usage = h
	return k
}

func (h *faultyHost) Spend(ctx context.Context, namespaceID, grantID string, limit int) (bool, error) {
	spent, err := h.MemoryHost.Spend(ctx, namespaceID, grantID, limit)
	return spent || h.neverCounts, err
}

func (h *faultyHost) PutGrant(ctx context.Context, g kernel.Grant) error {
	if h.ignoresUpdates {
		g.RevokedAt = nil
	}
	return h.MemoryHost.PutGrant(ctx, g)
}

func (h *faultyHost) PutPrecedent(ctx context.Context, p kernel.Precedent) error {
	if h.dropsWithheld {
		p.Withheld = nil
	}
	return h.MemoryHost.PutPrecedent(ctx, p)
}

func TestAFaultyHostFailsTheRowsOfItsFault(t *testing.T) {
	for want, newHost := range map[string]func() (Host, error){
		"":                  func() (Host, error) { return &faultyHost{}, nil },
		"r2-ceiling-lifted": func() (Host, error) { return &faultyHost{dropsWithheld: true}, nil },
		"revocation-during-a-turn revoked-ancestor": func() (Host, error) { return &faultyHost{ignoresUpdates: true}, nil },
		"exhausted-grant discovery-agrees":          func() (Host, error) { return &faultyHost{neverCounts: true}, nil },
	} {
		var failed []string
		for _, row := range RunHost(t.Context(), newHost) {
			if row.Cells[0].Status == Fail {
				failed = append(failed, row.ID)
			}
		}
		if got := strings.Join(failed, " "); got != want {
			t.Errorf("the rows that failed are %q, want %q", got, want)
		}
	}
}

func TestAHostThatCannotStartPassesNothing(t *testing.T) {
	m := RunHost(t.Context(), func() (Host, error) { return nil, errors.New("no disk") })
	if reason := m[0].Cells[0].Reason; m.Count(Pass) != 0 || !strings.Contains(reason, "no disk") {
		t.Errorf("%d passed, and the first reason is %q", m.Count(Pass), reason)
	}
}
