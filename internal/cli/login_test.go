package cli

import (
	"bufio"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// expectSignIn fails unless the server accepts the sign-in link.
func expectSignIn(t *testing.T, link string) {
	t.Helper()
	page, _, _ := strings.Cut(link, "#")
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := browser.PostForm(page, url.Values{"secret": {link}})
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if len(reply.Cookies()) != 1 {
		t.Errorf("%s answers %s, with no session", page, reply.Status)
	}
}

func TestLoginPrintsValidLink(t *testing.T) {
	m := newFixture(t)
	address, stop, err := m.serve()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	output := func(cmd *exec.Cmd) string {
		text, _ := cmd.Output()
		return strings.TrimSpace(string(text))
	}
	expectSignIn(t, output(m.runOnServer("login", "--url", address+"/", "--as", "sam")))
	if link := output(m.runOnServer("login")); !strings.HasPrefix(link, "http://"+defaultListen+"/sign-in#") {
		t.Errorf("the default link is %q", link)
	}

	token := output(m.runOnServer("token", "create", "--human", "ada"))
	remote := func(args ...string) *exec.Cmd {
		cmd := m.newCommand(args...)
		cmd.Env = append(cmd.Env, "PRECEDENT_URL="+address, "PRECEDENT_TOKEN="+token)
		return cmd
	}
	expectSignIn(t, output(remote("login")))
	for why, cmd := range map[string]*exec.Cmd{"only its own holder": remote("login", "--as", "sam"), "such as https://": m.newCommand("login", "--url", "inbox:80")} {
		if message, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(message), why) {
			t.Errorf("%v says %q, want an error with %q", cmd.Args[1:], message, why)
		}
	}
}

func TestServeShowsALinkOnlyToATerminal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a pseudo-terminal")
	}
	m := newFixture(t)
	cmd := m.newCommand("serve", "--listen", "127.0.0.1:0")
	screen, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), screen.Close() }()
	defer killAfterTimeout(cmd).Stop()
	link := ""
	for lines := bufio.NewScanner(screen); link == "" && lines.Scan(); {
		link = regexp.MustCompile(`http://\S+#\S+`).FindString(lines.Text())
	}
	expectSignIn(t, link)

	// The server makes its link before it answers a request.
	address, stop, err := m.serve()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	reply, err := http.Get(address + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if tokens, err := m.runOnServer("token", "list", "--json").Output(); err != nil || len(tokens) > 0 {
		t.Errorf("a server that logs to a pipe made %s (%v)", tokens, err)
	}
}
