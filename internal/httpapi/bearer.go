package httpapi

import (
	"net/http"
	"strings"
)

// Bearer returns the token of a request.
func Bearer(header http.Header) (string, error) {
	scheme, secret, _ := strings.Cut(header.Get("Authorization"), " ")
	secret = strings.TrimSpace(secret)
	if len(header["Authorization"]) != 1 || !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return "", Unauthenticated.Problem("send one token, in an Authorization header whose scheme is Bearer")
	}
	return secret, nil
}
