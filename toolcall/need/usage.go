package need

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
)

// A Usage is a command or tool call as named arguments, from which the gate can learn a [Pattern].
type Usage struct {
	// Family is the tool, or the program and subcommand, with every qualifier, as segments.
	Family []string `json:"family"`
	// Arguments has every argument that is not in Family.
	Arguments []Argument `json:"arguments,omitempty"`
}

// MaxArguments bounds [Usage.Arguments].
const MaxArguments = 40

// An Argument is one operand, flag or field.
type Argument struct {
	// Name is unique in its usage: "--to", "1" for the first operand, or "input.team".
	Name string `json:"name"`
	// Value is a masked segment. It is empty for a switch, and for prose that is no part of the need.
	Value string       `json:"value,omitempty"`
	Type  ArgumentType `json:"type,omitempty"`
}

// An ArgumentType is the set of values that repetition may free an argument to.
type ArgumentType string

// The types. Every number is also an identifier, and every identifier is also prose.
const (
	// Bound is never freed.
	Bound       ArgumentType = ""
	Number      ArgumentType = "number"
	Identifier  ArgumentType = "identifier"
	Prose       ArgumentType = "text"
	ProjectPath ArgumentType = "project file"
)

// includes reports whether every value of type other is a value of type t.
func (t ArgumentType) includes(other ArgumentType) bool {
	switch t {
	case Number, ProjectPath:
		return other == t
	case Identifier:
		return other == Identifier || other == Number
	case Prose:
		return other == Prose || other == Identifier || other == Number
	}
	return false
}

const maxArgumentNameBytes = 100

// Validate returns an error if u is past a limit or has an invalid segment, name or type.
func (u *Usage) Validate() error {
	if len(u.Family) == 0 || len(u.Family) > kernel.MaxEntries || len(u.Arguments) > MaxArguments {
		return fmt.Errorf("usage has %d family segments and %d arguments, expected 1 to %d and at most %d",
			len(u.Family), len(u.Arguments), kernel.MaxEntries, MaxArguments)
	}
	for i, segment := range u.Family {
		if !kernel.ValidSegment(segment) || segment == patternStart {
			return fmt.Errorf("usage.family[%d] is not a valid segment", i)
		}
	}
	for i, a := range u.Arguments {
		isDuplicate := slices.ContainsFunc(u.Arguments[:i], func(other Argument) bool { return other.Name == a.Name })
		switch {
		case a.Name == "" || len(a.Name) > maxArgumentNameBytes || isDuplicate || !IsComplete(Segment(a.Name)) || redact.Text(a.Name) != a.Name:
			return fmt.Errorf("usage.arguments[%d].name is blank, too long, duplicated or holds a secret", i)
		case a.Value != "" && !kernel.ValidSegment(a.Value):
			return fmt.Errorf("usage.arguments[%d].value is not a valid segment", i)
		case a.Type != Bound && !a.Type.includes(a.Type):
			return fmt.Errorf("usage.arguments[%d].type %.40q is unknown", i, a.Type)
		}
	}
	return nil
}

// ClassifyValue returns the type of an argument, or [Bound] if its name or its value suggests
// that another value could reach someone else, cost more or do something else.
func ClassifyValue(name, value string) ArgumentType {
	nameWords := redact.SplitName(name)
	if value == "" || redact.IsSecretName(name) || redact.Text(value) != value || hasWord(boundNameWords, nameWords) {
		return Bound
	}
	if strings.ContainsAny(value, " \n") {
		return classifyText(value)
	}
	if strings.Trim(value, "0123456789") == "" {
		// Zero often turns a limit off.
		if strings.Trim(value, "0") == "" {
			return Bound
		}
		return Number
	}
	isIdentifierByte := func(r rune) bool {
		return r == '-' || r == '_' || r == '#' || ('0' <= r && r <= '9') || ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z')
	}
	isOther := func(r rune) bool { return !isIdentifierByte(r) }
	if len(value) > maxIdentifierBytes || value[0] == '-' || strings.ContainsFunc(value, isOther) || hasWord(boundValueWords, redact.SplitName(value)) {
		return Bound
	}
	// An operand that is one plain word may be a subcommand.
	if _, err := strconv.Atoi(name); err == nil && !strings.ContainsAny(value, "0123456789-_") {
		return Bound
	}
	return Identifier
}

const maxIdentifierBytes = 100

// classifyText returns [Prose] for words that hold no address, path outside the project, or code.
func classifyText(text string) ArgumentType {
	words := strings.Fields(text)
	if len(words) < 2 || strings.ContainsAny(text, "$`|&<>{}\\=") || strings.Contains(text, "://") {
		return Bound
	}
	for _, word := range words {
		word = strings.TrimLeft(word, `("'`)
		isPath := strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~") || strings.Contains(word, "../")
		isFlag := len(word) > 1 && word[0] == '-'
		if isPath || isFlag || strings.ContainsAny(word, "@(") {
			return Bound
		}
	}
	if hasWord(boundValueWords, redact.SplitName(words[0])) {
		return Bound
	}
	return Prose
}

func hasWord(vocabulary, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(vocabulary, word) || slices.Contains(vocabulary, strings.TrimSuffix(word, "s"))
	})
}

var (
	// boundNameWords name a recipient, host, account, environment, amount, code, operation or safeguard.
	boundNameWords = []string{
		"to", "from", "cc", "bcc", "recipient", "destination", "dest", "target", "channel", "room", "chat", "address", "email", "phone",
		"user", "username", "assignee", "owner", "member", "participant", "attendee", "reviewer", "customer", "role", "group", "permission",
		"host", "hostname", "server", "domain", "url", "uri", "endpoint", "port", "remote", "registry", "region", "zone", "bucket",
		"account", "tenant", "org", "organization", "project", "workspace", "subscription", "profile", "repo", "repository",
		"env", "environment", "stage", "cluster", "context", "namespace", "database", "db", "schema", "table", "pid",
		"amount", "price", "cost", "total", "quantity", "qty", "currency", "iban", "budget", "fee", "replica",
		"code", "script", "command", "cmd", "exec", "eval", "expression", "expr", "sql", "shell", "program", "module", "package", "plugin", "image",
		"action", "operation", "op", "method", "verb", "function", "tool", "mode",
		"force", "dry", "confirm", "visibility", "public", "access", "scope", "e", "c",
	}
	// boundValueWords name production, or an operation that destroys, publishes or escalates.
	boundValueWords = []string{
		"prod", "production", "live", "staging", "all", "everyone", "admin", "root", "sudo", "public", "true", "false",
		"delete", "del", "remove", "rm", "destroy", "drop", "purge", "prune", "wipe", "erase", "reset", "nuke", "truncate", "clear", "force",
		"kill", "terminate", "shutdown", "revoke", "grant", "deploy", "publish", "push", "pay", "transfer", "refund", "exec", "eval",
		"select", "insert", "update", "alter", "curl", "wget", "sh", "bash", "chmod",
	}
)

// IsLearnable reports whether n may have a Usage: it is a plain run or call that can be remembered.
func (n Need) IsLearnable() bool {
	return (n.Action() == Run || n.Action() == Call) && n.Suggested != Once
}
