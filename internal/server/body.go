package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/precedent/precedent/internal/httpapi"
)

// Deciding a call takes many times its size in memory, so a token's large bodies are queued.
const (
	smallBodyBytes = 64 << 10
	// maxReservedBytes bounds the large bodies that one token has under way on a node.
	maxReservedBytes = 32 << 20
	// reserveTimeout is shorter than the Go client's timeout, so that it hears why.
	reserveTimeout = 5 * time.Second
)

// readBodyBytes returns the request's body. A large one counts against its token until the request ends.
func (r *request) readBodyBytes(limit int64) ([]byte, error) {
	size := r.http.ContentLength
	if size > limit {
		return nil, newTooLargeError(limit)
	} else if size < 0 {
		size = limit
	}
	source := http.MaxBytesReader(r.response, r.http.Body, limit)
	body, err := io.ReadAll(io.LimitReader(source, smallBodyBytes+1))
	if err == nil && len(body) > smallBodyBytes {
		if err := r.reserveBytes(size); err != nil {
			// Most clients read no reply until they have sent everything.
			_, _ = io.Copy(io.Discard, source)
			return nil, err
		}
		body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), source))
	}
	if _, past := errors.AsType[*http.MaxBytesError](err); past {
		return nil, newTooLargeError(limit)
	} else if err != nil {
		return nil, newMalformedError("the body did not arrive whole")
	}
	return body, nil
}

func (r *request) reserveBytes(size int64) error {
	ctx, cancel := context.WithTimeout(r.ctx, reserveTimeout)
	defer cancel()
	if r.tokenState.largeBodyBytes.Acquire(ctx, size) != nil {
		return httpapi.TooManyBytes.Problem(fmt.Sprintf("this token's other large requests have kept this one waiting for %v; send at most %d MiB at once",
			reserveTimeout, maxReservedBytes>>20))
	}
	r.reservedBytes = size
	return nil
}

func (r *request) releaseBytes() {
	if r.reservedBytes > 0 {
		r.tokenState.largeBodyBytes.Release(r.reservedBytes)
	}
}

func newTooLargeError(limit int64) error {
	return httpapi.TooLarge.Problem(fmt.Sprintf("the body is larger than this route's limit of %d MiB", limit>>20))
}
