package shell

import (
	"slices"
	"strings"
	"testing"
)

// A refusal covers the requested needs, so it applies to each command that has them all.
func TestRefusedNeedAppearsInEquivalentCommands(t *testing.T) {
	w := newFixture(t)
	for refused, spellings := range map[string][]string{
		"git push origin main":  {"git push origin main:main", "git push origin refs/heads/main"},
		"git push origin fix/a": {"git push origin fix/b fix/a", "git push origin HEAD:fix/a"},
		"./ship.sh":             {"bash ship.sh", "sh -e ./ship.sh", "cd src && zsh ../ship.sh"},
		"npm install a":         {"npm i -D a", "npm add --save-exact b a"},
		"pip install a":         {"python3.12 -m pip install -U a"},
		"make ship":             {"gmake -B ship"},
		"docker rm a":           {"docker container rm a"},
	} {
		for _, command := range spellings {
			got := formatNeeds(w.analyzeCommand(command))
			for _, want := range formatNeeds(w.analyzeCommand(refused)) {
				if !slices.Contains(got, want) {
					t.Errorf("%q needs %q, without %q", command, got, want)
				}
			}
		}
	}
}

func TestTestsBehindAScriptVaryOnlyInWhatTheySelect(t *testing.T) {
	newFixture(t).expectCoverage(t,
		[]string{"python manage.py test", "coverage run -m pytest", "npm test", "rake test", "tool add pytest",
			"docker exec a pip install pytest"},
		[]string{"python manage.py test shop.tests --keepdb", "coverage run -m pytest -k a -x",
			"npm test -w web -- --maxWorkers=2 --ci", "rake test TEST=src/a_test.rb"},
		[]string{"python manage.py flush", "python manage.py test --settings live", "coverage run -m other",
			"tool add pytest other", "docker exec a pip install pytest other", "rake test TEST='a;b'"})
}

func TestACommentStaysInItsRepository(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"gh pr comment 1 -b a", "gh issue edit 1 -b a"},
		[]string{"gh pr comment 2 -b b"},
		[]string{"gh pr comment https://example.com/a/b/pull/1 -b a", "gh issue edit a/b#1 -b a"})
}

func TestReadOnlyApprovalExcludesMutation(t *testing.T) {
	w := newFixture(t)
	checks := []string{"prettier --check .", "ruff check", "rubocop", "cargo clippy", "shfmt -d ."}
	fixes := []string{"prettier --write .", "ruff check --fix", "rubocop -A", "cargo clippy --fix", "shfmt -w ."}
	w.expectCoverage(t, checks, nil, fixes)
	w.expectCoverage(t, append(checks, "touch a.txt"), fixes, nil)
	w.expectCoverage(t, []string{"git push --dry-run origin main", "make -n install", "npm install --dry-run a"},
		[]string{"git push -n origin main"}, []string{"git push origin main", "make install", "npm install a"})
}

func TestAskingForAVersionIsOneQuestion(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"node --version"},
		[]string{"node -v", "python -V", "java -version", "ruby --version"},
		[]string{"python3 -v", "./node -v", "node -v a.js", "yarn -v"})
}

func TestAPathspecCoversTheSecretsThatItMatches(t *testing.T) {
	w := newFixture(t, "src/.env")
	w.expectCoverage(t, []string{"cat a.txt"}, []string{"git diff -- '*.go'", "git log -p -- . ':!*.e*'"},
		[]string{"git log -p -- . ':!.e*'", "git diff --cached -- 'src/.e*'", "git log -p -- 'src/.en?'"})
}

func TestDryRunApprovalExcludesRealRun(t *testing.T) {
	w := newFixture(t)
	for dryRun, real := range map[string]string{
		"black --check .": "black .", "isort --diff .": "isort .", "ruff format --check": "ruff format",
		"cargo fmt --check":          "cargo fmt",
		"cargo fmt --all -- --check": "cargo fmt --all", "rustfmt --check a.rs": "rustfmt a.rs",
		"terraform fmt -check":              "terraform fmt",
		"dotnet format --verify-no-changes": "dotnet format", "deno fmt --check": "deno fmt", "pint --test": "pint",
		"swiftformat --lint .":     "swiftformat .",
		"golangci-lint fmt --diff": "golangci-lint fmt", "go generate -n": "go generate",
		"go mod tidy -diff": "go mod tidy", "ninja -n install": "ninja install",
		"just --list": "just", "task --summary gen": "task gen",
		"python3 -m json.tool a.txt": "python3 -m json.tool a.txt b.txt",
	} {
		w.expectCoverage(t, []string{"cat a.txt", dryRun}, []string{dryRun}, []string{real})
	}
	w.expectCoverage(t, []string{"cargo fmt --check", "black --check ."},
		[]string{"cargo fmt --all -- --check", "black --check src"}, nil)
}

func TestSubcommandApprovalExcludesSiblings(t *testing.T) {
	w := newFixture(t)
	for approved, other := range map[string]string{
		"git lfs ls-files": "git lfs install", "git notes list": "git notes remove",
		"git sparse-checkout list": "git sparse-checkout set src",
		"terraform providers":      "terraform providers mirror src", "cypress run": "cypress cache clear",
		"go work sync": "go work use src",
		"git stash":    "git stash branch a",
	} {
		w.expectCoverage(t, []string{approved}, nil, []string{other})
	}
}

