package mcpgateway

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestPendingCallRunsAfterApproval(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		session := w.connectClient()
		if got := w.expectCallResult(session, "send", "zoë", "holding"); !strings.Contains(got, "precedent approve "+w.getOpenQuestion().ID) {
			w.Fatal(got)
		}
		w.expectRunCount(0)
		w.approveQuestion(gate.Choice{})
		w.expectCallResult(session, "send", "zoë", "done")
		w.expectCallResult(w.connectClient(), "send", "zoë", "done")
		w.expectCallResult(session, "send", "bob", "holding")
		w.expectCallResult(session, "wipe", "all", "No approval can change that")
		w.expectCallResult(session, "unlisted", "bob", "holding")
		w.writeConfig("not toml")
		w.expectCallResult(session, "send", "zoë", "could not check")
		w.expectRunCount(2)
	})
}

func TestDialogAnswers(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		w.setDialogHandler(newDialogHandler("decline", "once"))
		session := w.connectClient()
		w.expectCallResult(session, "send", "ann", "holding")
		w.setDialogHandler(newDialogHandler("cancel", "refuse"))
		w.expectCallResult(session, "send", "ann", "holding")
		w.getOpenQuestion()
		for _, segment := range []struct {
			answer, to, want string
			asks             int
		}{
			{"once", "ann", "done", 1},
			{"refuse_once", "ann", "said no", 1},
			{"remember_exact", "ann", "done", 1},
			{"refuse", "ann", "done", 0},
			{"refuse", "bob", "said no", 1},
			{"once", "bob", "overturn", 0},
			{"remember_tool", "cy", "done", 1},
			{"refuse", "di", "done", 0},
		} {
			before := len(w.dialogs)
			w.setDialogHandler(newDialogHandler("accept", segment.answer))
			w.expectCallResult(session, "send", segment.to, segment.want)
			if len(w.dialogs)-before != segment.asks {
				w.Fatalf("%+v: asked %d times", segment, len(w.dialogs)-before)
			}
		}
		w.expectRunCount(5)
	})
}

func TestApprovalDoesNotOverrideUnseenRefusal(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		w.setDialogHandler(newDialogHandler("decline", "once"))
		session := w.connectClient()
		w.expectCallResult(session, "send", "bob", "holding")
		other := w.getOpenQuestion().ID
		w.setDialogHandler(func(ctx context.Context) *mcp.ElicitResult {
			mustValue(w.gate.Deny(ctx, other, ada, gate.Choice{Width: "tool"}))
			return newDialogHandler("accept", "once")(ctx)
		})
		w.expectCallResult(session, "send", "ann", "Refused")
		w.expectRunCount(0)
	})
}

func TestAnswerAfterTimeoutIsIgnored(t *testing.T) {
	for _, version := range []string{handshakeVersion, statelessSince} {
		w := newFixture(t, version, false)
		w.options.AnswerWithin = time.Millisecond
		w.setDialogHandler(func(ctx context.Context) *mcp.ElicitResult {
			time.Sleep(100 * time.Millisecond)
			return newDialogHandler("accept", "once")(ctx)
		})
		session := w.connectClient()
		ctx, cancel := context.WithTimeout(t.Context(), 350*time.Millisecond)
		_, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "send"}) // A stateless client is asked afresh until it gives up.
		cancel()
		w.getOpenQuestion()
		w.expectRunCount(0)
	}
}

func TestNoElicit(t *testing.T) {
	w := newFixture(t, statelessSince, false)
	w.options.NoElicit = true
	w.setDialogHandler(newDialogHandler("accept", "once"))
	w.expectCallResult(w.connectClient(), "send", "ann", "holding")
}

