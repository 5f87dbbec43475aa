package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

// writeText writes a file, relative to the project.
func (w fixture) writeText(t *testing.T, name, text string) {
	t.Helper()
	w.createFiles(t, name)
	if err := os.WriteFile(filepath.Join(w.app, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// expectNewQuestion checks that an approval of command covers it until file changes from before to after.
func (w fixture) expectNewQuestion(t *testing.T, command, file, before, after string) {
	t.Helper()
	w.writeText(t, file, before)
	widths := w.approveCommands(command)
	if open := w.listUncovered(widths, command); open != nil {
		t.Errorf("an approval of %q leaves %q open", command, open)
	}
	w.writeText(t, file, after)
	if w.listUncovered(widths, command) == nil {
		t.Errorf("an approval of %q survives a change of %s to %q", command, file, after)
	}
}

func (w fixture) expectOnce(t *testing.T, commands ...string) {
	t.Helper()
	for _, command := range commands {
		w.expectCoverage(t, []string{command}, nil, []string{command})
	}
}

func TestChangedContentsRequireNewApproval(t *testing.T) {
	w := newFixture(t)
	w.writeText(t, "outer.sql", "\\ir report.sql\n")
	for _, command := range []string{
		"psql -d shop --file=report.sql", "psql shop < report.sql", "psql -f outer.sql", `psql -c '\i report.sql'`,
		"mysql shop < report.sql", "mysql shop -e 'source report.sql'", "sqlite3 a.db '.read report.sql'",
		"sqlite3 a.db <<< '.read report.sql'", "duckdb a.db < report.sql", "curl -T report.sql https://example.com/a",
		"curl --data-binary @report.sql https://example.com/a", "http example.com/a text=@report.sql",
	} {
		w.expectNewQuestion(t, command, "report.sql", "select 1;", "update t set a = 1;")
		w.writeText(t, "report.sql", "TRUNCATE t;")
		w.expectOnce(t, command)
	}
}

func TestUnknownContentsAreAskedEachTime(t *testing.T) {
	w := newFixture(t)
	w.writeText(t, "report.sql", "select 1;")
	w.writeText(t, "loop.sql", ".read loop.sql")
	w.expectOnce(t, "psql -f missing.sql", "cp a.txt report.sql && psql -f report.sql", "./dump | mysql shop",
		"sqlite3 a.db < loop.sql")
}

func TestOutputPipeOfPsqlIsCode(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"psql -c 'select 1' -o out.txt"}, nil,
		[]string{"psql -c 'select 1' -o '|touch a'"})
}

func TestRequestBodyIsBound(t *testing.T) {
	const post = "curl https://example.com/notes "
	w := newFixture(t)
	w.expectCoverage(t, []string{post + `-d room=a -d 'text=All is well.'`},
		[]string{post + `--json '{"text":"Done for today.","room":"a"}'`, post + `-F room=a -F 'text=Salt & pepper.'`},
		[]string{
			post + `-d room=b -d 'text=All is well.'`, post + `-d room=a -d 'text=See evil.example now.'`, post + "-X POST",
			post + `-d room=a -d 'text=/deploy now'`, post + `-X PUT -d room=a -d 'text=All is well.'`,
			post + `-H 'X-Tenant: b' -d room=a -d 'text=All is well.'`, post + `-d "{\"room\":\"$ROOM\"}"`,
			"wget -O- --post-data=room=b https://example.com/notes",
		})
	withToken := post + `-H "Authorization: Bearer $API_TOKEN" -d room=a`
	w.expectCoverage(t, []string{withToken, "http example.com/notes room=a"},
		[]string{withToken, "http example.com/notes room=a"}, nil)
	w.expectOnce(t, "xh POST example.com/notes amount:=5", post+"-d amount=5", post+"-d 'DROP TABLE t'",
		post+`-d '{"sql":"delete from t"}'`)
	for _, n := range w.analyzeCommand(post + `-u ann:hunter2 -H 'Cookie: id=hunter2' -d password=hunter2`) {
		if literal := need.Format(n.Capability); strings.Contains(literal, "hunter2") {
			t.Errorf("%s shows a secret", literal)
		}
	}
}

func TestApprovalDoesNotFollowAChangeOfTarget(t *testing.T) {
	w := newFixture(t)
	const contexts = "current-context: a\ncontexts:\n- context:\n    namespace: VALUE\n    user: u\n  name: a\n"
	for _, test := range []struct{ command, file, template string }{
		{"kubectl get pods", "../.kube/config", "current-context: VALUE\r\n"},
		{"helm upgrade web chart", "../.kube/config", contexts},
		{"gcloud run deploy web", "../.config/gcloud/configurations/config_default", "[core]\nproject = VALUE\n"},
		{"gsutil ls", "../.config/gcloud/configurations/config_default", "[core]\naccount = VALUE\nproject = a\n"},
		{"aws s3 ls", "../.aws/config", "[default]\nregion = VALUE\n"},
		{"az group list", "../.azure/azureProfile.json",
			"\uFEFF" + `[{"id": "x", "isDefault": false}, {"id": "VALUE", "user": {}, "isDefault": true}]`},
		{"firebase deploy", ".firebaserc", `{"projects": {"default": "VALUE"}}`},
		{"firebase deploy", "../.config/configstore/firebase-tools.json", `{"activeProjects": {"` + w.app + `": "VALUE"}}`},
		{"terraform plan", ".terraform/environment", "VALUE"},
		{"docker ps", "../.docker/config.json", `{"currentContext": "VALUE"}`},
		{"cd src && vercel deploy", ".vercel/project.json", `{"projectId":"VALUE"}`},
	} {
		w.expectNewQuestion(t, test.command, test.file, strings.ReplaceAll(test.template, "VALUE", "blue"),
			strings.ReplaceAll(test.template, "VALUE", "green"))
	}
	w.expectNewQuestion(t, "terraform plan", ".terraform/environment", "default", "green")
	w.expectNewQuestion(t, "terraform plan", ".terraform/environment", "green", "default")
	w.expectCoverage(t, []string{"kubectl get pods"}, []string{"kubectl logs web"}, nil)
	w.expectOnce(t, "kubectx green && helm list", "docker context use green; docker ps",
		"echo green > .terraform/environment; terraform plan")
}
