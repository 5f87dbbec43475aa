package weburl_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/need"
)

func getSuggestedCapability(n need.Need) kernel.Capability { return n.Widths()[n.Suggested].Capability }

func mustNeed(t *testing.T, action, address string) need.Need {
	t.Helper()
	n, ok := weburl.Need(action, address)
	if !ok {
		t.Fatalf("%q is not ok", address)
	}
	return n
}

func TestApprovalScope(t *testing.T) {
	for _, c := range []struct {
		action, yes, later string
		covered            bool
	}{
		{need.Fetch, "https://a.example/x", "HTTPS://A.Example.:443/y?z#w", true},
		{need.Fetch, "https://a.example/x", "https://ann:pw@a.example", true},
		{need.Fetch, "http://127.0.0.1", "http://[::ffff:7f00:1]:080/", true},
		{need.Fetch, "http://[::1]:3000", "http://[0:0::1]:3000/a", true},
		{need.Fetch, "https://a.example", "https://a.example.b.example", false},
		{need.Fetch, "https://a.example", "https://b.a.example", false},
		{need.Fetch, "https://a.example", "https://a.example@b.example", false},
		{need.Fetch, "https://a.example", "https://a.example:443@b.example", false},
		{need.Fetch, "https://a.example", "https://a.example:8443", false},
		{need.Fetch, "https://a.example", "http://a.example", false},
		{need.Fetch, "https://a.example", "http://a.example:443", false},
		{need.Fetch, "http://169.254.169.254/zone", "http://169.254.169.254/credentials", false},
		{need.Send, "https://a.example/x?a=1", "https://a.example/x?a=1#b", true},
		{need.Send, "https://a.example/x?a=1", "https://a.example/x?a=2", false},
		{need.Send, "https://a.example/x", "https://a.example/x/../y", false},
		{need.Send, "https://a.example/x", "https://ann:pw@a.example/x", false},
		{need.Send, "https://a.example/x?token=abc", "https://a.example/x?token=def", false},
	} {
		yes, later := getSuggestedCapability(mustNeed(t, c.action, c.yes)), mustNeed(t, c.action, c.later)
		if got := later.Capability.Within(yes, kernel.Address{}); got != c.covered {
			t.Errorf("%s %s covers %s: %v, want %v", c.action, c.yes, c.later, got, c.covered)
		}
	}
	if mustNeed(t, need.Send, "https://a.example").Capability.Within(getSuggestedCapability(mustNeed(t, need.Fetch, "https://a.example")), kernel.Address{}) {
		t.Error("a yes to fetching covers sending")
	}
}

var ambiguousURLs = []string{
	"", "http", "a.example", "//a.example", "ftp://a.example", "file:///etc/passwd", "https:a.example", "https:///a.example", " https://a.example",
	`https://a.example\@b.example`, `https://a.example\.b.example`, "https://a@b@c.example", "https://a.example#@b.example",
	"https://a.example?@b.example", "https://a.example\t.b.example", "https://a.example b.example", "https://a%2eexample",
	"https://{a,b}.example", "https://faß.example", "https://a。example", "https://\u212a.example", "https://a..example", "https://.",
	"http://2130706433", "http://0x7f.1", "http://127.1", "http://0177.0.0.1", "http://127.0.0.1.", "http://[fe80::1%25eth0]", "http://[::1",
	"https://a.example:", "https://a.example:0", "https://a.example:65536", "https://a.example:+1", "https://a.example:1:2",
}

func TestAmbiguousURLsAreRejected(t *testing.T) {
	for _, address := range ambiguousURLs {
		if n, ok := weburl.Need(need.Fetch, address); ok {
			t.Errorf("%q gave %s", address, need.Format(n.Capability))
		}
	}
}

func TestDescribe(t *testing.T) {
	for want, n := range map[string]need.Need{
		"fetch https://a.example/x?y=1 | fetch https://a.example/x with any query | fetch anything from a.example":                                   mustNeed(t, need.Fetch, "https://a.example/x?y=1"),
		"send data to http://a.example:81/?token=[masked] | send data to http://a.example:81/ with any query | send anything to http://a.example:81": mustNeed(t, need.Send, "http://ann:pw@a.example:81?token=abc"),
		`search the web for "password=[masked] error" | search the web for anything`:                                                                 weburl.Search("password=abc error"),
	} {
		var widthIndexes []string
		for _, w := range n.Widths() {
			widthIndexes = append(widthIndexes, weburl.Describe(w.Capability))
		}
		if got := strings.Join(widthIndexes, " | "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if got := weburl.Describe(need.Under([]string{"*"}, need.Web, "a.example")); got != "fetch or send anything at a.example, on any port" {
		t.Error(got)
	}
}

func TestAWebhookKeyIsNotStored(t *testing.T) {
	n := mustNeed(t, need.Send, "https://hooks.chat.example/services/T1/q7Zp3LmX9vB2nK5tR8wY")
	if literal := need.Format(n.Capability); strings.Contains(literal, "q7Zp") {
		t.Error(literal)
	}
}

func TestSearchApprovalCoversOnlySearches(t *testing.T) {
	yes := getSuggestedCapability(weburl.Search("a"))
	if !weburl.Search("").Capability.Within(yes, kernel.Address{}) || mustNeed(t, need.Fetch, "https://search/a").Capability.Within(yes, kernel.Address{}) {
		t.Error(need.Format(yes))
	}
}

func FuzzAgreesWithNetURL(f *testing.F) {
	for _, address := range append(ambiguousURLs, "https://ann:pw@A.example.:8443/a/b?c#d", "http://[::1]") {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		n, ok := weburl.Need(need.Fetch, address)
		if !ok {
			return
		}
		for _, w := range n.Widths() {
			if w.Capability.Validate() != nil || !n.Capability.Within(w.Capability, kernel.Address{}) || weburl.Describe(w.Capability) == "" {
				t.Fatalf("%q has the width %s", address, need.Format(w.Capability))
			}
		}
		if u, err := url.Parse(address); err == nil && !strings.Contains(u.Hostname(), ":") {
			if host := strings.ToLower(strings.TrimSuffix(u.Hostname(), ".")); need.Segment(host) != n.Capability.Resource.Path[0] {
				t.Fatalf("%q is on %s, not %s", address, host, n.Capability.Resource.Path[0])
			}
		}
	})
}

func BenchmarkNeed(b *testing.B) {
	for b.Loop() {
		weburl.Need(need.Fetch, "https://docs.example.com/guide/start?page=2")
	}
}
