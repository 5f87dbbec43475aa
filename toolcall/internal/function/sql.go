package function

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/script"
)

// findReadOnlyQuery returns the top-level argument that is SQL which only reads, if the tool does no more than run it.
func (t *tool) findReadOnlyQuery(input *value, args *arguments) *value {
	if len(args.queries) != 1 || len(args.commands) > 0 || len(t.operations) > 0 || t.suggestsOnce(args) {
		return nil
	}
	isOtherVerb := func(word string) bool {
		return (actingVerbs.has(word) || leadingVerbs.has(word)) && !queryingVerbs.has(word)
	}
	if slices.ContainsFunc(t.words, isOtherVerb) || t.rule.ReadOnly != nil && !*t.rule.ReadOnly {
		return nil
	}
	query := args.queries[0]
	if !slices.Contains(input.items, query) || query.free || !script.IsReadOnlySQL(query.text) {
		return nil
	}
	// A statement that writes in another query language may start with WITH, but not with SELECT.
	namesSQL := func(word string) bool { return strings.Contains(word, "sql") || strings.HasPrefix(word, "postgres") }
	isSQL := slices.ContainsFunc(slices.Concat(t.words, t.server, []string{query.key}), namesSQL)
	if !isSQL && !hasPrefixFold(strings.TrimSpace(query.text), "select") {
		return nil
	}
	return query
}

// addQueryArguments binds every argument but query, so that one width spans the read-only queries of one database.
func (l *pathBuilder) addQueryArguments(input, query *value) {
	l.addArguments(tagQuerying, input, func(v *value) bool { return v != query && !v.prose }, false)
	l.addText(tagThen)
	l.suggested = "queries"
	l.addWidth(l.suggested)
	l.addArguments(tagAnd, input, func(v *value) bool { return v == query }, false)
}