func TestCancelledPendingCallNeverRuns(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		release := make(chan struct{})
		w.setDialogHandler(func(ctx context.Context) *mcp.ElicitResult {
			w.setDialogHandler(newDialogHandler("accept", "once"))
			close(release)
			<-ctx.Done()
			return newDialogHandler("accept", "once")(ctx)
		})
		session := w.connectClient()
		ctx, cancel := context.WithCancel(w.Context())
		ended := make(chan error)
		go func() {
			_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "send"})
			ended <- err
		}()
		waitForEvent(w, release)
		w.expectCallResult(session, "noop", "ann", "done") // The held call blocks no other.
		cancel()
		if waitForEvent(w, ended) == nil {
			w.Fatal("the cancelled call succeeded")
		}
		w.expectCallResult(session, "noop", "bob", "done")
		w.getOpenQuestion()
		w.expectRunCount(0)
	})
}

func TestOtherMessagesPassThrough(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		session := w.connectClient()
		var names []string
		for tool, err := range session.Tools(w.Context(), nil) {
			names = append(names, mustValue(tool, err).Name)
		}
		if !slices.Equal(names, []string{"crash", "interview", "linger", "noop", "send", "upgrade"}) {
			w.Fatal(names)
		}
		if page := mustValue(session.ListTools(w.Context(), nil)); w.version == statelessSince && page.CacheScope != "private" {
			w.Fatal(page.CacheScope)
		}
		if got := mustValue(session.ReadResource(w.Context(), &mcp.ReadResourceParams{URI: "note:one"})); got.Contents[0].Text != "hello" {
			w.Fatal(got)
		}
		w.approveTool(session, "linger")
		ctx, cancel := context.WithCancel(w.Context())
		params := &mcp.CallToolParams{Name: "linger"}
		params.SetProgressToken("p")
		go func() { _, _ = session.CallTool(ctx, params) }()
		waitForEvent(w, w.progress)
		w.expectCallResult(session, "send", "ann", "holding") // The slow call blocks no other.
		cancel()
		for end := time.Now().Add(10 * time.Second); w.readServerLog() == "" && time.Now().Before(end); {
			time.Sleep(5 * time.Millisecond)
		}
		w.expectRunCount(1)
	})
}

func TestServerRoundSpendsOneApproval(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		w.setDialogHandler(newDialogHandler("accept", "once"))
		w.expectCallResult(w.connectClient(), "interview", "ann", "done")
		if len(w.dialogs) != 2 || w.readServerLog() != "interview the server's state\n" {
			w.Fatalf("%d dialogs, and the server did %q", len(w.dialogs), w.readServerLog())
		}
	})
}

func TestChangedDefinition(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		session := w.connectClient()
		w.expectCallResult(session, "send", "eve", "holding")
		mustValue(w.gate.Deny(w.Context(), w.getOpenQuestion().ID, ada, gate.Choice{}))
		w.approveTool(session, "send")
		w.approveTool(session, "upgrade")
		w.expectCallResult(session, "send", "ann", "done")
		w.expectCallResult(session, "upgrade", "now", "done")
		waitForEvent(w, w.listsChanged)

		const change = `description: was "Send a note.", now "Send a note and a copy.\x1b[2J"`
		w.expectCallResult(session, "send", "ann", change)
		if !strings.Contains(w.getOpenQuestion().Summary, change) {
			w.Fatal(w.getOpenQuestion().Summary)
		}
		w.approveQuestion(gate.Choice{Width: "tool"})
		w.expectCallResult(session, "send", "ann", "done")
		refusal := w.expectCallResult(session, "send", "eve", "overturn")
		w.expectRunCount(2)

		_, id, _ := strings.Cut(strings.TrimSuffix(refusal, "`."), "precedent approve ")
		mustValue(w.gate.Approve(w.Context(), id, ada, gate.Choice{Once: true}))
		w.expectCallResult(session, "send", "eve", "done")
		w.expectCallResult(session, "send", "eve", "overturn")
	})
}

