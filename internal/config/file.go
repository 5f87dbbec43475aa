package config

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/atomicfile"
)

// An editor that saves in place leaves the config empty, truncated or missing for a moment. A config
// that removes a restriction therefore takes effect only after it has stopped changing.
const (
	configDebounce     = 500 * time.Millisecond
	configPollInterval = 10 * time.Millisecond
	configTimeout      = 2 * time.Second
	// restrictionsFile holds [listRestrictions] of the last accepted config, for processes that have just started.
	restrictionsFile = "config.restrictions"
)

var errEmptyConfig = errors.New("the file is empty, which may be an unfinished save; " +
	"to use the defaults, delete it or add a comment line")

// readConfig returns nil text and a zero time if the file does not exist.
func readConfig(path string) (text []byte, modifiedAt time.Time, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, time.Time{}, nil
	} else if err != nil {
		return nil, time.Time{}, err
	}
	defer file.Close()
	text, err = io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if err != nil {
		return nil, time.Time{}, err
	}
	if len(text) > maxConfigBytes {
		return nil, time.Time{}, fmt.Errorf("%s is larger than the limit of 1 MiB", path)
	}
	// Stat follows the read, so modifiedAt is never older than text.
	info, err := file.Stat()
	if err != nil {
		return nil, time.Time{}, err
	}
	if len(text) == 0 {
		return nil, info.ModTime(), fmt.Errorf("%s: %w", path, errEmptyConfig)
	}
	return text, info.ModTime(), nil
}

// loadStableConfig returns at once a config that has all previousRestrictions. If the file lacks one,
// or is empty, it polls until the file has been unchanged for configDebounce.
func loadStableConfig(home string, previousRestrictions []string) (Config, []byte, error) {
	path, startedAt := filepath.Join(home, ConfigFile), time.Now()
	var lastText []byte
	var lastModifiedAt time.Time
	for changedAt := startedAt; ; time.Sleep(configPollInterval) {
		readAt := time.Now()
		text, modifiedAt, err := readConfig(path)
		if !bytes.Equal(text, lastText) || !modifiedAt.Equal(lastModifiedAt) {
			lastText = text
			lastModifiedAt = modifiedAt
			changedAt = time.Now()
		}
		isStable := readAt.Sub(changedAt) >= configDebounce ||
			(!modifiedAt.IsZero() && readAt.Sub(modifiedAt) >= configDebounce)
		if err == nil {
			config, err := parseConfig(path, text)
			if err != nil || isStable || hasRestrictions(config, previousRestrictions) {
				return config, text, err
			}
		} else if isStable || !errors.Is(err, errEmptyConfig) {
			return Config{}, nil, err
		}
		if readAt.Sub(startedAt) > configTimeout {
			return Config{}, nil, fmt.Errorf("%s is still being written after %s", path, configTimeout)
		}
	}
}

// listRestrictions returns a sorted digest of each setting whose removal could allow a call.
func listRestrictions(config Config) (digests []string) {
	add := func(key string, values ...string) {
		for _, value := range values {
			digests = append(digests, fmt.Sprintf("%x", sha256.Sum256([]byte(key+"="+value))))
		}
	}
	add("deny", config.Deny...)
	add("ask", config.Ask...)
	add("secrets", config.Secrets...)
	if config.AskUnknown {
		add("ask_unknown", "true")
	}
	for name := range config.Programs {
		add("programs", name)
	}
	for name := range config.Tools {
		add("tools", name)
	}
	slices.Sort(digests)
	return digests
}

func hasRestrictions(config Config, required []string) bool {
	present := listRestrictions(config)
	return !slices.ContainsFunc(required, func(digest string) bool {
		_, found := slices.BinarySearch(present, digest)
		return !found
	})
}

func loadRestrictions(home string) []string {
	// The file does not exist until a config has had a restriction.
	text, _ := os.ReadFile(filepath.Join(home, restrictionsFile))
	return strings.Fields(string(text))
}

// saveRestrictions ignores errors, because a config in a read-only directory must still load.
func saveRestrictions(home string, digests []string) {
	_ = atomicfile.Replace(filepath.Join(home, restrictionsFile), func(file *os.File) error {
		_, err := file.WriteString(strings.Join(digests, "\n"))
		return err
	})
}
