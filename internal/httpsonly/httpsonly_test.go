package httpsonly

import (
	"errors"
	"net/url"
	"testing"
)

func TestOnlyLoopbackGoesUnencryptedUnasked(t *testing.T) {
	for text, refused := range map[string]bool{
		"https://example.com": false, "http://localhost:1": false, "http://127.0.0.1": false, "http://127.8.0.1:1": false, "http://[::1]:1": false,
		"http://example.com": true, "HTTP://example.com": true, "http://192.0.2.1": true, "http://0.0.0.0:1": true, "http://[::]:1": true,
		"http://localhost.example.com": true, "http://127.0.0.1.example.com": true, "http://localhost@example.com": true,
		"http://a.localhost": true, "http://LOCALHOST": true, "http://127.1": true,
	} {
		address, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if err := Check(address, false, "say so"); errors.Is(err, ErrRefused) != refused {
			t.Errorf("%s: got %v, want refused=%v", text, err, refused)
		}
		if err := Check(address, true, "say so"); err != nil {
			t.Errorf("%s, once allowed: %v", text, err)
		}
	}
}

func TestOnlyAWebAddressWithAHostParses(t *testing.T) {
	for text, want := range map[string]bool{
		"https://example.com/a": true, "HTTP://[::1]:1": true,
		"": false, "example.com:80": false, "ftp://example.com": false, "https://:443": false, "https:///a": false, "https://a b": false,
	} {
		if _, ok := Parse(text); ok != want {
			t.Errorf("%q: got %v, want %v", text, ok, want)
		}
	}
}