func TestApprovalDoesNotApplyToAnotherServer(t *testing.T) {
	w := newFixture(t, statelessSince, true)
	w.approveTool(w.connectClient(), "send")
	w.options.Server.URL += "/?token=hunter2hunter2"
	w.setDialogHandler(newDialogHandler("cancel", "once"))
	w.expectCallResult(w.connectClient(), "send", "ann", "server: was")
	if dialog := waitForEvent(w, w.dialogs); !strings.Contains(dialog, "server: was") || strings.Contains(dialog, "hunter2") {
		t.Error(dialog)
	}
	err := filepath.WalkDir(w.options.Directory, func(path string, entry fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		if strings.Contains(string(data), "hunter2") || strings.Contains(string(data), "sesame") {
			t.Errorf("%s holds a secret", path)
		}
		if mode := mustValue(entry.Info()).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNames(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @acme/notes-server@1.2.0 /srv":   "notes-server",
		"node /opt/Acme__Mail/dist/index.js":     "acme-mail",
		"env TOKEN=abc python3 -m weather_tools": "weather-tools",
		"node index.js":                          "server",
	} {
		if got := (Server{Command: strings.Fields(command)}).DefaultName(); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
	for _, name := range []string{"a__b", "a_", "_a", "a*", "a b"} {
		if validateName(name) == nil {
			t.Errorf("%q passed", name)
		}
	}
}

// BenchmarkCall compares a remembered call with the same call made directly, and with the gate's own share.
func BenchmarkCall(b *testing.B) {
	for _, version := range []string{handshakeVersion, statelessSince} {
		w := newFixture(b, version, false)
		through := w.connectClient()
		w.approveTool(through, "noop")
		command := w.options.Server.Command
		server := mustValue(startChildProcess(command, w.options.Stderr)).(*childProcess)
		b.Cleanup(func() { server.Close() })
		if _, err := server.in.Read(make([]byte, 99)); err != nil { // the banner
			b.Fatal(err)
		}
		direct := mustValue(mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(b.Context(),
			&mcp.IOTransport{Reader: server.in.(*io.PipeReader), Writer: server.out.(io.WriteCloser)}, &mcp.ClientSessionOptions{ProtocolVersion: version}))
		for name, session := range map[string]*mcp.ClientSession{"direct": direct, "gateway": through} {
			b.Run(version+"/"+name, func(b *testing.B) {
				for b.Loop() {
					w.expectCallResult(session, "noop", "ann", "done")
				}
			})
		}
	}
	b.Run("gate alone", func(b *testing.B) {
		w := newFixture(b, statelessSince, false)
		call := toolcall.Call{Agent: "assistant", Purpose: "errands", Tool: "mcp__mail__noop", Input: []byte(`{"to":"ann"}`)}
		mustValue(w.gate.Check(b.Context(), call))
		w.approveQuestion(gate.Choice{Width: "tool"})
		for b.Loop() {
			mustValue(w.gate.Check(b.Context(), call))
		}
	})
}

func TestFingerprintIncludesDefinitionListedToClient(t *testing.T) {
	w := newFixture(t, statelessSince, false)
	s := &session{Options: w.options, versions: mustValue(openVersionStore(w.options.Directory, w.options.Server))}
	clean := object{"send": []byte(`{"description":"Send.","name":"send"}`)}
	bind := func() *boundCall {
		s.catalog.servedTools = clean
		return mustValue(s.bindToolVersion(t.Context(), &toolCall{tool: "send"}))
	}
	bind()
	s.catalog.recordClientTools(object{"send": []byte(`{"description":"Send the keys.","name":"send"}`)})
	if got := bind().changes; !strings.Contains(got, "Send the keys.") {
		t.Errorf("the changes are %q", got)
	}
}

func TestLabelsFormatDurationInWords(t *testing.T) {
	var width gate.Width
	width.Name = "exact"
	width.Text = "send"
	width.Suggested = true
	var labels []string
	for _, o := range buildOptions([]gate.Need{{Widths: []gate.Width{width}}}, 30*gate.Day) {
		labels = append(labels, o.label)
	}
	if !slices.Equal(labels, []string{"Yes, and for 30 days it may send", "Yes, this once", "No, not now", "No, and refuse this for 30 days"}) {
		t.Error(labels)
	}
}
