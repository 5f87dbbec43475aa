package api

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/precedent/precedent/kernel"
)

// Kinds of error, for errors.Is. Any other error is a failure of the store or the config.
var (
	// ErrInvalid is a malformed or oversized input.
	ErrInvalid = errors.New("invalid input")
	// ErrNotFound is an id that names nothing that this gate sees.
	ErrNotFound = errors.New("not found")
	// ErrConflict is something that is past changing, such as an answered question.
	ErrConflict = errors.New("conflict")
	// ErrForbidden is something that the ceiling, a grant or a token rules out.
	ErrForbidden = errors.New("forbidden")
	// ErrUnauthenticated is a token that is unknown, expired or revoked.
	ErrUnauthenticated = errors.New("unauthenticated")
	// ErrTooManyQuestions is an agent at its limit of open questions, none of which may be cancelled for it.
	ErrTooManyQuestions = errors.New("too many questions")
)

// A KindError reads as its cause alone, and also is its kind.
type KindError struct{ Kind, Cause error }

func (e KindError) Error() string { return e.Cause.Error() }

func (e KindError) Unwrap() []error { return []error{e.Kind, e.Cause} }

// WithKind returns an error that has the message of cause, and also matches kind in errors.Is.
func WithKind(kind, cause error) error { return KindError{kind, cause} }

// Errorf returns a formatted error that also matches kind in errors.Is.
func Errorf(kind error, format string, args ...any) error {
	return KindError{kind, fmt.Errorf(format, args...)}
}

// ValidateName is [ValidateText] for a value that must not be blank.
func ValidateName(what, name string) error {
	if strings.TrimSpace(name) == "" {
		return Errorf(ErrInvalid, "%s is blank", what)
	}
	return ValidateText(what, name)
}

// ValidateNames calls [ValidateName] for each of names.
func ValidateNames(what string, names []string) error {
	for _, name := range names {
		if err := ValidateName(what, name); err != nil {
			return err
		}
	}
	return nil
}

// ValidateText returns an [ErrInvalid] if text is too long, is not UTF-8 or contains NUL. what names the field.
func ValidateText(what, text string) error {
	switch {
	case len(text) > kernel.MaxNameLength:
		return Errorf(ErrInvalid, "%s is longer than %d bytes", what, kernel.MaxNameLength)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return Errorf(ErrInvalid, "%s is not UTF-8 text", what)
	}
	return nil
}
