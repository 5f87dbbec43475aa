package notify

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// A requestBuilder makes the request for one attempt. An agent's text goes only into JSON strings, never into a header or the URL.
type requestBuilder func(*message) (*http.Request, error)

func newPostRequest[T any](endpoint *url.URL, payload T) (request *http.Request, body []byte, err error) {
	if body, err = json.Marshal(payload, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, nil, err
	}
	if request, err = http.NewRequest(http.MethodPost, endpoint.String(), bytes.NewReader(body)); err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "precedent")
	if endpoint.User != nil {
		password, _ := endpoint.User.Password()
		request.SetBasicAuth(endpoint.User.Username(), password)
	}
	return request, body, nil
}

// minKeyBytes is the least that Standard Webhooks allows.
const minKeyBytes = 24

func newWebhookBuilder(endpoint *url.URL, secret string) (requestBuilder, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < minKeyBytes {
		return nil, errors.New(`a webhook needs a secret of at least 24 bytes in base64; make one with: echo "whsec_$(openssl rand -base64 32)"`)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	return func(m *message) (*http.Request, error) {
		request, body, err := newPostRequest(endpoint, m)
		if err != nil {
			return nil, err
		}
		now := time.Now()
		signature, err := signer.Sign(m.id, now, body)
		request.Header.Set(standardwebhooks.HeaderWebhookID, m.id)
		request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
		return request, err
	}, err
}

type slackMessage struct {
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitzero"`
	Verbatim bool   `json:"verbatim,omitzero"`
}

func newSlackBuilder(endpoint *url.URL, secret string) (requestBuilder, error) {
	if secret != "" {
		return nil, errors.New("a slack target takes no secret: its url is the secret, and url_env can hold it")
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	newTextBlock := func(text string) slackBlock {
		return slackBlock{"section", slackText{Type: "plain_text", Text: escape(text), Emoji: new(false)}}
	}
	return func(m *message) (*http.Request, error) {
		q := &m.Data
		link := slackBlock{"section", slackText{Type: "mrkdwn", Text: "<" + escape(q.URL) + "|" + q.formatTitle() + ">", Verbatim: true}}
		request, _, err := newPostRequest(endpoint, slackMessage{Text: q.formatTitle(), Blocks: []slackBlock{link, newTextBlock(q.formatCall()), newTextBlock(q.formatDetails())}})
		return request, err
	}, nil
}

type ntfyMessage struct {
	Topic    string `json:"topic"`
	Title    string `json:"title"`
	Message  string `json:"message"`
	Click    string `json:"click"`
	Priority int    `json:"priority,omitzero"`
}

// ntfyLowPriority is the priority that makes no sound.
const ntfyLowPriority = 2

// newNtfyBuilder publishes as JSON, which goes to the server's root and names the topic inside.
func newNtfyBuilder(endpoint *url.URL, token string) (requestBuilder, error) {
	root := *endpoint
	var topic string
	root.Path, topic = path.Split(strings.TrimSuffix(endpoint.Path, "/"))
	switch {
	case !regexp.MustCompile(`^[-\w]{1,64}$`).MatchString(topic) || endpoint.RawQuery != "":
		return nil, errors.New("an ntfy url ends in its topic, up to 64 letters, digits, - or _, and has no query")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("an ntfy secret is an access token, with no spaces or special characters")
	}
	return func(m *message) (*http.Request, error) {
		q := &m.Data
		payload := ntfyMessage{Topic: topic, Title: q.formatTitle(), Message: q.formatCall() + "\n" + q.formatDetails(), Click: q.URL}
		if q.Outcome != "" {
			payload.Priority = ntfyLowPriority
		}
		request, _, err := newPostRequest(&root, payload)
		if err == nil && token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		return request, err
	}, nil
}
