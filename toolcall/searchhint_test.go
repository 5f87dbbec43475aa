package toolcall

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestSearchHintAvoidsTheSecret(t *testing.T) {
	f := newFixture(t)
	if err := os.Mkdir(filepath.Join(f.app, ".aws"), 0o700); err != nil {
		t.Fatal(err)
	}
	analyze := func(command string) *Reading {
		return new(f.mustAnalyze(f.newCall("Bash", fmt.Sprintf(`{"command":%q}`, command))))
	}
	for command, arguments := range map[string]string{
		"grep -rn TAX .":    "--exclude-dir=.aws --exclude=.env",
		"rg --hidden TAX .": "-g '!.aws' -g '!.env'",
	} {
		expected := "The search would read .aws, .env. To skip secrets, add " + arguments + "."
		if actual := FormatSearchHint(analyze(command)); actual != expected {
			t.Errorf("%s: got %q, expected %q", command, actual, expected)
		}
		if slices.ContainsFunc(analyze(command+" "+arguments).Needs, func(n need.Need) bool { return n.Action() == need.ReadSecret }) {
			t.Errorf("%s %s still reads a secret", command, arguments)
		}
	}
	// Each flag applies only to files or only to directories.
	for _, flags := range []string{"--exclude=.env --exclude=.aws", "--exclude-dir=.env --exclude-dir=.aws", "--exclude='.*'"} {
		if !slices.ContainsFunc(analyze("grep -r TAX . "+flags).Needs, func(n need.Need) bool { return n.Action() == need.ReadSecret }) {
			t.Errorf("grep with %s reads a secret, but has no read-secret need", flags)
		}
	}
	for _, command := range []string{"grep TAX .env", "cat .env", "grep -r TAX src", "grep -r --include='.e*' TAX .", "grep -r x .; cat .env"} {
		if actual := FormatSearchHint(analyze(command)); actual != "" {
			t.Errorf("%s: got %q, expected no hint", command, actual)
		}
	}
	search := f.mustAnalyze(f.newCall("Grep", `{"pattern":"TAX"}`))
	if actual := FormatSearchHint(&search); !strings.HasSuffix(actual, `set glob to "!.aws !.env".`) {
		t.Errorf("Grep: got %q", actual)
	}
}
