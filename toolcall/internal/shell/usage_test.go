package shell

import (
	"cmp"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

// formatUsage returns a command's family and its arguments, each with its type if freeable and otherwise its value.
func (w fixture) formatUsage(command string) string {
	var parts []string
	for _, n := range w.analyzeCommand(command) {
		if n.Usage == nil {
			continue
		}
		for _, segment := range n.Usage.Family {
			parts = append(parts, need.Text(segment))
		}
		parts = append(parts, "|")
		for _, arg := range n.Usage.Arguments {
			value := strings.ReplaceAll("<"+string(arg.Type)+">", "<>", "")
			parts = append(parts, strings.TrimSuffix(arg.Name+"="+cmp.Or(value, need.Text(arg.Value)), "="))
		}
	}
	return strings.Join(parts, " ")
}

func TestUsageNamesAndTypesEachArgument(t *testing.T) {
	w := newFixture(t)
	for command, expected := range map[string]string{
		"bugs view B-17 --wide":                     "bugs view | 1=<identifier> --wide",
		"bugs view --limit=20 --state open":         "bugs view | --limit=<number> --state=open",
		"cd src && TEAM=a bugs view 7":              need.InDirectory + "./src TEAM=a bugs view | 1=<number>",
		"bugs scan --file a.txt --file src/a.go":    "bugs scan | --file=<project file>",
		"bugs tidy B-1 --dry-run":                   "bugs tidy --dry-run | 1=<identifier>",
		"bugs comment B-1 'Fixed in the parser.'":   "bugs comment | 1=<identifier> 2=<text>",
		"go run -race ./cmd/a view B-1":             "go run ./cmd/a -race view | 1=<identifier>",
		"cargo run --bin a -- view B-1":             "cargo --bin a run -- view | 1=<identifier>",
		"npm run report -- --case cart":             "npm run report -- | --case=<identifier>",
		"python3 a.py B-1":                          "python3 ./a.py | 1=<identifier>",
		"bash run.sh B-1":                           "./run.sh | 1=<identifier>",
		"pager send U1 --body 'Delete it (later).'": "pager send | 1=U1 --body=<text>",
		"pager ping U1 --body 'All is well.'":       "pager ping | 1=U1 --body=<text>",
		`bugs take --input '{"id":7,"a":{"step":"s2","user":"u1"},"b":[1]}'`: `bugs take | --input.a.step=<identifier> ` +
			`--input.a.user="u1" --input.b=[1] --input.id=<number>`,
	} {
		if actual := w.formatUsage(command); actual != expected {
			t.Errorf("%s: usage is %q, expected %q", command, actual, expected)
		}
	}
}

func TestUsageBindsCodeTargetsAndGuardedPaths(t *testing.T) {
	w := newFixture(t)
	for _, command := range []string{
		"janet -e 'print 1'", "janet 'print 1'", "janet --source 'print 1'", "janet -m mod1", "helper --prompt 'fix the bug'",
		"bugs view https://example.com/1", "bugs view ../other/a.txt", "bugs view /etc/a1", "bugs view .env",
		"bugs view db1.example.com", "bugs view -h db1", "bugs view --host db1", "bugs view --account=17",
		"bugs view --limit 0", "bugs --wide hide", "bugs view --config src/a.go", "bugs view --wide -- job1",
		"bugs view --body 'See https://example.com/a now'", "bugs view --body 'Print ~/notes now'",
		"bugs reinit2", "jobs2 run job1", "jobs2 trigger --id job1", `jobs2 invoke '{"id":"job1"}'`,
		"bugs view --body 'Ask @ann now'", "bugs view --body 'a $(id) b'",
		`bugs view '{"path":"/etc/a1"}'`, `bugs view '{"account":{"id":7}}'`, `bugs view '{"id":1,"id":2}'`,
		`bugs view '{"a.id":1}'`, `bugs view '{"code":"print 1"}'`, `bugs view --env '{"id":1}'`,
	} {
		if actual := w.formatUsage(command); strings.Contains(actual, "=<") {
			t.Errorf("%s: usage is %q, expected no freeable argument", command, actual)
		}
	}
}

func TestRiskyCommandsHaveNoUsage(t *testing.T) {
	w := newFixture(t)
	for _, command := range []string{
		"bugs delete B-1", "bugs view B-1 --force", "bugs view drop-b1", "bugs view B-1 purge", "bugs exec job1",
		"./deploy.sh v1", "python3 wipe_rows.py 7", "npm run release -- v1", "wallet send a1 --amount 5 --note 'for lunch'",
		`bugs call '{"op":"remove","id":7}'`, "bugs view B-1 --api-key sk1234567890abcdef", "bugs view $ID",
		"bugs view B-1 < a.txt", "lua -e 'print(1)'", "gcloud compute start vm1", "kill 17", "git frob B-1",
		"ssh a.example bugs view B-1", "docker exec web bugs view B-1", "go test ./src", "wallet tip 5", "bank deposit 5",
	} {
		if actual := w.formatUsage(command); actual != "" {
			t.Errorf("%s: usage is %q, expected none", command, actual)
		}
	}
}

func TestFirstApprovalFreesNoSettingsFileOrAmount(t *testing.T) {
	w := newFixture(t, "docs/a.md", "docs/b.md", ".github/workflows/ci.yml")
	w.expectCoverage(t, []string{"mdfmt docs/a.md"}, []string{"mdfmt docs/b.md"},
		[]string{"mdfmt .git/config", "mdfmt .github/workflows/ci.yml", "mdfmt ./.claude/settings.json"})
	w.expectCoverage(t, []string{"wallet tip 2"}, []string{"wallet tip 2"}, []string{"wallet tip 4000"})
}
