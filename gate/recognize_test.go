package gate_test

import (
	"encoding/json/v2"
	"os"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func (w *fixture) checkCommand(command string) gate.Verdict {
	w.t.Helper()
	input, err := json.Marshal(map[string]string{"command": command})
	requireNoError(w.t, err)
	return w.checkTool("Bash", string(input))
}

func TestARefusalFollowsItsProgram(t *testing.T) {
	for _, c := range []struct {
		refused          string
		held, unaffected []string
	}{
		{"pytest tests/slow",
			[]string{"env/bin/pytest tests/slow", "python3 -m pytest tests/slow", "poetry run pytest tests/slow", "A=1 pytest tests/slow",
				"docker compose exec web pytest tests/slow", "ssh box 'cd app && pytest tests/slow'", "cd tests/slow && pytest",
				"cd tests && pytest slow", "pytest tests", "pytest", "pytest -k login", "cd tests/fast && pytest; cd /app && pytest"},
			[]string{"pytest tests/fast", "pytest -x tests/fast", "cd tests/fast && pytest", "ruff check tests/slow", "cat tests/slow/a.py"}},
		{"env/bin/pytest tests/slow", []string{"pytest tests/slow"}, []string{"pytest tests/fast"}},
		{"mise exec -- pytest tests/slow", []string{"pytest tests/slow"}, []string{"mise exec -- pytest tests/fast"}},
		{"uv run alembic downgrade base", []string{"alembic downgrade base"}, []string{"uv run alembic history"}},
		{"pytest slow", []string{"pytest", "pytest ."}, []string{"pytest fast"}},
		{"python3 tools/wipe.py", []string{"cd tools && python wipe.py"}, []string{"python3 tools/show.py", "python3 -m venv ."}},
		{"go test ./slow",
			[]string{"cd slow && go test", "go -C slow test", "go test example.com/shop/slow", "go test ./...", "go test example.com/shop/..."},
			[]string{"cd fast && go test", "go test", "go test .", "go test ./fast/...", "cd fast && go test ./...", "go vet ./..."}},
		{"pnpm --filter api test",
			[]string{"cd packages/api && pnpm test", "pnpm --filter ./packages/api test", "pnpm -r test", "pnpm -F @shop/api test",
				"pnpm --filter 'a*' test", "npm --prefix packages/api test", "npm test -w api", "yarn workspace api test", "npm test --workspaces"},
			[]string{"pnpm --filter docs test", "pnpm -r --filter docs test", "cd packages/docs && pnpm test", "pnpm --filter api lint"}},
		{"npm run migrate", []string{"yarn migrate", "bun run migrate", "cd server && npm run migrate"}, []string{"npm run lint", "npm install migrate"}},
		{"jest", []string{"node_modules/.bin/jest", "docker exec web jest"}, []string{"npm install jest"}},
		{"git push", []string{"sudo git push"}, []string{"git stash push"}},
		{"AWS_PROFILE=live aws s3 ls", []string{"AWS_PROFILE=live bin/aws s3 ls"}, []string{"aws s3 ls"}},
		{"cd live && terraform apply", []string{"cd live && bin/terraform apply"}, []string{"cd test && terraform apply"}},
	} {
		t.Run(c.refused, func(t *testing.T) {
			w := newFixture(t)
			_, err := w.Deny(t.Context(), w.checkCommand(c.refused).Pending, person, suggested)
			requireNoError(t, err)
			isHeld := func(command string) bool {
				reason := w.checkCommand(command).Reason
				return reason == gate.RefusedBefore || reason == gate.AutoRefused
			}
			for _, command := range c.held {
				assertEqual(t, command, isHeld(command), true)
			}
			for _, command := range c.unaffected {
				assertEqual(t, command, isHeld(command), false)
			}
		})
	}
}

// checkEncoded decides one and the same call, read as having the given needs.
func (w *fixture) checkEncoded(literals string) gate.Verdict {
	w.t.Helper()
	reading := w.buildReading(literals)
	reading.Digest = "one call"
	verdict, err := w.Decide(w.t.Context(), reading)
	requireNoError(w.t, err)
	return verdict
}

func TestARefusalOutlivesItsEncoding(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeB, suggested)
	_, err := w.Deny(t.Context(), w.checkEncoded(writeDocs).Pending, person, suggested)
	requireNoError(t, err)
	verdict := w.checkEncoded(writeA)
	assertEqual(t, "after the change", verdict.Reason, gate.AutoRefused)
	w.approve(verdict.ID, suggested)
	assertEqual(t, "overturned", w.checkEncoded(writeA).Reason, gate.Approved)
	assertEqual(t, "remembered", w.checkEncoded(writeA).Reason, gate.AutoApproved)
}

