package table

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// The files are embedded as strings, which avoids a copy.
var (
	//go:embed programs/files.toml
	filesFile string
	//go:embed programs/git.toml
	gitFile string
	//go:embed programs/system.toml
	systemFile string
	//go:embed programs/go.toml
	goFile string
	//go:embed programs/node.toml
	nodeFile string
	//go:embed programs/python.toml
	pythonFile string
	//go:embed programs/build.toml
	buildFile string
	//go:embed programs/network.toml
	networkFile string
	//go:embed programs/cloud.toml
	cloudFile string
	//go:embed programs/remote.toml
	remoteFile string
)

// A row is an entry that is decoded on first use, since a process seldom needs more than two.
type row struct {
	key, file, body string

	once  sync.Once
	entry *Entry
	err   error
}

var getBuiltInRows = sync.OnceValue(func() []*row {
	var rows []*row
	for _, file := range []struct{ name, text string }{
		{"files", filesFile}, {"git", gitFile}, {"system", systemFile}, {"go", goFile}, {"node", nodeFile},
		{"python", pythonFile}, {"build", buildFile}, {"network", networkFile}, {"cloud", cloudFile}, {"remote",
			remoteFile},
	} {
		_, text, _ := strings.Cut(file.text, "\n[\"")
		for section := range strings.SplitSeq(text, "\n[\"") {
			key, body, _ := strings.Cut(section, "\"]")
			rows = append(rows, &row{key: key, file: file.name, body: body})
		}
	}
	return rows
})

// byProgram keeps the rows of each program that has any, so that only a first look scans them all.
var byProgram sync.Map

func findRows(program string) []*row {
	if rows, ok := byProgram.Load(program); ok {
		return rows.([]*row)
	}
	var rows []*row
	isLiteralName := false
	for _, r := range getBuiltInRows() {
		if _, ok := cutKey(r.key, []string{program}); ok {
			rows = append(rows, r)
			isLiteralName = isLiteralName || strings.Contains(r.key, program)
		}
	}
	// Names that only a wildcard matches are unbounded, so they are not cached.
	if isLiteralName {
		byProgram.Store(program, rows)
	}
	return rows
}

func (r *row) load() (*Entry, error) {
	r.once.Do(func() {
		var p Program
		if r.err = toml.NewDecoder(strings.NewReader(r.body)).DisallowUnknownFields().Decode(&p); r.err == nil {
			r.entry, r.err = compileEntry(r.key, r.file, p)
		}
	})
	return r.entry, r.err
}

// A Table is the built-in entries and a configuration's own. It is safe for concurrent use.
type Table struct{ extra []*Entry }

// New returns the built-in table, extended by extra.
func New(extra map[string]Program) (*Table, error) {
	t := &Table{}
	for _, key := range slices.Sorted(maps.Keys(extra)) {
		entry, err := compileEntry(strings.Join(strings.Fields(key), " "), "", extra[key])
		if err != nil {
			return nil, fmt.Errorf("program %q: %w", key, err)
		}
		if entry.Key == "" {
			return nil, fmt.Errorf("program %q has no name", key)
		}
		t.extra = append(t.extra, entry)
	}
	for _, entry := range t.extra {
		if entry.Like != "" && t.findWithoutInheritance(strings.Fields(entry.Like)) == nil {
			return nil, fmt.Errorf("program %q is like %q, which is not in the table", entry.Key, entry.Like)
		}
	}
	return t, nil
}

// All returns every built-in entry, as it is written.
func All() ([]*Entry, error) {
	var entries []*Entry
	for _, r := range getBuiltInRows() {
		entry, err := r.load()
		if err != nil {
			return nil, fmt.Errorf("%s: %q: %w", r.file, r.key, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// maxLikeDepth bounds a cycle of entries that are like each other.
const maxLikeDepth = 6

// Find returns the entry for a program and its subcommands, or nil.
func (t *Table) Find(words ...string) *Entry {
	entry := t.findWithoutInheritance(words)
	if entry == nil || entry.Like == "" {
		return entry
	}
	merged := *entry
	for i := 0; i < maxLikeDepth && entry.Like != ""; i++ {
		entry = t.findWithoutInheritance(strings.Fields(entry.Like))
		if entry == nil {
			break
		}
		merged.inheritFlags(entry)
	}
	return &merged
}

func (t *Table) findWithoutInheritance(words []string) *Entry {
	if len(words) == 0 {
		return nil
	}
	var entry *Entry
	for _, r := range findRows(words[0]) {
		if rest, ok := cutKey(r.key, words); ok && rest == "" {
			// A row that does not load leaves its program unknown. The tests load them all.
			entry, _ = r.load()
			break
		}
	}
	for _, extra := range t.extra {
		if rest, ok := cutKey(extra.Key, words); !ok || rest != "" {
			continue
		}
		if entry == nil || entry.As != "" {
			return extra
		}
		return extra.Overlay(entry)
	}
	return entry
}

// HasSubcommands reports whether some entry's key continues these words with more than a flag.
func (t *Table) HasSubcommands(words ...string) bool {
	continues := func(key string) bool {
		rest, ok := cutKey(key, words)
		return ok && rest != "" && rest[0] != '-'
	}
	return slices.ContainsFunc(findRows(words[0]), func(r *row) bool { return continues(r.key) }) ||
		slices.ContainsFunc(t.extra, func(e *Entry) bool { return continues(e.Key) })
}

// cutKey returns what is left of a key that starts with words.
func cutKey(key string, words []string) (rest string, ok bool) {
	for _, word := range words {
		var choices string
		choices, key, _ = strings.Cut(key, " ")
		if !OneOf(choices, word) {
			return "", false
		}
	}
	return key, true
}

// OneOf is [MatchesAny] for the notation of table files, in which choices are separated by "|".
func OneOf(choices, word string) bool {
	if word == "" || (!strings.Contains(choices, word) && !strings.Contains(choices, "*")) {
		return false
	}
	for choice := range strings.SplitSeq(choices, "|") {
		if matchesPattern(choice, word) {
			return true
		}
	}
	return false
}

// MatchesAny reports whether word matches one of patterns. A pattern may contain one "*", and then matches no flag.
func MatchesAny(word string, patterns ...string) bool {
	return word != "" && slices.ContainsFunc(patterns, func(pattern string) bool { return matchesPattern(pattern, word) })
}

func matchesPattern(pattern, word string) bool {
	if pattern == word {
		return true
	}
	prefix, suffix, hasWildcard := strings.Cut(pattern, "*")
	return hasWildcard && word[0] != '-' && strings.HasPrefix(word, prefix) && strings.HasSuffix(word[len(prefix):], suffix)
}
