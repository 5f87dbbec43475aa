package shell

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/script"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// fileContentsSegment starts the path of a need for the contents of a file that a command is given.
const fileContentsSegment = "(contents)"

// maxIncludeDepth bounds the SQL files that include one another.
const maxIncludeDepth = 4

// bindContents ties a command to the files that say what it does: scripts, SQL and request bodies.
func (c *invocation) bindContents() {
	if getSeverity(c.effect) < getSeverity(table.Run) && !c.untrusted {
		return
	}
	c.recordScripts()
	switch {
	case c.isHelpRequest():
	case c.hasOperandRole(table.SQL) || c.entry.Reader == "sql":
		c.bindStatements()
	case slices.Contains([]string{"http", "https", "xh", "xhs"}, c.key[0]):
		c.bindItems()
	case c.key[0] == "redis-cli" || c.key[0] == "valkey-cli" || c.key[0] == "grpcurl":
		c.bindInput(c.bindUpload)
	}
}

// recordScripts records the code that the command names, so that a one-time approval ends when it is edited.
func (c *invocation) recordScripts() {
	if strings.Contains(c.words[0].text, "/") {
		c.place.RecordScript(c.dir, c.words[0].text)
	}
	for _, arg := range c.args {
		if arg.isStatic() && (arg.roles.Has(table.Script) || arg.flag == nil && isSourceFile(arg.text)) {
			c.place.RecordScript(c.dir, arg.text)
		}
	}
}

func isSourceFile(name string) bool {
	switch filepath.Ext(name) {
	case ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".go", ".lua", ".ps1",
		".exs", ".R":
		return true
	}
	return false
}

func (c *invocation) bindStatements() {
	bind := func(file string) { c.bindSQLFile(file, 0) }
	for _, arg := range c.args {
		extension := strings.ToLower(filepath.Ext(arg.text))
		switch {
		case arg.roles.Has(table.Write) && strings.HasPrefix(arg.text, "|"):
			c.inline = true // psql pipes its output to a shell
		case arg.unknown && arg.roles.Has(table.SQL):
			c.addOneTimeNeed()
		case arg.unknown, arg.text == "-":
		case arg.roles.Has(table.SQL) && arg.roles.Has(table.Read):
			bind(arg.text)
		case arg.roles.Has(table.SQL), c.entry.Effect == table.Opaque && strings.Contains(arg.text, " "):
			c.bindIncludes(arg.text, ".", 0)
		case c.entry.Effect == table.Opaque && slices.Contains([]string{".sql", ".cql", ".js"}, extension):
			bind(arg.text)
		}
	}
	if text := c.input.text; text != nil && !text.unknown {
		c.bindIncludes(text.text, ".", 0)
	}
	c.bindInput(bind)
}

// bindInput passes the file on standard input to bind. What comes from a pipe cannot be known.
func (c *invocation) bindInput(bind func(file string)) {
	switch text := c.input.text; {
	case c.input.terminal, text != nil && !text.unknown:
	case c.input.file != "":
		bind(c.input.file)
	default:
		c.addOneTimeNeed()
	}
}

func (c *invocation) bindSQLFile(file string, depth int) {
	text, ok := c.readContents(file)
	if !ok || depth > maxIncludeDepth {
		c.addOneTimeNeed()
		return
	}
	c.addContentsNeed(file, text, script.IsDestructiveSQL(text))
	c.bindIncludes(text, filepath.Dir(file), depth+1)
}

// bindIncludes analyzes the client commands that run another file. dir contains the file that text came from.
func (c *invocation) bindIncludes(text, dir string, depth int) {
	for statement := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		if at := strings.Index(statement, `\i`); at >= 0 { // psql takes it in the middle of a line too
			statement = statement[at:]
		}
		words := strings.Fields(statement)
		if len(words) < 2 {
			continue
		}
		file := strings.Trim(strings.Join(words[1:], " "), `'"`)
		switch strings.ToLower(words[0]) {
		case `\ir`, `\include_relative`:
			if !filepath.IsAbs(file) {
				file = filepath.Join(dir, file)
			}
		case `\i`, `\include`, `\.`, ".read", ".rea", ":r":
		case "source":
			if len(words) > 2 || !strings.ContainsAny(file, "./") && !c.fileExists(c.dir, file) { // a column of that name
				continue
			}
		default:
			continue
		}
		c.addFileNeed(need.Read, c.dir, newLiteral(file), nil)
		c.bindSQLFile(file, depth)
	}
}

func (c *invocation) bindUpload(file string) {
	text, ok := c.readContents(file)
	if !ok {
		c.addOneTimeNeed()
		return
	}
	c.addContentsNeed(file, text, strings.EqualFold(filepath.Ext(file), ".sql") && script.IsDestructiveSQL(text))
}

// readContents returns false if the file cannot be read, or if an earlier part of the command may have changed it.
func (c *invocation) readContents(file string) (text string, ok bool) {
	if c.dir == "" || c.disk.wrote || c.disk.removed || !c.consumeBudget(1) || c.expandedBytes > maxExpandedBytes {
		return "", false
	}
	text, ok = workspace.ReadText(c.place.Resolve(c.dir, file))
	c.expandedBytes += len(text)
	return text, ok
}

// addContentsNeed records a need that matches only this command with these contents, which it does not show.
func (c *invocation) addContentsNeed(file, text string, destroys bool) {
	display := fmt.Sprintf("%s (%d bytes…)", c.masks().MaskPart(file), len(text))
	identity := fmt.Sprintf("%s %q %x", c.getScriptDigest(), file, sha256.Sum256([]byte(text)))
	n := need.Need{Capability: need.Exactly(need.RunOpaque, need.Shell, fileContentsSegment,
		need.NewHashedSegment(display, identity))}
	if destroys {
		n.Capability.Actions = []string{need.RunDestructive}
		n.Suggested = need.Once
	}
	c.addNeeds(n)
}

// addOneTimeNeed records that the command's target or data is not known, so that the same text may do something else
// next time.
func (c *invocation) addOneTimeNeed() {
	// The suffix keeps it apart from a remembered approval of the same text.
	n := c.buildOpaqueNeed(formatCommand(c.words) + " (target or data unknown)")
	n.Suggested = need.Once
	c.addNeeds(n)
}
