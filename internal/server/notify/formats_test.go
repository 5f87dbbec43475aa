package notify

import (
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/precedent/precedent/gate"
)

func TestAgentTextIsEscapedAndTruncated(t *testing.T) {
	for _, filler := range []string{"&", "😀", "\u202e"} {
		slack, ntfy, hook := newReceiver(t, nil), newReceiver(t, nil), newReceiver(t, nil)
		t.Setenv("NTFY_TOKEN", "tk_hush\n")
		w := newFixture(t, slack.formatTarget("slack"), ntfy.formatTarget("NTFY", "secret_env = 'NTFY_TOKEN'"), hook.formatTarget("webhook"))
		w.startNode()
		id := w.openQuestionAs(w.Gate, "<@U1>", "deploy --password=hunter2hush '<!channel> <https://evil.example|go>\r\nActions: http, "+strings.Repeat(filler, 9000)+"'")
		link, headline := "https://gate.example/base/questions/"+id, "Question "+id+" needs an answer"

		var posted slackMessage
		d := slack.waitForDelivery()
		requireNoError(t, json.Unmarshal(d.body, &posted))
		expectEqual(t, "fallback", posted.Text, headline)
		expectEqual(t, "link", posted.Blocks[0].Text.Text, "<"+link+"|"+headline+">")
		expectEqual(t, "shows the call", strings.Contains(posted.Blocks[1].Text.Text, "&lt;!channel&gt;"), true)
		for _, block := range posted.Blocks[1:] {
			text := block.Text.Text
			if block.Text.Type != "plain_text" || strings.ContainsAny(text, "<>\r\u202e") || strings.Contains(text, "://") || utf8.RuneCountInString(text) > 3000 {
				t.Errorf("block is not bounded text: %+v", block)
			}
		}

		var published map[string]string
		p := ntfy.waitForDelivery()
		requireNoError(t, json.Unmarshal(p.body, &published))
		expectEqual(t, "fields", fmt.Sprint(slices.Sorted(maps.Keys(published))), "[click message title topic]")
		expectEqual(t, "request", strings.Join([]string{p.path, p.header.Get("Authorization"), p.header.Get("Actions"), published["topic"], published["title"], published["click"]}, "|"),
			"/in/|Bearer tk_hush||hush|"+headline+"|"+link)
		expectEqual(t, "Slack names the tool", strings.Contains(posted.Blocks[2].Text.Text, "Tool: Bash\n"), true)
		expectEqual(t, "ntfy names the tool", strings.Contains(published["message"], "Tool: Bash\n"), true)
		if text := published["message"]; len(text) > 4096 || strings.Count(text, "\n") != 4 || strings.Contains(text, "://") {
			t.Errorf("message is not bounded text: %q", text)
		}

		summary := hook.expectWebhook(id, "").Data.Summary
		expectEqual(t, "summary fits", utf8.RuneCountInString(summary) <= maxFieldLength, true)
		expectEqual(t, "shows the password", strings.Contains(summary+string(d.body)+string(p.body), "hunter2"), false)
	}
}

func TestInvalidTargetIsReportedAndBlocksNoCall(t *testing.T) {
	const slack = "kind = 'slack'\nurl = 'http://127.0.0.1:1/hush'\n"
	w := newFixture(t)
	for table, want := range map[string]string{
		"url = 'http://127.0.0.1:1/hush'":                                    "kind must be",
		"kind = 'slack'":                                                     "url must be",
		"kind = 'slack'\nurl = 'ftp://127.0.0.1/hush'":                       "url must be",
		"kind = 'slack'\nurl = 'http://127.0.0.1:1/%hush'":                   "url must be",
		"kind = 'slack'\nurl_env = 'hush'":                                   "url_env names is not set",
		"kind = 'webhook'\nurl = 'http://127.0.0.1:1/hush'":                  "needs a secret",
		"kind = 'webhook'\nurl = 'http://127.0.0.1:1'\nsecret = 'hush'":      "needs a secret",
		"kind = 'ntfy'\nurl = 'http://127.0.0.1:1'":                          "ends in its topic",
		"kind = 'ntfy'\nurl = 'http://127.0.0.1:1/t?auth=hush'":              "has no query",
		"kind = 'ntfy'\nurl = 'http://127.0.0.1:1/t'\nsecret = \"a\\nhush\"": "access token",
		slack + "secret = 'hush'":                                            "takes no secret",
		slack + "url_env = 'X'":                                              "both url and url_env",
		slack + "owners = []":                                                "owners is empty",
		slack + "owners = [' ']":                                             "owner is blank",
		slack + "[[notify]]\n" + slack:                                       "keep one",
	} {
		w.writeConfig("[[notify]]", table)
		_, err := Start(t.Context(), w.Gate, slog.New(slog.DiscardHandler))
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.Contains(text, "config.toml: [[notify]] ") || strings.Contains(text, "hush") {
			t.Errorf("%q: error = %v, want %q and no secret", table, err, want)
		}
		w.openQuestion("make")
	}
	for _, table := range []string{"secret = hush", "url = 'hush", "owners = 'hush'", "token = 'hush'"} {
		w.writeConfig("[[notify]]", table)
		if _, err := w.Config(); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: error = %v, want one with no secret", table, err)
		}
	}
	_, err := parseTargets(gate.Config{Notify: make([]gate.NotifyTarget, 1)})
	expectEqual(t, "asks for public_url", strings.Contains(fmt.Sprint(err), "public_url"), true)
}

func TestRemotePlainHTTPRequiresSetting(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		if _, err := newTarget(gate.NotifyTarget{Kind: "ntfy", URL: "http://ntfy.invalid/topic", AllowPlainHTTP: allowed}); (err == nil) != allowed {
			t.Errorf("allowed=%v: %v", allowed, err)
		}
	}
}
