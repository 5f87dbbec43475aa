package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/stores"
)

func measureGateway(ctx context.Context, w *process.BuildEnv) (*report.Report, error) {
	const rounds = 2001
	s, err := stores.CreateFresh(ctx, w.Dir)
	if err = errors.Join(err, w.Install(ctx, process.Precedent, process.Echo)); err != nil {
		return nil, err
	}
	direct, err := connectMCP(ctx, s, w.ProgramPath(process.Echo))
	if err != nil {
		return nil, err
	}
	defer direct.close()
	through, err := connectMCP(ctx, s, w.ProgramPath(process.Precedent), "mcp", "--", w.ProgramPath(process.Echo))
	if err != nil {
		return nil, err
	}
	defer through.close()
	if _, err := through.request("tools/call", orderLookup, "is holding this call"); err != nil {
		return nil, err
	}
	if err := s.ApproveOpenQuestion(ctx); err != nil {
		return nil, err
	}
	if _, err := through.lookUpOrder(); err != nil { // the run that the yes itself gives
		return nil, err
	}
	probe, err := os.Create(filepath.Join(s.State, "probe"))
	if err != nil {
		return nil, err
	}
	defer probe.Close()
	page, start := make([]byte, 4096), time.Now()
	times, err := report.MeasureInterleaved(rounds, direct.lookUpOrder, through.lookUpOrder, func() (time.Duration, error) {
		start := time.Now()
		_, err := probe.WriteAt(page, 0)
		err = errors.Join(err, probe.Sync())
		return time.Since(start), err
	})
	if err != nil {
		return nil, err
	}
	r := report.New("Step", "Time")
	for i, name := range []string{"A call straight to the server", "The same through `precedent mcp`", "Writing and syncing one page"} {
		r.AddRow(name, report.FormatDuration(times[i]))
	}
	r.AddRow("Added by the gateway, excluding the sync", report.FormatDuration(times[1]-times[0]-times[2]))
	return r, s.ExpectAutomaticCount(ctx, start, rounds)
}

const orderLookup = `{"name":"get_order","arguments":{"order":1}}`

// An mcpClient speaks to a server on stdio, one request at a time.
type mcpClient struct {
	server   *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	sent     int
}

func connectMCP(ctx context.Context, s stores.Store, command ...string) (*mcpClient, error) {
	server := exec.CommandContext(ctx, command[0], command[1:]...)
	server.Dir, server.Env, server.Stderr = s.Project(0), s.Env(), os.Stderr
	requests, inErr := server.StdinPipe()
	replies, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return nil, err
	}
	c := &mcpClient{server: server, requests: requests, replies: bufio.NewReader(replies)}
	_, helloErr := c.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`, "serverInfo")
	_, readyErr := fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	_, listErr := c.request("tools/list", "{}", "get_order")
	if err := errors.Join(helloErr, readyErr, listErr); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *mcpClient) lookUpOrder() (time.Duration, error) {
	return c.request("tools/call", orderLookup, "shipped")
}

func (c *mcpClient) request(method, params, want string) (time.Duration, error) {
	c.sent++
	start := time.Now()
	if _, err := fmt.Fprintf(c.requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.sent, method, params); err != nil {
		return 0, err
	}
	reply, err := c.replies.ReadString('\n')
	if err == nil && !strings.Contains(reply, want) {
		err = fmt.Errorf("%s got %s, want %s", method, reply, want)
	}
	return time.Since(start), err
}

func (c *mcpClient) close() {
	_ = c.requests.Close()
	_ = c.server.Wait()
}
