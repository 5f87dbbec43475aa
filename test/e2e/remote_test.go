//go:build e2e

package e2e

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// The agent has none of the server's variables, and the store that the server uses is in reach of its hook.
func TestAHookOnAServerBlocksWithoutIt(t *testing.T) {
	forEachAgent(t, nil, func(t *testing.T, u *user, try headlessRunner) {
		token := strings.TrimSpace(u.runPrecedent("token", "create", "--agent", "far", "--owner", "ada"))
		url, stop := u.serveOnLoopback()
		defer stop()
		install := u.newCommand("precedent", "install", path.Base(t.Name()))
		install.Env = append(slices.Clone(install.Env), "PRECEDENT_URL="+url, "PRECEDENT_TOKEN="+token)
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}

		try(build)
		u.expectRan()
		u.runPrecedent("approve", u.expectRows(1, "inbox", "--agent", "far")[0])
		try(build, build)
		u.expectRan(build, build)

		stop()
		expectText(t, try(build)[0], url)
		u.expectRan(build, build)
	})
}
