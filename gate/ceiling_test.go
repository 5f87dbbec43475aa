package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestDenyOverridesEveryApproval(t *testing.T) {
	w := newFixture(t)
	waiting := w.expectPending(writeC)
	w.approve(w.expectPending(writeA), suggested)
	w.grant(writeSrc, gate.GrantSpec{})
	w.configure(`deny = ["write:src/**"]`)
	for _, call := range []string{writeA, writeB, "write:project/SRC/b", readA + " " + writeB} {
		w.expect(call, gate.CeilingDenied)
	}
	_, err := w.Approve(t.Context(), waiting, person, once)
	requireErrorIs(t, err, gate.ErrForbidden)
	assertEqual(t, "rule", w.listEvents(gate.CallDenied)[0].Rule, "write:src/**")
}

func TestAskIsSatisfiedOnlyByOnce(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeB, suggested)
	w.grant(writeSrc, gate.GrantSpec{})
	w.configure(`ask = ["write:src/a"]`)
	id := w.expect(writeA, gate.CeilingAsks).Pending
	_, err := w.Approve(t.Context(), id, person, exactly)
	requireErrorIs(t, err, gate.ErrInvalid)
	assertEqual(t, "kind", w.approve(id, suggested).Kind, gate.Once)
	w.expectAllowed(writeA)
	w.denyCall(writeA, suggested)
	w.expectRefused(writeA)
}

func TestOnlyThePlainNeedsOfAGuardedCallAreRemembered(t *testing.T) {
	w := newFixture(t)
	call := readA + " read-secret:project/src/key"
	w.approveCall(call, suggested)
	w.expectAllowed(readA)
	w.expect(call, gate.CeilingAsks)
}

func TestTheDefaultCeiling(t *testing.T) {
	w := newFixture(t)
	w.grant("*:project/** *:files/** *:shell/**", gate.GrantSpec{})
	for _, call := range []string{"touch-state:files/state/db", "run-deciding:shell/precedent"} {
		w.expect(call, gate.CeilingDenied)
	}
	for _, action := range []string{"read-secret", "write-secret", "write-settings"} {
		w.expect(action+":project/file", gate.CeilingAsks)
	}
	for _, action := range []string{"run-privileged", "run-destructive"} {
		w.expect(action+":shell/program", gate.CeilingAsks)
	}
}

func TestLiftingTheCeilingWidensNoOldAnswer(t *testing.T) {
	for _, list := range []string{"deny", "ask"} {
		w := newFixture(t)
		w.configure(list + ` = ["write:src/a"]`)
		w.approveCall(writeB, suggested)
		w.configure("")
		w.expectAllowed(writeC)
		w.approveCall(writeA, suggested)
		w.expectAllowed(writeA)
	}
}

func TestTheConfigAsPeopleSaveIt(t *testing.T) {
	w := newFixture(t)
	for _, text := range []string{"\ufeffdeny = [\"write:src/a\"]\r\n\r\n", "\n\nDeny = [\n'write:src/a',\n]"} {
		w.configure(text)
		w.expect(writeA, gate.CeilingDenied)
	}
}

func TestABadConfigAllowsNothingAndNamesTheCause(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	for text, cause := range map[string]string{
		`denny = ["write"]`:              `line 1: unknown key "denny"`,
		"\ndeny = [":                     "line 2",
		`deny = ["wrte:src"]`:            "wrte",
		`remember_for = "forever"`:       "forever",
		`remember_for = 30`:              "remember_for with a unit",
		`deny = "run:rm"`:                "line 1: expected a list",
		"deny = ['write']\nDENY = []":    "twice",
		strings.Repeat("# pad\n", 1<<18): "1 MiB",
	} {
		w.configure(text)
		if v, err := w.Decide(t.Context(), w.buildReading(writeA)); v.Allowed || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("config %.30q: verdict %+v, error %v, want %q", text, v, err, cause)
		}
	}
}

func TestTheConfigSetsLifetimes(t *testing.T) {
	w := newFixture(t)
	w.configure("remember_for = '2h'\nquestions_expire_after = '1h'")
	w.approveCall(writeA, suggested)
	w.expectPending(writeDocs)
	w.advanceClock(hour)
	assertEqual(t, "questions", len(w.listOpenQuestions()), 0)
	w.expectAllowed(writeB)
	w.advanceClock(hour)
	w.expectPending(writeB)
}

func TestARuleRestrictsAToolThatNeedsNothing(t *testing.T) {
	w := newFixture(t)
	w.configure("deny = ['call:TodoWrite']\nask = ['call:TodoRead']")
	assertEqual(t, "denied", w.checkTool("TodoWrite", "{}").Reason, gate.CeilingDenied)
	w.approve(w.checkTool("TodoRead", "{}").Pending, suggested)
	assertEqual(t, "approved", w.checkTool("TodoRead", "{}").Reason, gate.Approved)
	assertEqual(t, "again", w.checkTool("TodoRead", "{}").Reason, gate.CeilingAsks)
}

func TestARuleOnALinkRestrictsItsTarget(t *testing.T) {
	w := newFixture(t)
	dir := t.TempDir()
	requireNoError(t, os.Mkdir(dir+"/target", 0o700))
	requireNoError(t, os.Symlink("target", dir+"/private"))
	w.configure(fmt.Sprintf("deny = ['read:%s/private/**']", dir))
	assertEqual(t, "reason", w.checkTool("Read", fmt.Sprintf(`{"file_path":"%s/target/x"}`, dir)).Reason, gate.CeilingDenied)
}

func TestLiftingTheCeilingDoesNotWidenAWaitingQuestion(t *testing.T) {
	w := newFixture(t)
	w.configure(`ask = ["write"]`)
	id := w.expectPending(writeA)
	w.configure("")
	assertEqual(t, "kind", w.approve(id, suggested).Kind, gate.Once)
}

func TestACapabilityAsPrintedIsARule(t *testing.T) {
	w := newFixture(t)
	w.configure(`deny = ["list,write:project/src/**", "run:shell/make/**"]`)
	for _, call := range []string{writeA, "delete:project/SRC/a", "list:project/src", "run-unusual:shell/make/all"} {
		w.expect(call, gate.CeilingDenied)
	}
	w.expectPending(writeDocs + " " + readA)
}
