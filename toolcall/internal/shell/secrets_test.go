package shell

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/redact"
)

func TestSecretsAreRedactedInNeeds(t *testing.T) {
	const secret = "zq7wordfish"
	w := newFixture(t)
	for _, form := range []string{
		"echo § | docker login -u ann --password-stdin", "/bin/echo § | tool login --password-stdin",
		"printf '%s\\n' § | gh secret set A",
		"printf '§\\n' | sudo -S tool", "gh auth login --with-token <<< §", "tool --token-stdin <<END\n§\nEND",
		"echo ann:§ | chpasswd",
		"echo § 2>log | sudo -S ls", "sh -c 'echo § | docker login --password-stdin'", "echo § | tr -d x | vault login -",
		`T=§; curl -H "Authorization: Bearer $T" https://example.com`, `export T=§; tool --token "$T"; make test`,
		`export T=§; echo $T | tool --password-stdin`, `env T=§ sh -c 'tool --token $T'`, `T=§; eval "$X"; tool --token $T`,
		`export T=§; python3 -c 'print(1)' --token $T`, `T=§; git clone https://ann:$T@example.com/a.git`,
		"dotnet nuget push a.nupkg -k §", "cargo login §", "twine upload -p § a.whl", "twine upload -p§ a.whl",
		"uv run twine upload -p § a.whl",
		"vault login §", "npm config set //example.com/:_authToken §", "npm config set //example.com/:_authToken=§",
		"aws configure set aws_secret_access_key §", "redis-cli -a § ping", "sshpass -p § ssh host ls",
		"htpasswd -b users ann §",
		"kubectl create secret generic a --from-literal=b=§==", "kubectl create secret generic a --from-literal b=§",
		"az login -u ann -p §",
		"openssl enc -pass pass:§", "openssl rsa -passin pass:§", "git config --global github.token §",
		"gh secret set A -b §",
		"git remote add origin https://ann:§@example.com/a.git",
		"git config url.https://ann:§@example.com/.insteadOf https://example.com/",
		"docker login -p§", "mysql -p§ shop", "smbclient -U ann%§ //host/share", "sudo cargo login §",
		"pulumi config set --secret a §",
	} {
		command := strings.ReplaceAll(form, "§", secret)
		needs := w.analyzeCommand(command)
		if stored := fmt.Sprint(needs, redact.Text(command)); strings.Contains(stored, secret[1:]) ||
			strings.Contains(stored, "-z -q") {
			t.Errorf("%q leaves %s", command, stored)
		}
		if other := w.analyzeCommand(strings.ReplaceAll(form, "§", "another1")); slices.Equal(formatNeeds(needs),
			formatNeeds(other)) && !strings.Contains(form, "https://") {
			t.Errorf("%q has the same needs with another secret: %q", command, formatNeeds(needs))
		}
	}
}

func (w fixture) trackFiles(t *testing.T, files ...string) {
	t.Helper()
	git := exec.Command("git", append([]string{"add"}, files...)...)
	git.Dir = w.app
	git.Env = []string{"HOME=" + w.home}
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git add: %v: %s", err, out)
	}
}

func TestGitDiffNeedsASecretOnlyOnceItHasChanged(t *testing.T) {
	w := newFixture(t)
	w.trackFiles(t, ".env")
	approved, complete := []string{"git status", "cat a.txt"}, []string{"git diff", "git diff .", "cd src && git diff",
		"git diff --stat -p", "git diff-files -p"}
	w.createFiles(t, ".env")
	w.expectCoverage(t, approved, complete, nil)
	if err := os.WriteFile(filepath.Join(w.app, ".env"), []byte("x=22\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.expectCoverage(t, approved, []string{"git diff --stat", "git diff src", "git diff -- . ':!.env'"}, complete)
}

func TestAPatchFromHistoryNeedsTheTrackedSecrets(t *testing.T) {
	w := newFixture(t, "config/.env")
	approved, patches := []string{"git status", "cat a.txt"}, []string{
		"git show", "git show HEAD~2", "git show --stat -p", "git show --format=%s", "git show HEAD:a.txt HEAD",
		"git show src --", "git show -- config",
		"git log -p", "git log -wp -3", "git log -U1", "git log --cc", "git log --patch-with-stat",
		"git log -p --full-diff -- src", "git log -p -- '*'",
		"git diff --cached", "git diff --staged .", "git diff HEAD", "git diff a..b", "git diff a b",
		"git diff HEAD:config main:config", "git diff --stat --binary HEAD",
		"git whatchanged -p", "git diff-tree -p HEAD", "git diff-index -p HEAD", "git stash show -p", "git reflog -p",
		"git reflog -p -- '*.env'", "git range-diff a...b",
		"cd src && git show", "git -C src show", "git stash show -w", "git log -p -- 'conf*'", "git show -- 'config/*'",
		"git show -- 'c*/.e*'", "git show 'HEAD@{10:00}'", "git show -- . ':!.env'",
	}
	w.runScript(t, "git commit -qm a")
	w.expectCoverage(t, approved, patches, nil)
	w.runScript(t, "git add config; git commit -qm b; echo y > config/.env; git stash -q; echo z > config/.env; git add config")
	w.expectCoverage(t, approved, []string{
		"git log", "git log --stat -5", "git show --stat", "git show -s --format=%s", "git show --name-only HEAD",
		"git show HEAD:a.txt", "git show HEAD -- src",
		"git log -p a.txt", "git log -p -- gone.txt", "git log -p -- '*.go'", "git diff", "git diff --cached --stat",
		"git diff --cached src", "git stash show", "git stash list",
		"git show -- 'src/*'", "git show -- . ':!config'", "git show -- . ':(exclude)config/.env'",
		"git diff HEAD -- ':!*.env'",
	}, patches)
}

func TestAuthJSONIsASecretOnlyBesideComposersFile(t *testing.T) {
	w := newFixture(t, "composer.json", "auth.json", "locales/auth.json")
	w.expectCoverage(t, []string{"cat a.txt"}, []string{"cat locales/auth.json"}, []string{"cat auth.json"})
}
