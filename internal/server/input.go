package server

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/internal/strictjson"
)

const (
	maxBodyBytes = 1 << 20
	maxKeyBytes  = 255
	maxOwners    = 1024
)

func newMalformedError(format string, args ...any) error {
	return httpapi.Malformed.Problem(fmt.Sprintf(format, args...))
}

func joinStrings[Word ~string](words []Word, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}

// readInput decodes the query or body, and narrows the request's gate to the owners and key that it names.
func readInput[In any](r *request, rt *route, in *In) error {
	query, err := url.ParseQuery(r.http.URL.RawQuery)
	if err != nil {
		return newMalformedError("the query is not well formed")
	}
	owners := query[httpapi.OwnerParameter]
	delete(query, httpapi.OwnerParameter)
	switch {
	case len(owners) > maxOwners:
		return newMalformedError("the query names more than %d owners", maxOwners)
	case rt.method == http.MethodGet:
		if err := httpapi.DecodeQuery(query, in); err != nil {
			return newMalformedError("%v", err)
		}
	case len(query) > 0:
		return newMalformedError("this route takes no parameter but owner: send its fields as a JSON body")
	default:
		if err := readBody(r, rt, in); err != nil {
			return err
		}
	}
	if body, ok := any(in).(interface{ NamedOwner() *string }); ok && body.NamedOwner() != nil {
		named := []string{*body.NamedOwner()}
		if owners != nil && !slices.Equal(owners, named) {
			return newMalformedError("the body and the query name different owners")
		}
		owners = named
	}
	if owners != nil {
		r.gate = r.gate.For(owners[0], owners[1:]...)
	}
	if keys := r.http.Header[httpapi.KeyHeader]; keys != nil {
		if len(keys) > 1 || keys[0] == "" || len(keys[0]) > maxKeyBytes {
			return newMalformedError("send one %s, of 1 to %d bytes", httpapi.KeyHeader, maxKeyBytes)
		}
		r.gate = r.gate.Idempotent(keys[0])
	}
	return nil
}

// readBody takes the body for JSON whatever its content type says, and an empty one for {}.
func readBody[In any](r *request, rt *route, in *In) error {
	limit := int64(maxBodyBytes)
	if rt.acceptsLargeBody {
		limit = strictjson.MaxBytes
	}
	body, err := r.readBodyBytes(limit)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if err := strictjson.Decode(body, in); err != nil {
		return newMalformedError("%v", err)
	}
	if !rt.acceptsNulls && bytes.Contains(body, []byte("null")) {
		for pointer := range strictjson.Nulls(body) {
			return newMalformedError("the value at %.120q is null: give a value, or leave it out", pointer)
		}
	}
	return rejectEmptyMembers(body, rt.nonEmptyMembers)
}

func rejectEmptyMembers(body []byte, memberNames []string) error {
	if memberNames == nil {
		return nil
	}
	var members map[string]jsontext.Value
	if err := strictjson.Decode(body, &members); err != nil {
		return newMalformedError("%v", err)
	}
	for _, name := range memberNames {
		if value := members[name]; value.Compact() == nil && (string(value) == `""` || string(value) == `[]`) {
			return newMalformedError("%q is empty: give a value, or leave it out", name)
		}
	}
	return nil
}
