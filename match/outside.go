package match

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/precedent/precedent/internal/environ"
	"github.com/precedent/precedent/internal/httpsonly"
	"github.com/precedent/precedent/internal/strictjson"
)

// Outside is a matcher in another program: a command, or an HTTP endpoint. It gets a
// [Query] as JSON, and returns a [Suggestion], or null or nothing at all.
type Outside struct {
	// Command reads the query on stdin. It starts in Dir, and not in the agent's project.
	Command []string `toml:"command"`
	// URL gets the query in a POST. TokenEnv names the variable that holds its bearer token, if any.
	URL      string `toml:"url"`
	TokenEnv string `toml:"token_env"`
	// AllowPlainHTTP sends both unencrypted to a host that is not loopback.
	AllowPlainHTTP bool `toml:"allow_plain_http"`
	// Release is the version recorded in its decisions.
	Release string `toml:"version"`

	Called string `toml:"-"`
	Dir    string `toml:"-"`
}

const maxReplyBytes = 1 << 20

// Name implements [Matcher].
func (o Outside) Name() string { return o.Called }

// Version implements [Matcher].
func (o Outside) Version() string { return o.Release }

// Validate reports why the matcher cannot be reached.
func (o Outside) Validate() error {
	if (len(o.Command) == 0) == (o.URL == "") {
		return errors.New("it needs either a command or a url")
	}
	if o.URL == "" {
		return nil
	}
	address, ok := httpsonly.Parse(o.URL)
	if !ok {
		return errors.New("its url is not an http or https address")
	}
	return httpsonly.Check(address, o.AllowPlainHTTP, "set allow_plain_http = true")
}

// Propose implements [Matcher].
func (o Outside) Propose(ctx context.Context, q Query) (*Suggestion, error) {
	query, err := json.Marshal(q)
	if err = cmp.Or(err, o.Validate()); err != nil {
		return nil, err
	}
	ask := o.post
	if len(o.Command) > 0 {
		ask = o.runCommand
	}
	var reply boundedBuffer
	if err := ask(ctx, query, &reply); err != nil || len(bytes.TrimSpace(reply.data)) == 0 {
		return nil, err
	}
	// A reply that leaves out "allowed" is nonsense, and must not read as a refusal.
	var stated *struct {
		Proposed struct {
			Allowed *bool `json:"allowed"`
		} `json:"proposed"`
	}
	if err := strictjson.DecodeOpen(reply.data, &stated); err != nil || stated == nil {
		return nil, err
	} else if stated.Proposed.Allowed == nil {
		return nil, errors.New("its reply has no proposed.allowed")
	}
	var s Suggestion
	if err := strictjson.Decode(reply.data, &s); err != nil {
		return nil, err
	}
	return &s, nil
}

func (o Outside) runCommand(ctx context.Context, query []byte, reply io.Writer) error {
	cmd := exec.CommandContext(ctx, o.Command[0], o.Command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.WaitDelay = o.Dir, bytes.NewReader(append(query, '\n')), reply, 100*time.Millisecond
	// A matcher is not trusted with the way to the store.
	cmd.Env = environ.WithoutSecrets(cmd.Environ())
	endWithChildren(cmd)
	return cmd.Run()
}

func (o Outside) post(ctx context.Context, query []byte, reply io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.URL, bytes.NewReader(query))
	if err != nil {
		return errors.New("its url cannot be used")
	}
	request.Header.Set("Content-Type", "application/json")
	if o.TokenEnv != "" {
		request.Header.Set("Authorization", "Bearer "+os.Getenv(o.TokenEnv))
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		// The outer error quotes the address, which may hold a secret.
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	_, err = io.Copy(reply, response.Body)
	return err
}

type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxReplyBytes {
		return 0, errors.New("its reply is larger than 1 MiB")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
