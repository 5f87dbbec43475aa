package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall"
	"github.com/pelletier/go-toml/v2"
)

// Config is what config.toml holds. Its zero value is the defaults.
type Config struct {
	// Owner names the person whose calls these are. The default is whoever first used the store.
	Owner string `toml:"owner"`
	// RememberFor is how long an answer lasts unless the person says. The default is 30 days.
	RememberFor api.Duration `toml:"remember_for"`
	// QuestionsExpireAfter is how long a question waits. The default is one day.
	QuestionsExpireAfter api.Duration `toml:"questions_expire_after"`
	// MaxOpenQuestions is how many questions an agent may have waiting on a server. The default is 100.
	MaxOpenQuestions int `toml:"max_open_questions"`
	// AskUnknown makes the hooks ask about every unknown call, even one that the agent's own rules would allow.
	AskUnknown bool `toml:"ask_unknown"`
	// Deny and Ask are ceiling rules, on top of the built-in ones.
	Deny []string `toml:"deny"`
	Ask  []string `toml:"ask"`
	// Matchers are the outside matchers, by name. MatcherTimeout is how long a new question
	// waits for them. The default is 2 seconds, and the most is 5, which a hook can afford.
	Matchers       map[string]match.Outside `toml:"matchers" json:"-"`
	MatcherTimeout api.Duration             `toml:"matcher_timeout"`
	// PublicURL is where people reach the server, for the links in notifications.
	PublicURL string `toml:"public_url"`
	// Notify lists where the server announces questions. It holds secrets.
	Notify []NotifyTarget `toml:"notify" json:"-"`

	toolcall.Config
}

// ConfigFile is the config's name in the state directory.
const ConfigFile = "config.toml"

const (
	maxConfigBytes = 1 << 20
	// maxConfigKeys matters because the decoder compares each key with all before it.
	maxConfigKeys = 5000
)

// LoadConfig reads the config in a state directory. With no file, it returns the defaults.
func LoadConfig(home string) (Config, error) {
	config, _, err := loadStableConfig(home, loadRestrictions(home))
	return config, err
}

// parseConfig refuses unknown keys: a mistyped deny list must not pass for an empty one.
func parseConfig(path string, text []byte) (Config, error) {
	var config Config
	if len(text) == 0 {
		return config, nil
	}
	if bytes.Count(text, []byte("="))+bytes.Count(text, []byte("[")) > maxConfigKeys {
		return Config{}, fmt.Errorf("%s has more than the limit of %d keys, lists and tables, counting each = and [", path, maxConfigKeys)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&config)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return Config{}, fmt.Errorf("%s, line %d: unknown key %.120q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		// The decoder names the Go type that it expected.
		if strings.HasSuffix(err.Error(), "[]string") {
			err = errors.New(`expected a list in brackets, such as ["one"]`)
		}
		return Config{}, fmt.Errorf("%s, line %d: %w", path, line, err)
	} else if err = cmp.Or(err, validateDistinctKeys(text)); err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// validateDistinctKeys catches "deny" beside "Deny", where the decoder would silently keep one.
func validateDistinctKeys(text []byte) error {
	var top map[string]any
	if err := toml.Unmarshal(text, &top); err != nil {
		return err
	}
	seen := map[string]bool{}
	for key := range top {
		key = strings.ToLower(key)
		if seen[key] {
			return fmt.Errorf("the key %q is there twice, in different letter case; keep one", key)
		}
		seen[key] = true
	}
	return nil
}

// A NotifyTarget is one [[notify]] table of the config. Only the server checks it,
// so that a mistake in one, or a variable that a hook's environment lacks, stops no call.
type NotifyTarget struct {
	// Kind is webhook, slack or ntfy.
	Kind string `toml:"kind"`
	// URLEnv and SecretEnv name environment variables that hold the URL and the secret.
	URL       string `toml:"url"`
	URLEnv    string `toml:"url_env"`
	Secret    string `toml:"secret"`
	SecretEnv string `toml:"secret_env"`
	// AllowPlainHTTP sends notices unencrypted to a host that is not loopback.
	AllowPlainHTTP bool `toml:"allow_plain_http"`
	// Namespace and Owners say whose questions it hears of. The default is every owner of [DefaultNamespace].
	Namespace string   `toml:"namespace"`
	Owners    []string `toml:"owners"`
}
