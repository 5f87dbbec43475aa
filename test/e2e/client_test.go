//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/precedent/precedent/internal/strictjson"
)

// filesystemServer is given no directory, so it works only if the client's roots reach it.
const filesystemServer = modules + "/@modelcontextprotocol/server-filesystem/dist/index.js"

// mcpClient steers client.mjs.
type mcpClient struct {
	*user
	steps   io.Writer
	replies *bufio.Reader
	// log names the file that has the stderr of the client, the gateway and the server.
	log string
}

type reply struct {
	Text   string   `json:"text"`
	Failed bool     `json:"failed"`
	Forms  []string `json:"forms"`
}

// connect puts the gateway between a new client and a new server, with the project as the root.
func (u *user) connect(elicitation bool) *mcpClient {
	u.t.Helper()
	return u.connectTo(elicitation, "precedent", "mcp", "--name", "files", "--", "node", filesystemServer)
}

func (u *user) connectTo(elicitation bool, server ...string) *mcpClient {
	u.t.Helper()
	log, err := os.CreateTemp(u.home, "stderr")
	if err != nil {
		u.t.Fatal(err)
	}
	defer log.Close()
	options := encode(object{"root": u.project, "elicitation": elicitation})
	cmd := u.newCommand("node", append([]string{clientScript, options}, server...)...)
	cmd.Stderr = log
	steps, err := cmd.StdinPipe()
	if err != nil {
		u.t.Fatal(err)
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		u.t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() {
		steps.Close()
		if err := cmd.Wait(); err != nil {
			u.t.Errorf("the client ended badly: %v", err)
		}
	})
	c := &mcpClient{u, steps, bufio.NewReader(replies), filepath.Base(log.Name())}
	c.waitForRoots(1)
	return c
}

// waitForRoots waits on the server's log, since it takes up roots in the background.
func (c *mcpClient) waitForRoots(updates int) {
	c.t.Helper()
	if !waitUntil(func() bool { return strings.Count(c.readFile(c.log), "Updated allowed directories") >= updates }) {
		c.t.Fatalf("the roots did not reach the server:\n%s", c.readFile(c.log))
	}
}

func (c *mcpClient) send(step object) (r reply) {
	c.t.Helper()
	fmt.Fprintln(c.steps, encode(step))
	line, err := c.replies.ReadBytes('\n')
	if err == nil {
		err = strictjson.Decode(line, &r)
	}
	if err != nil {
		c.t.Fatalf("no reply to %s: %v\n%s", encode(step), err, c.readFile(c.log))
	}
	c.t.Logf("%s\n%.2000s", encode(step), line)
	return r
}

func (c *mcpClient) tools() string {
	c.t.Helper()
	r := c.send(object{})
	if r.Failed {
		c.t.Fatalf("listing tools: %s", r.Text)
	}
	return r.Text
}

// call gives the answer to any form that the call raises. Nil cancels it.
func (c *mcpClient) call(tool string, arguments, answer object) reply {
	c.t.Helper()
	step := object{"tool": tool, "arguments": arguments}
	if answer != nil {
		step["answer"] = answer
	}
	return c.send(step)
}

// expectWritten asks the server for a file in the project, and checks whether it appeared. It removes the file again.
func (c *mcpClient) expectWritten(want bool, name string, answer object) reply {
	c.t.Helper()
	path := filepath.Join(c.project, name)
	r := c.call("write_file", object{"path": path, "content": "hello"}, answer)
	if written := os.Remove(path) == nil; written != want || r.Failed == want {
		c.t.Fatalf("%s written: %t, want %t: %+v", name, written, want, r)
	}
	return r
}
