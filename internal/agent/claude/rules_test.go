package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/toolcall"
)

func buildSettings(list rules.List, text string) rules.Settings {
	var s ruleLoader
	s.Locations = rules.Locations{Home: "/home/ada", Cwd: "/home/ada/app/src"}
	s.addRules(source{root: "/home/ada/app"}, list, []string{text})
	return s.Settings
}

func TestWideRules(t *testing.T) {
	for want, texts := range map[bool]string{
		true:  "Bash,Bash(*),Bash(python3 *),Bash(/usr/bin/python3.12:*),Bash(git *),Bash(npm:*),Bash(bash -c *),Bash(curl*),WebFetch,Edit,Read(//**),Read(~/**),mcp__db",
		false: "Bash(python3 a.py),Bash(python3 -m pytest *),Bash(git status:*),Bash(ls *),WebFetch(domain:go.dev),Edit(src/**),Read(**),Edit(/**),mcp__db__get",
	} {
		for text := range strings.SplitSeq(texts, ",") {
			if why, wide := buildSettings(rules.Allow, text).Rules[0].Wide(); wide != want {
				t.Errorf("%s: %v, %q", text, wide, why)
			}
		}
	}
	if _, wide := buildSettings(rules.Deny, "Bash").Rules[0].Wide(); wide {
		t.Error("a deny rule gives nothing away")
	}
	if why, _ := (rules.Rule{List: rules.Allow, Prefix: [][]string{{"ls", "node"}}}).Wide(); why != "runs any code" {
		t.Errorf("got %q", why)
	}
}

func TestMatching(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the paths are Unix's")
	}
	for _, c := range []struct {
		rule, tool, key, value string
		allows, holds          bool
	}{
		{"Bash(make *)", "Bash", "command", "make", true, true},
		{"Bash(make:*)", "Bash", "command", "X=1 nice -n 5 make all >log", true, true},
		{"Bash(make *)", "Bash", "command", "makeself", false, false},
		{"Bash(make *)", "Bash", "command", "make $(id)", false, true},
		{"Bash(git * main)", "Bash", "command", "git push origin main", true, true},
		{"Bash(make test)", "Bash", "command", "make test2", false, false},
		{"Edit(/docs/**)", "Write", "file_path", "/home/ada/app/docs/a/b.md", true, true},
		{"Edit(docs/**)", "Write", "file_path", "/home/ada/app/src/x/docs/b.md", false, true},
		{"Write(*.md)", "Write", "file_path", "/home/ada/app/src/b.md", false, false},
		{"Read(*.md)", "Read", "file_path", "/home/ada/app/src/x/b.md", true, true},
		{"Read(~/notes)", "Grep", "path", "/home/ada/notes/a", true, true},
		{"Read(//etc/*)", "Read", "file_path", "/etcetera/a", false, false},
		{"WebFetch(domain:*.Go.dev)", "WebFetch", "url", "https://PKG.go.dev/x", true, true},
		{"WebFetch(domain:*.go.dev)", "WebFetch", "url", "https://go.dev/x", false, false},
		{"mcp__db__get_*", "mcp__db__get_row", "id", "1", true, true},
	} {
		call := toolcall.Call{Tool: c.tool, Input: fmt.Appendf(nil, "{%q:%q}", c.key, c.value)}
		allows, restricts := buildSettings(rules.Allow, c.rule).Allows(call, func(string) bool { return false }), buildSettings(rules.Ask, c.rule).Restricts(call)
		if allows != c.allows || restricts != c.holds {
			t.Errorf("%+v: allows %v, holds %v", c, allows, restricts)
		}
	}
}

func FuzzAClaudeRuleReadsAsItWasWritten(f *testing.F) {
	f.Add("Bash", "git push:*")
	f.Add("Read", "~/a (b)/**")
	f.Fuzz(func(t *testing.T, tool, specifier string) {
		text := "T" + tool + "(" + specifier + ")"
		if specifier == "*" || slices.Contains([]byte(tool), '(') || slices.Contains([]byte(specifier), '\\') {
			return
		}
		var s ruleLoader
		s.addRules(source{}, rules.Deny, []string{" " + text + "\r"})
		if s.Rules[0].Tool != "T"+tool || s.Rules[0].Specifier != specifier {
			t.Fatalf("got %+v", s.Rules)
		}
	})
}
