package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/stores"
	"github.com/precedent/precedent/gate"
)

// A deployment is a store that may be changed, with a server on it.
type deployment struct {
	*stores.StoreFixture
	program, scratch, address string
	server                    *process.Server
	secrets                   map[gate.Role]string
}

func openDeployment(ctx context.Context, w *process.BuildEnv, store stores.Store) (_ *deployment, err error) {
	s := &deployment{program: w.ProgramPath(process.Precedent), secrets: map[gate.Role]string{}}
	if s.scratch, err = os.MkdirTemp(w.Dir, "site"); err != nil {
		return nil, err
	}
	if s.address, err = process.FindFreeAddress(); err != nil {
		return nil, err
	}
	if s.StoreFixture, err = store.Open(ctx); err != nil {
		return nil, err
	}
	for _, role := range []gate.Role{gate.RoleAgent, gate.RoleHuman, gate.RoleMatcher, gate.RoleAdmin} {
		if _, s.secrets[role], err = s.CreateToken(ctx, role); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	if s.server, err = process.Serve(ctx, s.scratch, "http://"+s.address+"/healthz", s.Env(), s.program, "serve", "--listen", s.address); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *deployment) close() {
	s.server.Stop()
	_ = s.Close()
}

var placeholder = regexp.MustCompile(`\b(QUESTION|ANSWER|SUGGESTION|GRANT|TOKEN|CALL|READING|PROJECT|BACKUP)\b`)

// expandPlaceholders replaces each placeholder with a value from the store.
func (s *deployment) expandPlaceholders(ctx context.Context, text string) (filled string, err error) {
	filled = placeholder.ReplaceAllStringFunc(text, func(name string) string {
		value, valueErr := s.resolvePlaceholder(ctx, name)
		err = errors.Join(err, valueErr)
		return value
	})
	return filled, err
}

func (s *deployment) resolvePlaceholder(ctx context.Context, name string) (string, error) {
	switch name {
	case "QUESTION":
		return s.CreateQuestion(ctx)
	case "ANSWER":
		return s.CreateAnswer(ctx)
	case "SUGGESTION":
		return s.CreateSuggestion(ctx)
	case "GRANT":
		return s.CreateGrant(ctx)
	case "TOKEN":
		id, _, err := s.CreateToken(ctx, gate.RoleAgent)
		return id, err
	case "CALL":
		call, err := json.Marshal(s.NewUncoveredCall())
		return string(call), err
	case "READING":
		reading, readErr := s.NewCoveredReading()
		encoded, err := json.Marshal(reading)
		return string(encoded), errors.Join(readErr, err)
	case "PROJECT":
		return s.Project(0), nil
	}
	return filepath.Join(s.scratch, "backup.jsonl"), nil
}

// measureMaxCheckLatency makes one call after another while the steps run.
func (s *deployment) measureMaxCheckLatency(ctx context.Context, steps []step) (longest time.Duration, err error) {
	done := make(chan error, 1)
	go func() {
		var err error
		for _, step := range steps {
			_, stepErr := step.measure(ctx, s)
			err = errors.Join(err, stepErr)
		}
		done <- err
	}()
	for {
		start := time.Now()
		if err := s.Check(ctx); err != nil {
			return 0, errors.Join(err, <-done)
		}
		longest = max(longest, time.Since(start))
		select {
		case err := <-done:
			return longest, err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func expectSubstring(output []byte, want string) error {
	if !bytes.Contains(output, []byte(want)) {
		return fmt.Errorf("got %.300q, want %s", output, want)
	}
	return nil
}
