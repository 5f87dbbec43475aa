package config

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/ceiling"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall"
)

// Rules is a config made ready to use.
type Rules struct {
	Config
	Mapper  *toolcall.Mapper
	Ceiling *ceiling.Ceiling
	// CeilingJSON is what an answer stores of the ceiling.
	CeilingJSON string
	source      []byte
	// Matchers run outside the transaction.
	Matchers []match.Matcher
}

// A Source reads the file again for every operation, so that a running gate obeys an edit at once.
type Source struct {
	Home, UserHome string
	Fixed          *Config
	Matchers       []match.Matcher
	// ReadOnly prevents writing restrictionsFile.
	ReadOnly bool
	compiled atomic.Pointer[Rules]
}

// Load returns the current rules. It compiles them again only if the file has changed.
func (s *Source) Load() (*Rules, error) {
	known := s.compiled.Load()
	if s.Fixed != nil {
		if known != nil {
			return known, nil
		}
		return s.compile("the config", *s.Fixed, nil)
	}
	path := filepath.Join(s.Home, ConfigFile)
	var previous []string
	if known != nil {
		if text, _, err := readConfig(path); err == nil && bytes.Equal(known.source, text) {
			return known, nil
		}
		previous = listRestrictions(known.Config)
	}
	saved := loadRestrictions(s.Home)
	config, text, err := loadStableConfig(s.Home, slices.Concat(previous, saved))
	if err != nil {
		return nil, err
	}
	compiled, err := s.compile(path, config, text)
	if restrictions := listRestrictions(config); err == nil && !s.ReadOnly && !slices.Equal(restrictions, saved) {
		saveRestrictions(s.Home, restrictions)
	}
	return compiled, err
}

// LoadCached returns the rules that were last loaded, without reading the file again.
func (s *Source) LoadCached() (*Rules, error) {
	if known := s.compiled.Load(); known != nil {
		return known, nil
	}
	return s.Load()
}

func (s *Source) compile(name string, config Config, source []byte) (*Rules, error) {
	config.RememberFor = cmp.Or(config.RememberFor, 30*api.Day)
	config.QuestionsExpireAfter = cmp.Or(config.QuestionsExpireAfter, api.Day)
	config.MaxOpenQuestions = cmp.Or(config.MaxOpenQuestions, 100)
	if config.MaxOpenQuestions < 0 {
		return nil, errors.New(name + ": max_open_questions is negative")
	}
	builtIn := ceiling.Defaults()
	inForce := ceiling.Rules{Deny: slices.Concat(builtIn.Deny, config.Deny), Ask: slices.Concat(builtIn.Ask, config.Ask)}
	compiled, ceilingErr := ceiling.Compile(inForce)
	encoded, encodeErr := json.Marshal(inForce)
	mapper, mapperErr := toolcall.New(toolcall.Options{Home: s.UserHome, StateDir: s.Home, Config: config.Config})
	matchers, matchersErr := buildMatchers(config.Matchers, s.Matchers, s.Home)
	config.MatcherTimeout = cmp.Or(config.MatcherTimeout, api.Duration(2*time.Second))
	if config.MatcherTimeout < api.Duration(time.Millisecond) || config.MatcherTimeout > api.Duration(5*time.Second) {
		matchersErr = errors.New(`write matcher_timeout with a unit, in quotes, from "1ms" to "5s"`)
	}
	err := cmp.Or(ceilingErr, ceiling.Validate(inForce), encodeErr, mapperErr, matchersErr, api.ValidateText("owner", config.Owner),
		validateLifetime("remember_for", config.RememberFor), validateLifetime("questions_expire_after", config.QuestionsExpireAfter))
	if err != nil {
		// Not wrapped: a bad config is the operator's fault, and must not read as the caller's ErrInvalid.
		return nil, errors.New(name + ": " + err.Error())
	}
	r := &Rules{config, mapper, compiled, string(encoded), source, matchers}
	s.compiled.Store(r)
	return r, nil
}

// validateLifetime catches a bare number, which the decoder reads as nanoseconds.
func validateLifetime(key string, d api.Duration) error {
	if d < api.Duration(time.Second) || d > api.MaxDuration {
		return fmt.Errorf("write %s with a unit, in quotes, from \"1s\" to %q", key, api.MaxDuration)
	}
	return nil
}