func TestAOneTimeRefusalOutlivesItsEncoding(t *testing.T) {
	for name, askedAgain := range map[string]bool{"within its hour": false, "while the next question is open": true} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			w.approveCall(writeB, suggested)
			_, err := w.Deny(t.Context(), w.checkEncoded(writeDocs).Pending, person, once)
			requireNoError(t, err)
			if askedAgain {
				w.checkEncoded(writeDocs)
				w.advanceClock(2 * hour)
			}
			verdict := w.checkEncoded(writeA)
			assertEqual(t, "after the change", verdict.Reason, gate.RefusedBefore)
			w.approve(verdict.Pending, once)
			assertEqual(t, "approved", w.checkEncoded(writeA).Reason, gate.Approved)
			assertEqual(t, "afterwards", w.checkEncoded(writeA).Reason, gate.AutoApproved)
		})
	}
}

func TestFormat1RefusalsStillRefuse(t *testing.T) {
	backup, err := os.Open("testdata/refusals-format-1.jsonl")
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, backup.Close()) })
	w := newFixture(t)
	*w.now = time.Date(2027, 1, 8, 12, 30, 0, 0, time.UTC)
	_, err = w.Import(t.Context(), backup)
	requireNoError(t, err)
	owned := w.For("dev")
	for _, c := range []struct {
		tool, input string
		expected    gate.Reason
	}{
		{"Bash", `{"command":"docker exec store psql -c \"TRUNCATE orders\""}`, gate.AutoRefused},
		{"Bash", `{"command":"ssh build.example \"rm -rf cache\"","description":"Clear the cache"}`, gate.AutoRefused},
		{"Bash", `{"command":"curl https://api.example.com/orders -d state=void"}`, gate.AutoRefused},
		{"Bash", `{"command":"npx prisma migrate reset"}`, gate.AutoRefused},
		{"Write", `{"file_path":"/app/.github/workflows/release.yml","content":"y"}`, gate.AutoRefused},
		{"Bash", `{"command":"ssh build.example make clean"}`, gate.RefusedBefore},
		{"Bash", `{"command":"cd tests/slow && pytest"}`, gate.RefusedBefore},
		{"Bash", `{"command":"pytest tests/fast"}`, gate.NoPrecedent},
	} {
		verdict, err := owned.Check(t.Context(), toolcall.Call{Agent: "coder", Cwd: "/app", Tool: c.tool, Input: []byte(c.input)})
		requireNoError(t, err)
		assertEqual(t, c.input, verdict.Reason, c.expected)
	}
}

func TestARefusalOutlivesItsToolBecomingBookkeeping(t *testing.T) {
	w := newFixture(t)
	decide := func(tool string, needs ...need.Need) gate.Verdict {
		reading := toolcall.Reading{Agent: w.agent, Purpose: w.project, Tool: tool, Summary: "{}", Digest: tool, Needs: needs}
		verdict, err := w.Decide(t.Context(), reading)
		requireNoError(t, err)
		return verdict
	}
	asked := decide("Notify", need.Need{Capability: need.Exactly(need.Call, need.Tool, "Notify", "with:to=lead")})
	_, err := w.Deny(t.Context(), asked.Pending, person, gate.Choice{})
	requireNoError(t, err)
	assertEqual(t, "the refused call", decide("Notify").Reason, gate.AutoRefused)
	assertEqual(t, "another tool", decide("Plan").Reason, gate.NoNeeds)
	w.advanceClock(31 * gate.Day)
	assertEqual(t, "after the refusal expired", decide("Notify").Reason, gate.NoNeeds)
}
