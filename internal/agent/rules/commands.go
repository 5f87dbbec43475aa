package rules

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A command is one simple command of a shell call.
type command struct {
	// source is as written, with its redirects.
	source string
	// text and words leave out assignments, redirects and wrappers. Only text keeps its quotes.
	text  string
	words []string
}

// Past these limits a call is one command, which no narrow rule matches.
const (
	maxSplitBytes = 16 << 10
	maxCommands   = 64
)

func splitCommands(text string) (commands []command) {
	unsplit := []command{{source: text, words: []string{"sh", "-c", text}}}
	if len(text) > maxSplitBytes {
		return unsplit
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return unsplit
	}
	source := func(from, to syntax.Node) string { return text[from.Pos().Offset():to.End().Offset()] }
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			args := stripWrappers(call.Args)
			c := command{source: source(statement, statement), text: source(args[0], args[len(args)-1])}
			for _, arg := range args {
				c.words = append(c.words, strings.Trim(source(arg, arg), `"'`))
			}
			commands = append(commands, c)
		}
		return len(commands) <= maxCommands
	})
	if commands == nil || len(commands) > maxCommands {
		return unsplit
	}
	return commands
}

// stripWrappers drops the wrappers that Claude Code looks through, with their flags and numbers.
func stripWrappers(args []*syntax.Word) []*syntax.Word {
	wrappers := []string{"timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob", "xargs"}
	for len(args) > 1 && slices.Contains(wrappers, args[0].Lit()) {
		args = args[1:]
		for len(args) > 1 && strings.IndexAny(args[0].Lit(), "-0123456789") == 0 {
			args = args[1:]
		}
	}
	return args
}

// mentions reports whether the prefix's words appear in order anywhere in the command, even inside quotes.
func (c command) mentions(prefix [][]string) bool {
	unquoted := strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(c.source)
	for word := range strings.FieldsFuncSeq(unquoted, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>`", r) }) {
		if len(prefix) > 0 && (slices.Contains(prefix[0], word) || slices.Contains(prefix[0], path.Base(word))) {
			prefix = prefix[1:]
		}
	}
	return len(prefix) == 0
}
