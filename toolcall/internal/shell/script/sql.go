package script

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize"
)

var (
	queryKeywords = []string{"select", "explain", "with", "show", "describe"}
	// writeKeywords make a statement that starts as a query do more than read.
	writeKeywords = []string{
		"insert", "update", "delete", "drop", "alter", "create", "truncate", "merge", "into", "attach", "copy", "grant",
		"revoke", "call", "do", "set", "lock", "vacuum", "execute", "system", "source", "refresh", "pragma",
	}
	// pureFunctions also contains the keywords that may precede a parenthesis.
	pureFunctions = []string{
		"count", "sum", "avg", "min", "max", "total", "abs", "round", "floor", "ceil", "length", "lower", "upper", "trim",
		"substr", "substring", "replace", "concat", "left", "right", "instr", "split_part", "hex", "coalesce", "ifnull",
		"nullif", "greatest", "least", "cast", "date", "time", "datetime", "strftime", "julianday", "now", "to_char",
		"date_trunc", "extract", "typeof", "group_concat", "string_agg", "array_agg", "array_length", "unnest",
		"json_extract", "json_each", "json_agg", "jsonb_agg", "json_array_length", "jsonb_array_length", "jsonb_pretty",
		"pg_size_pretty", "pg_total_relation_size", "version", "current_database", "pragma_table_info", "row_number",
		"rank", "dense_rank", "lag", "lead", "over", "filter", "select", "from", "where", "having", "in", "on", "as",
		"and", "or", "not", "exists", "join", "using", "by", "when", "then", "else", "all", "any", "union", "distinct",
		"explain",
	}
	// inspectionPragmas only read, with or without an argument.
	inspectionPragmas = []string{
		"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list",
		"foreign_key_check", "integrity_check", "quick_check", "database_list", "collation_list", "compile_options",
	}
	// settingPragmas read a setting without an argument, and change it with one.
	settingPragmas = []string{
		"user_version", "schema_version", "application_id", "journal_mode", "foreign_keys", "page_count", "page_size",
		"freelist_count", "encoding", "synchronous", "auto_vacuum", "busy_timeout", "cache_size",
	}
)

// IsReadOnlySQL reports whether statements, or a database shell's commands, only read.
func IsReadOnlySQL(text string) bool {
	text = normalize.ToLower(strings.TrimSpace(text))
	if strings.HasPrefix(text, ".") || strings.HasPrefix(text, `\`) {
		return isReadOnlyShellCommand(text)
	}
	// Dialects disagree on whether a backslash escapes a quote, and psql takes it for a command.
	if strings.Contains(text, `\`) {
		return false
	}
	// The sqlite3 shell's virtual tables read any file, without parentheses and under a quoted name too.
	if containsIdentifier(text, "fsdir", "zipfile") {
		return false
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), ".") {
			return false
		}
	}
	if stripped, ok := stripLiterals(text); ok {
		text = stripped
	}
	if strings.Contains(text, "`") || containsComment(text) || len(splitIdentifiers(text)) == 0 {
		return false
	}
	for statement := range strings.SplitSeq(text, ";") {
		if !isReadOnlyStatement(statement) {
			return false
		}
	}
	return true
}

func isReadOnlyShellCommand(text string) bool {
	name, _, _ := strings.Cut(text, " ")
	return !strings.ContainsAny(text[1:], "\n\\;|`") && !containsComment(text) && slices.Contains([]string{
		".schema", ".tables", ".indexes", ".indices", ".databases", ".headers", ".mode", ".timer",
		`\d`, `\d+`, `\dt`, `\dt+`, `\di`, `\dn`, `\dv`, `\df`, `\du`, `\l`,
	}, name)
}

func containsComment(text string) bool {
	return strings.Contains(text, "/*") || strings.Contains(text, "--")
}

