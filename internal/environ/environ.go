// Package environ reads from the environment where the gate is: on a server, in PostgreSQL, or in the state directory.
package environ

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/strictjson"
)

// The variables. One that is empty counts as unset.
const (
	URL      = "PRECEDENT_URL"
	Token    = "PRECEDENT_TOKEN"
	Database = "PRECEDENT_DB"
	// AllowPlainHTTP is 1 where the token may go unencrypted to a server on another machine.
	AllowPlainHTTP = "PRECEDENT_ALLOW_PLAIN_HTTP"
	// InFile, after the name of a secret's variable, makes the one that names a file with that secret.
	InFile = "_FILE"
)

// Settings hold a URL and a token, or a database, or nothing for the store in the state directory.
type Settings struct {
	URL, Token, Database string
	AllowPlainHTTP       bool
}

// FromEnvironment refuses half of a server's settings, which must never pass for a wish to use the local store.
func FromEnvironment() (s Settings, err error) {
	s.URL = strings.TrimSpace(os.Getenv(URL))
	s.AllowPlainHTTP = strings.TrimSpace(os.Getenv(AllowPlainHTTP)) == "1"
	switch s.Token, err = Secret(Token); {
	case err != nil:
	case s.URL != "" && s.Token == "":
		err = errors.New(URL + " is set, but neither " + Token + " nor " + Token + InFile + " is; set one, or unset " + URL + " to use the local store")
	case s.URL == "" && s.Token != "":
		err = errors.New("a token is set, but " + URL + " is not; set it, or unset " + Token + " and " + Token + InFile + " to use the local store")
	case s.URL == "":
		s.Database, err = Secret(Database)
	}
	return s, err
}

// Secret returns a variable's value, or the one line of the file that its [InFile] twin names.
func Secret(variable string) (string, error) {
	text, source := os.Getenv(variable), variable
	switch path := os.Getenv(variable + InFile); {
	case text == "" && path == "":
		return "", nil
	case text != "" && path != "":
		return "", fmt.Errorf("both %s and %s are set; keep one", variable, variable+InFile)
	case path != "":
		source += InFile
		data, err := strictjson.ReadFile(path)
		if err != nil {
			// The path is not repeated, since it may be the secret, put in the wrong variable.
			if failed, ok := errors.AsType[*os.PathError](err); ok {
				err = failed.Err
			}
			return "", fmt.Errorf("cannot read the file that %s names: %w", source, err)
		}
		text = string(data)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if text == "" || strings.ContainsAny(text, "\r\n\x00") {
		return "", fmt.Errorf("%s must give one line of UTF-8 text, and not a blank one", source)
	}
	return text, nil
}

// WithoutSecrets returns an environment for a program that Precedent starts and does not trust.
// The URL stays, so that a gate started from there fails, and does not turn to a local store.
func WithoutSecrets(environment []string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		name = strings.TrimSuffix(strings.ToUpper(name), InFile)
		return name == Token || name == Database
	})
}
