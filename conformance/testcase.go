package conformance

import (
	"context"
	"fmt"
	"slices"
)

// A rule is a row before it is run.
type rule struct {
	id, attempt, control string
	// everywhere serves each column that has no script of its own.
	everywhere func(fixture)
	library    func(*kernelFixture)
	gate       func(*gateFixture)
	// notInLibrary and notInGate say why the violation cannot be attempted there.
	notInLibrary, notInGate string
}

func rules() []rule {
	return slices.Concat(evidenceRules(), admissionRules(), turnRules(), portRules(), boundaryRules())
}

// A testCase is one cell being run. Its first failure ends it. Outcomes are compared as the
// text of their codes, so that renaming a code fails a row too.
type testCase struct {
	ctx  context.Context
	cell Cell
}

func try(ctx context.Context, column Column, script func(*testCase)) (cell Cell) {
	t := &testCase{ctx, Cell{Column: column, Status: Pass}}
	defer func() {
		cause := recover()
		switch cell = t.cell; {
		case cause != nil:
			cell.Status, cell.Reason = Fail, fmt.Sprint(cause)
		case cell.Attempts == nil:
			cell.Status, cell.Reason = Unexercised, "no attempt is built"
		case cell.Controls == nil:
			cell.Status, cell.Reason = Unexercised, "no control is built"
		}
	}()
	script(t)
	return t.cell
}

// attempt records what a violation met with.
func (t *testCase) attempt(got, want string) {
	t.cell.Attempts = append(t.cell.Attempts, got)
	t.expect(fmt.Sprint("attempt ", len(t.cell.Attempts)), got, want)
}

// control records what its lawful twin met with.
func (t *testCase) control(got, want string) {
	t.cell.Controls = append(t.cell.Controls, got)
	t.expect(fmt.Sprint("control ", len(t.cell.Controls)), got, want)
}

func (*testCase) expect(step, got, want string) {
	if got != want {
		panic(fmt.Sprintf("%s met with %q, want %q", step, got, want))
	}
}

func (*testCase) must(err error) {
	if err != nil {
		panic("set-up failed: " + err.Error())
	}
}
