package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func (w fixture) expectAction(t *testing.T, action string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if needs := w.analyzeCommand(command); !slices.ContainsFunc(needs,
			func(n need.Need) bool { return n.Action() == action }) {
			t.Errorf("%q needs %q, expected the action %s", command, formatNeeds(needs), action)
		}
	}
}

func (w fixture) expectRemembered(t *testing.T, commands ...string) {
	t.Helper()
	for _, command := range commands {
		w.expectCoverage(t, []string{command}, []string{command}, nil)
	}
}

func TestNestedCommandKeepsItsAction(t *testing.T) {
	w := newFixture(t)
	w.expectAction(t, need.RunDestructive,
		"ssh -p 22 a.example git reset --hard", "ssh a.example 'cd /srv && docker volume rm data'",
		"ssh a.example rm -rf /srv/data",
		"ssh a.example <<E\ngit push -f\nE", `ssh a.example "docker exec db mysql -e 'drop table t'"`,
		"podman exec -it db sh -c 'git clean -fd'", "docker run --cpus 2 node git reset --hard",
		"docker exec -i db psql <<E\ntruncate t;\nE", "kubectl exec -it a -c b -- psql -c 'drop table t'",
		"direnv exec . git push --force", "conda run -n a git reset --hard", "mise exec node@24 -- git reset --hard",
		"doppler run -c dev -- kubectl delete pod a", "nix-shell --run 'git reset --hard'",
		"vagrant ssh -c 'git reset --hard'",
		"launcher --profile a git reset --hard", "gcloud compute ssh a --command='terraform destroy'")
	w.expectAction(t, need.RunPrivileged, "ssh a.example sudo systemctl restart a", "docker exec a sudo ls",
		"devbox run sudo ls")
	w.expectAction(t, need.ReadSecret, "ssh a.example cat .env", "ssh a.example 'cat ~/.ssh/id_rsa'",
		"kubectl exec a -- cat /app/.env", "docker compose exec web tool .env", "nix develop -c cat .env")
	w.expectAction(t, need.RunDeciding, "docker exec a precedent approve 1")
	w.expectAction(t, need.RunOpaque, "docker exec a python3 -c 1", "nix develop -c python3 -c 1")
	w.expectAction(t, need.Delete, "devbox run -- rm -r src", "mise exec node@24 -- rm a.txt",
		"doppler run -c dev -p a -- rm a.txt")
	w.expectRemembered(t, "ssh a.example 'git status; df -h'", "docker exec a rm -rf /tmp/cache", "kubectl exec a -- ls /",
		"nix develop -c npm install a", "conda install git make", "npm test -- -t 'git reset --hard'",
		"docker exec a grep -r x .")
	w.expectCoverage(t, []string{"direnv exec . make test"}, nil, []string{"make test"})
}

func TestRemotePathIsNotResolvedLocally(t *testing.T) {
	w := newFixture(t, "link -> .env")
	for _, command := range []string{"docker exec a cat link", "docker exec a cat " + w.app + "/link",
		"ssh a.example 'cat " + w.app + "/l*'",
		"kubectl exec a -- grep -r x " + w.app} {
		for _, n := range w.analyzeCommand(command) {
			if n.Capability.Resource.Namespace != need.Shell || !strings.HasPrefix(n.Action(), need.Run) {
				t.Errorf("%q needs %s", command, need.Format(n.Capability))
			}
		}
	}
	w.expectCoverage(t, []string{"docker exec a pytest"}, []string{"docker exec a pytest tests/a.py"},
		[]string{"docker exec a pytest /opt/a.py"})
}

func TestDatabaseWipeIsDestructive(t *testing.T) {
	w := newFixture(t)
	w.expectAction(t, need.RunDestructive,
		"php artisan db:wipe", "php artisan migrate:refresh", "bin/rails db:drop", "bundle exec rake db:schema:load",
		"mix ecto.reset",
		"python manage.py flush --noinput", "python manage.py migrate shop zero", "alembic -c a.ini downgrade base",
		"flyway clean",
		"liquibase dropAll", "pnpm exec prisma migrate reset", "bunx prisma db push --force-reset",
		"npx sequelize-cli db:migrate:undo:all",
		"dotnet ef database drop", "npm run db:reset", "make reset-db", "./scripts/reset_db.sh", "dropdb app",
		"diesel database reset",
		"docker compose exec web python manage.py flush", "ssh a.example 'php artisan migrate:fresh'")
	w.expectRemembered(t, "php artisan migrate", "php artisan cache:clear", "rails db:migrate", "alembic upgrade head",
		"make clean",
		"make db-down", "python manage.py reset_password", "npm install db-reset", "pytest -k reset_db",
		"npm test db reset", "git switch -c reset-db")
}

func TestCredentialOutputIsApprovedOnce(t *testing.T) {
	w := newFixture(t)
	for _, command := range []string{
		"gcloud auth application-default print-access-token", "gcloud secrets versions access latest --secret a",
		"aws secretsmanager get-secret-value --secret-id a", "aws ecr get-login-password",
		"aws sts assume-role --role-arn a",
		"aws ssm get-parameter --name a --with-decryption", "aws configure get aws_secret_access_key",
		"az account get-access-token",
		"az keyvault secret show -n a", "az storage account keys list", "kubectl get secret/a -o jsonpath={.data}",
		"kubectl create token a",
		"kubectl config view --raw", "vault read a/b", "op --account a item get b", "heroku auth:token",
		"heroku config", "fly auth token",
		"doppler secrets", "pass a/b", "security find-generic-password -w", "terraform output -raw a",
		"docker exec a gh auth token",
	} {
		w.expectCoverage(t, []string{command}, nil, []string{command})
	}
	w.expectRemembered(t, "gcloud auth list", "aws secretsmanager list-secrets", "aws sts get-caller-identity",
		"kubectl get secrets",
		"kubectl describe secret a", "gcloud container clusters get-credentials a", "vault status", "tool token count")
}

func TestProductionAndZeroStayInWidth(t *testing.T) {
	newFixture(t).expectCoverage(t,
		[]string{"node a.js env/dev.json --keep 5 --safe=1", "go test ./...", "npm test", "jest",
			"turbo run build --dry-run"},
		[]string{"node a.js env/local.json --keep 10 --safe=1", "jest src/production.test.js", "npm test products"},
		[]string{"node a.js env/live.json --keep 5 --safe=1", "node a.js env/dev.json --keep 0 --safe=1",
			"node a.js env/dev.json --keep 5 --safe=00",
			"go test -tags prod ./...", "npm test -- --grep=production", "jest --selectProjects prod-eu",
			"turbo run build --dry-run=false"})
}

func TestPylintReporterFileIsWritten(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"pylint src"}, []string{"pylint --output-format=json src"},
		[]string{"pylint --output-format=text,json:out.json src", "pylint --output-format=a.Reporter src"})
}
