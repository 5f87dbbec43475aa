package need

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
)

// Tags that start a segment of a tool's need, and that a refusal reads.
const (
	// VersionTag contains the tool's definition, and DateTag a payment's date.
	VersionTag = "version:"
	DateTag    = "date:"
	// PathTag names the one argument that is a path, and StepTag contains each step of it.
	PathTag = "path:"
	StepTag = "in:"
	// MoreTag continues a segment that ends with Continues.
	MoreTag   = "more:"
	Continues = "…"
)

// displayKeys are the arguments that say how much of a result to show, and not which thing is meant.
var displayKeys = []string{
	"limit", "offset", "perpage", "pagesize", "maxresults", "count", "cursor", "pagetoken", "sort", "orderby",
	"expand", "format",
}

// maxCommonDigits is the length of a number that two arguments may well share by chance.
const maxCommonDigits = 3

// A valueWord is one word of a value, and the name of the argument that contains it.
type valueWord struct{ key, text string }

// repeatsValues reports whether c calls the refused tool with all the refused values, beside any others.
func repeatsValues(refused, c kernel.Capability) bool {
	if refused.Resource.Namespace != Tool || c.Resource.Namespace != Tool || refused.Scope != kernel.Exact {
		return false
	}
	refusal, requested := refused.Resource.Path, c.Resource.Path
	tool := getToolSegments(refusal)
	if !slices.EqualFunc(tool, getToolSegments(requested), func(a, b string) bool { return FoldText(a) == FoldText(b) }) {
		return false
	}
	refusedValues, _ := joinValues(refusal[len(tool):])
	requestedValues, isTruncated := joinValues(requested[len(tool):])
	// Two masked values read alike, whatever they are.
	expected, actual := parseValueWords(strings.ReplaceAll(refusedValues, redact.Placeholder, "")), parseValueWords(requestedValues)
	isMissing := func(refusal valueWord) bool {
		return !slices.ContainsFunc(actual, func(word valueWord) bool {
			return word.text == refusal.text && matchesUnderKey(refusal, word.key, expected, actual)
		})
	}
	return len(expected) > 0 && (isTruncated || !slices.ContainsFunc(expected, isMissing))
}

// matchesUnderKey reports whether a refused word may mean the same under key.
func matchesUnderKey(refusal valueWord, key string, refused, requested []valueWord) bool {
	uses := func(words []valueWord, key string) bool {
		return slices.ContainsFunc(words, func(word valueWord) bool { return word.key == key })
	}
	switch {
	case strings.Contains(key, refusal.key) || strings.Contains(refusal.key, key) || strings.Contains(refusal.text, "@"):
		return true
	case strings.EqualFold(refusal.text, "true") || strings.EqualFold(refusal.text, "false") || strings.EqualFold(refusal.text, "null"):
		return false
	case isCommonNumber(refusal.text) && uses(requested, refusal.key):
		return false
	}
	// The way back, with origin and destination swapped, is another journey.
	return !uses(refused, key) || !uses(requested, refusal.key)
}

func isCommonNumber(text string) bool {
	return text != "" && len(text) <= maxCommonDigits && strings.Trim(text, "0123456789") == ""
}

// isDisplayArgument reports whether the argument whose value starts text only shapes the result.
// A page, an order or fields may also be the very thing that is meant.
func isDisplayArgument(key, text string) bool {
	switch value, _ := cutValue(text); key {
	case "page":
		return isCommonNumber(value)
	case "order":
		return slices.Contains([]string{"asc", "desc", "ascending", "descending"}, strings.ToLower(value))
	case "fields":
		return !strings.HasPrefix(text, "{")
	}
	return slices.Contains(displayKeys, key)
}

// getToolSegments returns the segments that name a tool and its definition. The gateway carries a refusal from one definition to the next.
func getToolSegments(path []string) []string {
	if len(path) > 1 && strings.HasPrefix(path[1], VersionTag) {
		return path[:2]
	}
	return path[:min(1, len(path))]
}

// joinValues puts the arguments in a tool's segments together, and reports whether some did not fit.
func joinValues(segments []string) (text string, isTruncated bool) {
	for i, segment := range segments {
		part := Text(segment)
		tag := part[:strings.IndexByte(part, ':')+1]
		switch part = part[len(tag):]; tag {
		case DateTag:
		case MoreTag:
			text = strings.TrimSuffix(text, Continues) + part
			isLast := i+1 == len(segments) || !strings.HasPrefix(segments[i+1], MoreTag)
			isTruncated = isTruncated || isLast && strings.HasSuffix(part, Continues)
		case StepTag:
			text += "/" + part
		case PathTag:
			text += "\n"
		default:
			text += "\n" + part
		}
	}
	return text, isTruncated
}

var separatorRemover = strings.NewReplacer("_", "", "-", "")

// parseValueWords returns the words of the values in text such as to=[ann, "bob b"], limit=5.
func parseValueWords(text string) (words []valueWord) {
	key, depth, displayDepth := "", 0, -1
	for text != "" {
		value, rest := cutValue(text)
		switch {
		case strings.HasPrefix(rest, "=") && value != "":
			key = strings.ToLower(separatorRemover.Replace(value))
			if displayDepth < 0 && isDisplayArgument(key, rest[1:]) {
				displayDepth = depth
			}
		case text[0] == '[' || text[0] == '{':
			depth++
		case text[0] == '\n':
			key = ""
			displayDepth = -1
		case text[0] == ']' || text[0] == '}' || text[0] == ',':
			if depth == displayDepth {
				displayDepth = -1
			}
			if text[0] == ']' || text[0] == '}' {
				depth--
			}
		case displayDepth < 0:
			words = appendWords(words, key, value)
		}
		text = rest
	}
	return words
}

// cutValue takes a quoted string or a bare word from the start of text, or else skips one mark.
func cutValue(text string) (value, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		value, _ = strconv.Unquote(quoted)
		return value, text[len(quoted):]
	}
	end := strings.IndexAny(text+"\n", "\"=[]{}, \n")
	return text[:end], text[min(max(end, 1), len(text)):]
}

// appendWords spells a web address one way, and makes its query a word of its own.
func appendWords(words []valueWord, key, value string) []valueWord {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;<>"'`, r) }) {
		if strings.Contains(word, "://") {
			word, _, _ = strings.Cut(word, "#")
			address, query, hasQuery := strings.Cut(word, "?")
			word = normalizeURLPath(address)
			if hasQuery {
				words = append(words, valueWord{key, FoldText(query)})
			}
		}
		words = append(words, valueWord{key, FoldText(word)})
	}
	return words
}
