package shell

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	functiontool "github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/need"
)

var (
	// proseNames end the name of an argument whose text is for a person to read. Any other text may be code.
	proseNames = []string{
		"m", "message", "msg", "body", "text", "title", "subject", "description", "summary", "comment", "note", "notes",
		"reason", "result", "details",
	}
	// annotationWords mark a command that attaches its prose to a record, not one that delivers it to a recipient.
	annotationWords = []string{"comment", "comments", "note", "notes", "annotate", "task", "todo", "issue", "ticket"}
	// selectorNames end the name of an argument whose value selects a record or a test, even without a digit.
	selectorNames = []string{"id", "slug", "label", "filter", "grep", "search", "test", "case"}
	// loaderNames mark an argument that selects the configuration or code that a program loads.
	loaderNames = []string{"config", "conf", "cfg", "settings", "require", "import", "load", "loader", "hook", "run"}
)

// classifyWord returns the type of an operand, whose name is its position, or of a flag's value.
func (b *usageBuilder) classifyWord(name, value string) need.ArgumentType {
	isOperand := isDigits(name)
	switch {
	case b.isTargetFlag(name), isBoundName(name), isProductionName(value):
		return need.Bound
	case !isOperand && len(name) <= len("-m") && name != "-m":
		// One letter does not say whether its value is a host, an account or code.
		return need.Bound
	case b.isProjectFile(value):
		return need.ProjectPath
	case b.fileExists(b.dir, value):
		return need.Bound
	case isOperand && strings.Contains(value, " ") && len(b.subcommands) > 0 &&
		containsAny(redact.SplitName(strings.Join(b.subcommands, " ")), slices.Concat(annotationWords, messagingVerbs)) &&
		need.ClassifyValue(name, value) == need.Prose && isPlainProse(value):
		return need.Prose
	}
	return classifyNamedValue(name, value)
}

// isBoundName reports whether no value of an argument with this name may be freed.
func isBoundName(name string) bool {
	return need.ClassifyValue(name, "1") == need.Bound || containsAny(redact.SplitName(name), loaderNames)
}

// classifyNamedValue narrows [need.ClassifyValue] for a program that has no schema, where text may be code and a
// plain word may be a subcommand.
func classifyNamedValue(name, value string) need.ArgumentType {
	lastWord := ""
	if words := redact.SplitName(name); len(words) > 0 {
		lastWord = words[len(words)-1]
	}
	argumentType := need.ClassifyValue(name, value)
	switch {
	case isBoundName(name), isProductionName(value):
		return need.Bound
	case slices.Contains(proseNames, lastWord) && isPlainProse(value) && (name != "-m" || argumentType == need.Prose):
		return need.Prose
	case argumentType == need.Prose, name == "-m":
		return need.Bound
	case !strings.ContainsAny(value, "0123456789") && !slices.Contains(selectorNames, lastWord):
		return need.Bound
	}
	return argumentType
}

// isPlainProse reports whether text is several words without a link, a mention, a secret, a substitution or a path
// that may leave the project.
func isPlainProse(text string) bool {
	links, isProse := functiontool.ParseProse(text)
	words := strings.Fields(text)
	if !isProse || len(links) > 0 || len(words) < 2 || strings.Contains(text, "$(") || redact.Text(text) != text {
		return false
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimLeft(word, "(\"'`")
		return (len(word) > 1 && strings.ContainsAny(word[:1], "/~@")) || strings.Contains(word, "../")
	})
}

// A jsonField is a member of a JSON object, or of an object nested in it.
type jsonField struct {
	// name is the keys that lead to it, joined by dots, and source its value as JSON.
	name, source string
	// scalar is the text of a string or a number, and otherwise empty.
	scalar string
}

// maxJSONDepth bounds the nested objects that are flattened. A deeper one is a single field.
const maxJSONDepth = 4

// flattenJSON returns the fields of a JSON object, sorted by key. It returns false for other text, and for an object
// that is empty or has a duplicated key or one that would make a name ambiguous.
func flattenJSON(text string) (fields []jsonField, isObject bool) {
	return flattenObject(text, maxJSONDepth)
}

func flattenObject(text string, depth int) (fields []jsonField, isObject bool) {
	var members map[string]jsontext.Value
	if depth == 0 || !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &members) != nil ||
		len(members) > need.MaxArguments {
		return nil, false
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if key == "" || strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return nil, false
		}
		value := members[key]
		if nested, ok := flattenObject(string(value), depth-1); ok {
			for _, field := range nested {
				field.name = key + "." + field.name
				fields = append(fields, field)
			}
			continue
		}
		field := jsonField{name: key, source: string(value)}
		if value.Kind() == '0' {
			field.scalar = field.source
		} else if value.Kind() == '"' && json.Unmarshal(value, &field.scalar) != nil {
			return nil, false
		}
		fields = append(fields, field)
	}
	return fields, len(fields) > 0
}