func isReadOnlyStatement(statement string) bool {
	if pragma, ok := strings.CutPrefix(strings.TrimSpace(statement), "pragma "); ok {
		return isReadOnlyPragma(pragma)
	}
	words := splitIdentifiers(statement)
	return len(words) == 0 || (slices.Contains(queryKeywords, words[0]) &&
		!containsIdentifier(statement, writeKeywords...) && callsOnlyPureFunctions(statement) && !queriesFile(statement))
}

func isReadOnlyPragma(pragma string) bool {
	name, argument, hasArgument := strings.Cut(pragma, "(")
	name = strings.TrimPrefix(strings.TrimSpace(name), "main.")
	if !hasArgument {
		return slices.Contains(inspectionPragmas, name) || slices.Contains(settingPragmas, name)
	}
	argument, isClosed := strings.CutSuffix(argument, ")")
	return isClosed && slices.Contains(inspectionPragmas, name) && !strings.ContainsAny(argument, "() \n")
}

// callsOnlyPureFunctions matters because a query can call a function that writes files or ends sessions.
func callsOnlyPureFunctions(text string) bool {
	pieces := strings.Split(text, "(")
	for _, before := range pieces[:len(pieces)-1] {
		before = strings.TrimSpace(before)
		name := before[strings.LastIndexAny(before, " \t\n,=<>+-*/|)")+1:]
		if name != "" && !slices.Contains(pureFunctions, name) {
			return false
		}
	}
	return true
}

// queriesFile reports whether a string stands in place of a table, which DuckDB takes for a file or a URL.
func queriesFile(statement string) bool {
	words := strings.Fields(strings.ReplaceAll(statement, "'", " '"))
	for i := 1; i < len(words); i++ {
		if words[i][0] == '\'' && slices.Contains([]string{"from", "join", "describe"}, words[i-1]) {
			return true
		}
	}
	return false
}

// stripLiterals empties the strings and quoted identifiers in text, and removes its line comments.
// It returns false if dialects may disagree on where one of them starts or ends.
func stripLiterals(text string) (stripped string, ok bool) {
	var code strings.Builder
	bracketDepth := 0
	for text != "" {
		switch first := text[0]; {
		case strings.HasPrefix(text, "-- "):
			comment, rest, _ := strings.Cut(text, "\n")
			if bracketDepth > 0 || strings.Contains(strings.TrimSuffix(comment, "\r"), "\r") {
				return "", false
			}
			code.WriteByte('\n')
			text = rest
		case first == '\'' || first == '"' || first == '`':
			// Brackets quote an identifier in SQLite, and q'…' and triple quotes have their own terminators.
			if bracketDepth > 0 || strings.HasSuffix(code.String(), "q") ||
				strings.HasPrefix(text, strings.Repeat(text[:1], 3)) {
				return "", false
			}
			contents, rest, isClosed := strings.Cut(text[1:], text[:1])
			replacement, isValid := replaceLiteral(first, contents)
			if !isClosed || !isValid {
				return "", false
			}
			code.WriteString(replacement)
			text = rest
		case first == '$' || first == '#' || strings.HasPrefix(text, "//") || containsComment(text[:min(2, len(text))]):
			// Each starts a string or a comment in only some dialects.
			return "", false
		default:
			switch first {
			case '[':
				bracketDepth++
			case ']':
				bracketDepth = max(0, bracketDepth-1)
			}
			code.WriteByte(first)
			text = text[1:]
		}
	}
	return code.String(), true
}

// replaceLiteral returns the text that stands for contents between two of quote.
func replaceLiteral(quote byte, contents string) (replacement string, ok bool) {
	switch {
	case quote == '`':
		// Only some dialects quote with backticks, so the contents must be harmless as code too.
		return `"` + contents + `"`, slices.Equal(splitIdentifiers(contents), []string{contents})
	case quote == '"' && !strings.ContainsAny(contents, "./"):
		return `""`, true
	}
	return "''", true
}

// IsDestructiveSQL reports whether statements may remove data. Outside a query a literal counts, since it may be executed.
func IsDestructiveSQL(text string) bool {
	return containsIdentifier(normalize.ToLower(text), "drop", "truncate", "delete") && !IsReadOnlySQL(text)
}
