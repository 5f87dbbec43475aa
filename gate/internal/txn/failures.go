package txn

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/internal/strictjson"
)

// Failures go to a file, since the store may be what failed. When it is full it replaces the one before.
const (
	FailuresFile    = "failures.jsonl"
	maxFailureBytes = 4 << 20
)

func isFailure(err error) bool {
	_, refusal := errors.AsType[api.KindError](err)
	// Nothing is written beside a store that is to be left untouched.
	return err != nil && !refusal && !errors.Is(err, context.Canceled) && !errors.Is(err, store.ErrCorrupt) && !errors.Is(err, store.ErrNewer)
}

// RecordFailure ignores an error that is not a failure, and is otherwise best-effort: the caller already has the error, or a question.
func (g *Scope) RecordFailure(kind api.FailureKind, cause error) {
	if g.Shared.FailureLog == "" || !isFailure(cause) || os.MkdirAll(filepath.Dir(g.Shared.FailureLog), 0o700) != nil {
		return
	}
	if info, err := os.Stat(g.Shared.FailureLog); err == nil && info.Size() > maxFailureBytes {
		_ = os.Rename(g.Shared.FailureLog, g.Shared.FailureLog+".old")
	}
	message := strings.ToValidUTF8(fmt.Sprintf("%.300s", redact.Text(cause.Error())), "?")
	line, _ := json.Marshal(api.Failure{At: g.Shared.Clock().UTC(), Namespace: g.Namespace, Kind: kind, Cause: message})
	if file, err := os.OpenFile(g.Shared.FailureLog, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(append(line, '\n'))
		_ = file.Close()
	}
}

// ListFailures returns this machine's failures in the namespace, oldest first.
func (g *Scope) ListFailures(since time.Time) (found []api.Failure, err error) {
	for _, name := range []string{g.Shared.FailureLog + ".old", g.Shared.FailureLog} {
		file, err := os.Open(name)
		if g.Shared.FailureLog == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		for line, err := range strictjson.Lines(file) {
			// A full disk may have cut a line short.
			if f := (api.Failure{}); err == nil && strictjson.Decode(line.Data, &f) == nil {
				found = append(found, f)
			}
		}
		_ = file.Close()
	}
	return slices.DeleteFunc(found, func(f api.Failure) bool { return f.Namespace != g.Namespace || f.At.Before(since) }), nil
}
