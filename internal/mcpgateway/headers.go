package mcpgateway

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/precedent/precedent/internal/strictjson"
)

// Keys of a request's context.
type (
	argumentHeadersKey struct{}
	streamKey          struct{}
)

var errNoStream = errors.New("the server has no stream of its own")

// A headerTransport completes the SDK's HTTP requests.
type headerTransport struct {
	origin           *url.URL
	configuredHeader http.Header
	// version is the revision agreed in the handshake, if there was one.
	version atomic.Pointer[string]
}

func (w *headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != w.origin.Scheme || r.URL.Host != w.origin.Host {
		return nil, errors.New("the server redirects to another origin; give that one as the URL if you trust it")
	}
	const versionHeader = "Mcp-Protocol-Version"
	r = r.Clone(r.Context())
	if version := w.version.Load(); version != nil && r.Header.Get(versionHeader) == "" {
		r.Header.Set(versionHeader, *version)
	}
	arguments, _ := r.Context().Value(argumentHeadersKey{}).(http.Header)
	maps.Copy(r.Header, arguments)
	maps.Copy(r.Header, w.configuredHeader)
	opensStream := r.Method == http.MethodPost && r.Context().Value(streamKey{}) != nil
	if opensStream {
		r.Method = http.MethodGet
		r.Body = nil
		r.GetBody = nil
		r.ContentLength = 0
		r.Header.Del("Content-Type")
		r.Header.Set("Accept", eventStream)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil || response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), eventStream) {
		return response, err
	}
	if opensStream && response.StatusCode/100 != 3 {
		return nil, errors.Join(errNoStream, response.Body.Close())
	}
	response.Body = http.MaxBytesReader(nil, response.Body, strictjson.MaxBytes)
	return response, nil
}

const eventStream = "text/event-stream"

// A schema is the part of a tool's input schema that asks for arguments to be repeated in headers.
type schema struct {
	Header     string `json:"x-mcp-header"`
	Properties object `json:"properties"`
}

// buildArgumentHeaders does what the client would have done over HTTP, and could not over stdio.
func buildArgumentHeaders(call *toolCall) http.Header {
	header := http.Header{}
	var visit func(propertySchema, value jsontext.Value)
	visit = func(propertySchema, value jsontext.Value) {
		s := decodeLenient[schema](propertySchema)
		if text, ok := formatHeaderValue(value); ok && s.Header != "" {
			header.Set("Mcp-Param-"+s.Header, text)
		}
		for name, member := range decodeLenient[object](value) {
			if property := s.Properties[name]; property != nil {
				visit(property, member)
			}
		}
	}
	visit(decodeLenient[object](call.servedDefinition)["inputSchema"], call.arguments)
	return header
}

func formatHeaderValue(value jsontext.Value) (string, bool) {
	const opening, closing = "=?base64?", "?="
	switch value.Kind() {
	case 't', 'f':
		return string(value), true
	case '0':
		return strconv.FormatFloat(decodeLenient[float64](value), 'f', -1, 64), true
	case '"':
		text := decodeLenient[string](value)
		if strings.TrimSpace(text) != text || strings.HasPrefix(text, opening) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
			text = opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
		}
		return text, true
	}
	return "", false
}
