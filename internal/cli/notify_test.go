package cli

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func TestServeDeliversNotificationsQueuedWhileStopped(t *testing.T) {
	t.Parallel()
	const secret = "whsec_AAAABBBBCCCCDDDDEEEEFFFFGGGGHHHH"
	bodies := make(chan string, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verifier, _ := standardwebhooks.NewWebhook(secret)
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		bodies <- string(body)
	}))
	defer receiver.Close()

	m := newFixture(t)
	m.createQuestion(t, m.buildCall("coder", "Bash", "make earlier"))
	config := fmt.Sprintf("public_url = 'https://gate.example'\n[[notify]]\nkind = 'webhook'\nurl = %q\nsecret_env = 'SIGNING'\n", receiver.URL)
	if err := os.WriteFile(filepath.Join(m.state(), gate.ConfigFile), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	serve := func(environment ...string) (log string, kill func()) {
		cmd := m.newCommand("serve", "--listen", "127.0.0.1:0")
		cmd.Env = append(cmd.Env, environment...)
		stderr, err := cmd.StderrPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("cannot start the server", err)
		}
		defer killAfterTimeout(cmd).Stop()
		for lines := bufio.NewScanner(stderr); !strings.Contains(log, "targets loaded") && lines.Scan(); {
			log += lines.Text()
		}
		return log, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	}
	log, kill := serve()
	kill()
	if !strings.Contains(log, "secret_env names is not set") {
		t.Fatalf("with no secret, the server said %q", log)
	}
	_, kill = serve("SIGNING=" + secret)
	kill()

	id := m.createQuestion(t, m.buildCall("coder", "Bash", "make deploy"))
	m.mustRun(t, "approve", id, "--once")
	_, kill = serve("SIGNING=" + secret)
	defer kill()
	for _, kind := range []string{"question.opened", "question.answered"} {
		select {
		case body := <-bodies:
			if !strings.Contains(body, kind) || !strings.Contains(body, `"https://gate.example/questions/`+id+`"`) {
				t.Fatalf("want %s for %s, got %s", kind, id, body)
			}
		case <-time.After(20 * time.Second):
			t.Fatalf("%s was not delivered", kind)
		}
	}
}