func TestFetchApprovalExcludesRemoteExecution(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"curl https://example.com", "docker build .", "deno test"},
		[]string{"docker build src"},
		[]string{"docker build https://example.com/a.git", "docker build git@example.com:a.git",
			"docker build github.com/a/b",
			"docker build -f https://example.com/a .", "deno test https://example.com/a.ts"})
}

func TestReadingGitHubStaysOnItsHost(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"gh pr view 1"},
		[]string{"gh pr view https://github.com/a/b/pull/1", "gh repo view a/b.js", "gh pr list -R github.com/a/b",
			"gh pr view fix/a/b", "gh search code example.com/a/b"},
		[]string{"gh pr view 1 -R example.com/a/b", "gh pr view https://example.com/a/b/pull/1",
			"gh repo view example.com/a/b", "gh repo view git@example.com:a/b",
			"gh pr view https://github.com.example.com/a/b/pull/1", "gh api repos/a/b -H 'X-HTTP-Method-Override: DELETE'"})
}

func TestANumberOrFileThatIsActedOnDoesNotVary(t *testing.T) {
	w := newFixture(t)
	for _, command := range []string{
		"tool update N", "tool suspend N", "alembic upgrade N", "dotnet ef database update N", "goose up N",
		"scancel N", "renice 5 N", "ngrok http N",
		"tool show --account N", "tool show --account-id=N", "tool show --port N", "./show.py --user N",
		"tool give --amount N",
		"npx rimraf src/N.go", "flock lock cp a.txt src/N.go",
	} {
		first := strings.Replace(command, "N", "1", 1)
		w.expectCoverage(t, []string{first}, []string{first}, []string{strings.Replace(command, "N", "2", 1)})
	}
	w.expectCoverage(t, []string{"npm run dev -- --port 3000", "tool show --limit=1", "npm run e2e"},
		[]string{"npm run dev -- --port 3001", "tool show --limit=2"}, []string{"npm run e2e -- staging"})
}

func TestALauncherNamedByItsPathHasWidthsOfItsOwn(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{".venv/bin/python -m pytest"},
		[]string{".venv/bin/python -m pytest -k a src", "cd src && ../.venv/bin/python -m pytest"},
		[]string{"pytest", "python -m pytest", "build/python -m pytest", ".venv/bin/python -m pip install a",
			".venv/bin/python -m pytest -p a",
			".venv/bin/python -i -m pytest", "PYTHONPATH=/a .venv/bin/python -m pytest"})
	newFixture(t).expectCoverage(t, []string{"pytest", "cat a.txt"}, nil,
		[]string{".venv/bin/python -m pytest", "./uv run python -m pytest", "./uv run cat a.txt", "./uv run env pytest"})
}

func TestAnUnusualFlagMakesACloudCommandExact(t *testing.T) {
	approved := []string{"docker build --push -t example.com/a:dev .", "docker compose up -d -V web"}
	newFixture(t).expectCoverage(t, approved, approved,
		[]string{"docker build --push -t example.org/a:dev .", "docker build --push -t example.com/a:latest .",
			"docker compose up -d -V db"})
}

func TestTwoRecipesDoNotSwapTheirArguments(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"just deploy dev", "just logs live", "just lint", "just test",
		"mage grant ann", "mage show bob"},
		[]string{"just -q deploy dev", "just lint test"}, []string{"just deploy live", "just deploy", "mage grant bob"})
}

func TestCleaningAnotherDirectoryIsAsked(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"touch a.txt", "cargo clean"}, []string{"cargo clean -p a --release"},
		[]string{"cargo clean --target-dir src"})
}

func TestCommonVariantsShareApproval(t *testing.T) {
	w := newFixture(t)
	for _, c := range []struct{ approved, covered, notCovered string }{
		{"npm audit", "npm audit --json --audit-level=high", "npm audit fix"},
		{"npx prisma migrate dev --name a", "npx prisma migrate dev --name b", "npx prisma migrate reset"},
		{"npx prisma generate", "npx prisma generate --schema src/schema.prisma", "npx prisma db push"},
		{"npx cross-env CI=1 jest", "npx cross-env CI=1 jest -t a", "npx cross-env NODE_OPTIONS=-r./a jest"},
		{"alembic revision --autogenerate -m a", "alembic revision -m 'b c'", "alembic upgrade head"},
		{"coverage report", "coverage report -m --fail-under=80", "coverage erase"},
		{"npm test", "xvfb-run -a npm test -- -t a", "xvfb-run -a npm publish"},
		{"glab mr view 1", "glab issue list --label a", "glab mr merge 1"},
		{"gh run list", "gh run list -w ci.yml", "gh run view -w 1"},
		{"git cherry-pick a", "git cherry-pick -x b", "git cherry-pick --strategy a b"},
	} {
		w.expectCoverage(t, []string{c.approved}, []string{c.covered}, []string{c.notCovered})
	}
}
