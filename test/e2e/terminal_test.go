//go:build e2e

package e2e

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// terminal is a program under a tmux server of its own.
type terminal struct {
	user   *user
	socket string
}

func (u *user) openTerminal(command ...string) *terminal {
	u.t.Helper()
	term := &terminal{u, filepath.Join(u.home, "tmux-"+rand.Text())}
	term.tmux(append([]string{"new-session", "-d", "-x", "100", "-y", "50"}, command...)...)
	u.t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.user.t.Helper()
	return term.user.run("tmux", append([]string{"-S", term.socket, "-f", "/dev/null"}, args...)...)
}

func (term *terminal) screen() string {
	term.user.t.Helper()
	lines := strings.Split(term.tmux("capture-pane", "-p"), "\n")
	return strings.Join(slices.Compact(lines), "\n")
}

// waitFor returns the screen once it shows the text.
func (term *terminal) waitFor(text string) (screen string) {
	term.user.t.Helper()
	if !waitUntil(func() bool { screen = term.screen(); return strings.Contains(screen, text) }) {
		term.user.t.Fatalf("the screen never showed %q:\n%s", text, screen)
	}
	term.user.t.Logf("the screen shows:\n%s", screen)
	return screen
}

// press sends a key until it has had its effect, since a prompt ignores keys for a moment after it appears.
func (term *terminal) press(key string, tookEffect func() bool) {
	term.user.t.Helper()
	var pressed time.Time
	if !waitUntil(func() bool {
		if tookEffect() {
			return true
		}
		if time.Since(pressed) > time.Second {
			term.tmux("send-keys", key)
			pressed = time.Now()
		}
		return false
	}) {
		term.user.t.Fatalf("%s had no effect:\n%s", key, term.screen())
	}
}
