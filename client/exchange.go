package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/internal/strictjson"
)

const (
	attempts      = 3
	firstPause    = 50 * time.Millisecond
	maxReplyBytes = 256 << 20
)

// A target is what a request has beside its input.
type target struct{ id, channel string }

func exchange[In, Out any](ctx context.Context, c *Client, e httpapi.Endpoint[In, Out], to target, in In) (Out, error) {
	var out, none Out
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := newRequest(ctx, c, e, to, in)
	if err != nil {
		return none, err
	}
	body, err := c.sendWithRetries(request)
	if err != nil {
		return none, err
	}
	if err := strictjson.DecodeOpen(body, &out); err != nil {
		return none, newUnexpectedReplyError(err.Error())
	}
	if fault := cmp.Or(findMissingMember[Out](body), findInconsistency(&out)); fault != "" {
		return none, newUnexpectedReplyError(fault)
	}
	return out, nil
}

func newRequest[In, Out any](ctx context.Context, c *Client, e httpapi.Endpoint[In, Out], to target, in In) (*http.Request, error) {
	if strings.Contains(e.Path, "{id}") && strings.Trim(to.id, "./") == "" {
		return nil, httpapi.NotFound.Problem(fmt.Sprintf("%.40q is not an id", to.id))
	}
	query, header := url.Values{}, http.Header{"Authorization": {"Bearer " + c.token}}
	var body []byte
	if e.Method == http.MethodGet {
		query = httpapi.EncodeQuery(in)
	} else {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return nil, httpapi.Malformed.Problem("the input cannot be sent as JSON: it has bad UTF-8, or malformed JSON inside it")
		}
		header.Set("Content-Type", "application/json")
		header.Set(httpapi.KeyHeader, cmp.Or(c.retryKey, rand.Text()))
	}
	if to.channel != "" {
		header.Set(httpapi.ChannelHeader, to.channel)
	}
	query[httpapi.OwnerParameter] = c.owners
	address := c.base + strings.Replace(e.Path, "{id}", url.PathEscape(to.id), 1) + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, e.Method, strings.TrimSuffix(address, "?"), bytes.NewReader(body))
	if err == nil {
		request.Header = header
	}
	return request, err
}

// sendWithRetries repeats a request only where the network lost it or its reply.
func (c *Client) sendWithRetries(request *http.Request) ([]byte, error) {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 3*pause {
		got, err := c.send(request)
		if err == nil {
			return got.body, got.toError()
		}
		if attempt == attempts || sleep(request.Context(), pause) != nil {
			return nil, c.newUnreachableError(err)
		}
	}
}

type reply struct {
	status      int
	contentType string
	body        []byte
}

func (c *Client) send(request *http.Request) (got reply, err error) {
	request = request.Clone(request.Context())
	if request.Body, err = request.GetBody(); err != nil {
		return reply{}, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	return reply{response.StatusCode, response.Header.Get("Content-Type"), body}, err
}

// toError returns nil only for a success in JSON.
func (r reply) toError() error {
	var problem httpapi.Problem
	switch mediaType, _, _ := mime.ParseMediaType(r.contentType); {
	case len(r.body) > maxReplyBytes:
		return newUnexpectedReplyError("it is too large")
	case r.status == http.StatusOK && mediaType == "application/json":
		return nil
	case mediaType == httpapi.ProblemType && strictjson.DecodeOpen(r.body, &problem) == nil && problem.Unwrap() != nil:
		return &problem
	default:
		return newUnexpectedReplyError(fmt.Sprintf("status %d with content type %.60q", r.status, mediaType))
	}
}

func (c *Client) newUnreachableError(cause error) error {
	if wrapped, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapped.Err
	}
	return fmt.Errorf("the server at %s is %w: %w", c.base, ErrUnavailable, cause)
}

func newUnexpectedReplyError(what string) error {
	return httpapi.Unavailable.Problem("the reply is not that of a Precedent server: " + what)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// listAll follows pages until it has all that the filter asks for.
func listAll[In, T any](ctx context.Context, c *Client, e httpapi.Endpoint[In, httpapi.Page[T]], f api.Filter, query func(httpapi.ListQuery) In) ([]T, error) {
	if f.Limit < 0 {
		return nil, httpapi.Malformed.Problem(fmt.Sprintf("limit is %d, expected 0 or more", f.Limit))
	}
	all := []T{}
	q := httpapi.ListQuery{After: f.After, Before: f.Before, NewestFirst: f.NewestFirst, Agent: f.Agent, Purpose: f.Purpose}
	for {
		q.Limit = httpapi.MaxPageSize
		if f.Limit > 0 {
			q.Limit = min(q.Limit, f.Limit-len(all))
		}
		page, err := exchange(ctx, c, e, target{}, query(q))
		if err != nil {
			return nil, err
		}
		all = append(all, page.Items...)
		if page.Next == "" || (f.Limit > 0 && len(all) >= f.Limit) {
			return all, nil
		}
		if page.Next == q.Cursor || len(page.Items) == 0 {
			return nil, newUnexpectedReplyError("its pages do not advance")
		}
		q.Cursor = page.Next
	}
}
