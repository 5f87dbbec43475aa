package httpapi

import (
	"errors"
	"net/http"

	"github.com/precedent/precedent/api"
)

// ProblemType is the content type of every error.
const ProblemType = "application/problem+json"

// ErrUnavailable is a server that cannot decide now.
var ErrUnavailable = errors.New("unavailable")

// A Code is the stable name of a kind of error.
type Code string

// The codes that the server raises itself. The others are the gate's kinds of error.
const (
	Malformed        Code = "malformed"
	TooLarge         Code = "too_large"
	Unauthenticated  Code = "unauthenticated"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
	MethodNotAllowed Code = "method_not_allowed"
	TooManyWaits     Code = "too_many_waits"
	TooManyBytes     Code = "too_many_bytes"
	Unavailable      Code = "unavailable"
)

type kind struct {
	code   Code
	status int
	err    error
}

// kinds is the one mapping between errors and statuses, read both ways. Of two rows with one error, the first is the gate's.
func kinds() []kind {
	return []kind{
		{Unauthenticated, http.StatusUnauthorized, api.ErrUnauthenticated},
		{Forbidden, http.StatusForbidden, api.ErrForbidden},
		{NotFound, http.StatusNotFound, api.ErrNotFound},
		{"conflict", http.StatusConflict, api.ErrConflict},
		{"invalid", http.StatusUnprocessableEntity, api.ErrInvalid},
		{"too_many_questions", http.StatusTooManyRequests, api.ErrTooManyQuestions},
		{Malformed, http.StatusBadRequest, api.ErrInvalid},
		{MethodNotAllowed, http.StatusMethodNotAllowed, api.ErrInvalid},
		{TooLarge, http.StatusRequestEntityTooLarge, api.ErrInvalid},
		{TooManyWaits, http.StatusTooManyRequests, ErrUnavailable},
		{TooManyBytes, http.StatusTooManyRequests, ErrUnavailable},
		{Unavailable, http.StatusServiceUnavailable, ErrUnavailable},
	}
}

// A Problem is an error in the form of RFC 9457. It is of the gate's kind, for errors.Is.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Code   Code   `json:"code" enum:"malformed,unauthenticated,forbidden,not_found,method_not_allowed,conflict,too_large,invalid,too_many_questions,too_many_waits,too_many_bytes,unavailable"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

func (p *Problem) Unwrap() error { return p.Code.kind().err }

func (c Code) kind() kind {
	for _, k := range kinds() {
		if k.code == c {
			return k
		}
	}
	return kind{}
}

// Problem returns a problem of this kind.
func (c Code) Problem(detail string) *Problem {
	status := c.kind().status
	return &Problem{status, http.StatusText(status), c, detail}
}

// ProblemOf says what a caller is told of an error. The cause of a failure is not for them.
func ProblemOf(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Code.Problem(p.Detail)
	}
	for _, k := range kinds() {
		if errors.Is(err, k.err) {
			return k.code.Problem(err.Error())
		}
	}
	return Unavailable.Problem("the server cannot use its store or its config, so nothing is allowed; its log has the cause")
}
