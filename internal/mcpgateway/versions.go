package mcpgateway

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/atomicfile"
	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// A toolVersion is one server's definition of one tool. It contains no secret.
type toolVersion struct {
	Fingerprint string `json:"fingerprint"`
	Server      string `json:"server"`
	// ServerDigest also changes with the secrets that Server leaves out.
	ServerDigest string `json:"serverDigest"`
	// Fields are the definition's values, by their paths.
	Fields      map[string]string `json:"fields"`
	ReadOnly    *bool             `json:"readOnly,omitzero"`
	Destructive *bool             `json:"destructive,omitzero"`
	FirstCalled time.Time         `json:"firstCalled"`
	FirstRan    time.Time         `json:"firstRan,omitzero"`
}

func (v *toolVersion) definition() *toolcall.Definition {
	return &toolcall.Definition{Fingerprint: v.Fingerprint, ReadOnly: v.ReadOnly, Destructive: v.Destructive}
}

// A versionStore keeps the versions in which tools were called: a directory for each tool, and a file for each version.
// Several gateways may share it.
type versionStore struct {
	directory    string
	server       string
	serverDigest string
}

func openVersionStore(directory string, server Server) (*versionStore, error) {
	// Under a key, so that a fingerprint gives nobody a way to test guesses at the server's password.
	keyFile := filepath.Join(directory, "key")
	key, err := os.ReadFile(keyFile)
	if errors.Is(err, fs.ErrNotExist) {
		// This fails where another gateway was first, and then its key stands.
		if err = writeFileAtomically(keyFile, []byte(rand.Text()), atomicfile.Create); err == nil || errors.Is(err, fs.ErrExist) {
			key, err = os.ReadFile(keyFile)
		}
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(normalize.Quotef("%q %q %q", server.Command, server.URL, server.Header))
	return &versionStore{directory, server.formatRedacted(), hex.EncodeToString(mac.Sum(nil))}, err
}

func computeDigest(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (h *versionStore) computeFingerprint(definition jsontext.Value) string {
	return computeDigest([]byte(h.serverDigest), definition)
}

func (h *versionStore) newVersion(definition jsontext.Value) *toolVersion {
	hints := decodeLenient[struct {
		ReadOnly    *bool `json:"readOnlyHint"`
		Destructive *bool `json:"destructiveHint"`
	}](decodeLenient[object](definition)["annotations"])
	v := &toolVersion{
		Fingerprint: h.computeFingerprint(definition), Server: h.server, ServerDigest: h.serverDigest, Fields: map[string]string{},
		ReadOnly: hints.ReadOnly, Destructive: hints.Destructive, FirstCalled: time.Now(),
	}
	flattenDefinition(v.Fields, "", definition, 0)
	return v
}

// flattenDefinition files each value of a definition under its path. Lists, and what is nested deeply, stay whole.
func flattenDefinition(fields map[string]string, path string, value jsontext.Value, depth int) {
	const maxDepth = 8
	if members := decodeLenient[object](value); len(members) > 0 && depth < maxDepth {
		for name, member := range members {
			flattenDefinition(fields, strings.TrimPrefix(path+"."+name, "."), member, depth+1)
		}
		return
	}
	text := string(value)
	if value.Kind() == '"' {
		text = decodeLenient[string](value)
	}
	fields[cmp.Or(redact.Text(path), "definition")] = redact.Text(cmp.Or(text, "(none)"))
}

// Refusals ignore letter case, so the directories do.
func (h *versionStore) getToolDirectory(tool string) string {
	return filepath.Join(h.directory, computeDigest([]byte(strings.ToLower(tool))))
}

// listVersions returns all that are known of a tool, oldest first.
func (h *versionStore) listVersions(tool string) (known []*toolVersion, err error) {
	directory := h.getToolDirectory(tool)
	entries, err := os.ReadDir(directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		v, file := &toolVersion{}, filepath.Join(directory, entry.Name())
		data, err := os.ReadFile(file)
		if err = cmp.Or(err, strictjson.Decode(data, v)); err != nil {
			return nil, fmt.Errorf("the tool definition in %s cannot be read: %w", file, err)
		}
		known = append(known, v)
	}
	slices.SortFunc(known, func(a, b *toolVersion) int { return a.FirstCalled.Compare(b.FirstCalled) })
	return known, nil
}

func (h *versionStore) saveVersion(tool string, v *toolVersion) error {
	return writeFileAtomically(filepath.Join(h.getToolDirectory(tool), v.Fingerprint+".json"), encode(v), atomicfile.Replace)
}

// writeFileAtomically makes the file's directory too. publish is one of atomicfile's.
func writeFileAtomically(path string, data []byte, publish func(string, func(*os.File) error) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return publish(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}
