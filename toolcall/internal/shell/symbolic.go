package shell

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// A fileListing is the output of a program that prints one path per line.
type fileListing struct {
	// dir is the directory that the paths are relative to.
	dir   string
	roots []word
	// isGlobbed is set once the shell has expanded the paths as patterns.
	isGlobbed bool
}

// findNamesDir returns the directory that the paths printed by a command are relative to, or "" if it is not known.
func (w *walker) findNamesDir(args []word, s state) string {
	entry := w.table.Find(args[0].text)
	switch {
	case entry == nil:
	case entry.Prints == "lines" && w.input.names != nil:
		if w.input.namesDir == s.dir() {
			return s.dir()
		}
	case slices.Contains([]string{"find", "grep", "ripgrep", "git"}, entry.Reader):
		return s.dir()
	}
	return ""
}

// newListedValue returns the unknown value that is read from output.
func newListedValue(output stream) value {
	if output.names == nil || output.namesDir == "" {
		return value{unknown: true}
	}
	return value{unknown: true, listing: &fileListing{dir: output.namesDir, roots: output.names}}
}

// resolveSymbolicArguments replaces each unknown argument of which enough is known for its role.
// The command's own words stay unknown, so inline code that receives one is still opaque.
func (c *invocation) resolveSymbolicArguments() {
	if areAllKnown(c.words) {
		return
	}
	var args []argument
	for i, arg := range c.args {
		var words []word
		if arg.unknown && c.known && !c.untrusted && c.nestedSeen == nil {
			words = c.resolveSymbolicArgument(&arg)
		}
		if words == nil {
			words = []word{arg.word}
			c.unresolved = c.unresolved || arg.isSecret || slices.Contains(c.possibleFlagIndexes, i)
		}
		for _, resolved := range words {
			args = append(args, argument{resolved, arg.flag, arg.roles})
		}
	}
	c.args = args
}

// resolveSymbolicArgument returns the words that stand for arg, or nil. It may consume arg.
func (c *invocation) resolveSymbolicArgument(arg *argument) []word {
	switch {
	case arg.processes != "":
		if arg.flag == nil && c.key[0] == "kill" {
			return []word{newLiteral("<" + arg.processes + ">")}
		}
	case arg.listing != nil:
		return c.resolveListedFiles(*arg)
	case arg.template == "":
	case c.isTargetArgument(*arg):
		return []word{newLiteral(c.formatTemplate(arg.template))}
	case !arg.isSecret:
		return c.resolveFileArgument(arg)
	}
	return nil
}

// isTargetArgument reports whether arg is an inherited variable that selects a database, an account or a host.
// Such an argument is bound in every width.
func (c *invocation) isTargetArgument(arg argument) bool {
	if _, _, ok := arg.template.cutLeadingVariable(); !ok || getSeverity(c.effect) < getSeverity(table.Run) {
		return false
	}
	isDatabase := arg.flag == nil && arg.roles.Has(table.Name) && c.listOperands()[0].word == arg.word
	if arg.flag != nil {
		isDatabase = arg.flag.HasName("--dbname")
	}
	if c.entry.Reader == "sql" && isDatabase {
		return true
	}
	return !arg.isSecret && !arg.splits && arg.flag != nil && arg.flag.Class == table.SelectingFlag &&
		slices.Equal(arg.roles, table.Roles{table.Text}) && c.entry.Nests == ""
}

// resolveFileArgument resolves a path that has a number or an inherited directory in it.
func (c *invocation) resolveFileArgument(arg *argument) []word {
	fileRoles := table.Roles{table.List, table.Read, table.Tree, table.Write, table.Fill, table.Delete, table.Path,
		table.Change}
	if c.entry.Reader == "copy" && arg.flag == nil && slices.Contains([]string{"cp", "mv"}, c.key[0]) {
		// analyzeCopy assigns the roles of these operands later.
		fileRoles = append(fileRoles, table.Text)
	}
	if len(arg.roles) == 0 || slices.ContainsFunc(arg.roles, func(role table.Role) bool { return !fileRoles.Has(role) }) {
		return nil
	}
	// These programs treat each file operand alike, whatever its index.
	isPerFile := c.effect == table.None && slices.Contains([]string{"", "awk", "grep", "listing", "sed"}, c.entry.Reader)
	if paths := c.resolvePathTemplate(c.dir, arg.word); len(paths) == 1 || (paths != nil && isPerFile) {
		return paths
	}
	if !isPerFile || len(arg.roles) > 1 || c.hasFlagClass(table.RecursiveFlag) {
		return nil
	}
	action := ""
	switch {
	case arg.roles.Has(table.List):
		action = need.List
	case arg.roles.Has(table.Read):
		action = need.Read
	case arg.roles.Has(table.Write) && c.entry.Reader == "":
		action = need.Write
	}
	if action == "" || !c.addVariableFileNeeds(action, c.dir, arg.word) {
		return nil
	}
	arg.markConsumed()
	return []word{newLiteral(c.formatTemplate(arg.template))}
}

// resolveListedFiles returns the trees that contain the files of arg's listing, for a program that only reads them.
func (c *invocation) resolveListedFiles(arg argument) []word {
	// With an empty listing, a recursive program would read its own directory.
	if arg.flag != nil || !slices.Equal(arg.roles, table.Roles{table.Read}) || c.hasFlagClass(table.RecursiveFlag) ||
		arg.listing.dir != c.dir || c.disk.wrote || len(c.key) > 1 {
		return nil
	}
	if (arg.splits || arg.listing.isGlobbed) && slices.ContainsFunc(arg.listing.roots, c.mayContainGlobName) {
		return nil
	}
	// The shell splits and unquotes a name in no more ways than xargs does.
	lister := invocation{walker: c.walker, dir: c.dir}
	input := c.input
	c.input = stream{names: arg.listing.roots}
	files := lister.resolveXargsItems(newLiteral(c.key[0]))
	c.input = input
	if !areAllKnown(files) {
		return nil
	}
	return files
}

// mayContainGlobName reports whether a path under root may expand to other files when it is not quoted.
func (c *invocation) mayContainGlobName(root word) bool {
	directory, entryCount := c.place.Resolve(c.dir, root.text), 0
	found := strings.ContainsAny(root.text, "*?[")
	_ = filepath.WalkDir(directory, func(path string, entry fs.DirEntry, err error) error {
		entryCount++
		found = found || entryCount > maxXargsEntries || strings.ContainsAny(path[len(directory):], "*?[")
		switch {
		case found:
			return fs.SkipAll
		case err == nil && entry.IsDir() && path != directory && entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// connectionVariables hold the address of a database, usually with its password.
var connectionVariables = []string{"*_URL", "*_URI", "*_DSN", "*CONNECTION_STRING"}

// expandCommand is expandFields for the words of a simple command. A database client may receive a secret
// connection variable, which is opaque unless resolveSymbolicArguments finds that it names the database.
func (w *walker) expandCommand(nodes []*syntax.Word, s *state) []word {
	if len(nodes) == 0 || !w.isDatabaseClient(nodes[0].Lit(), s) {
		return w.expandFields(nodes, s)
	}
	var words []word
	for _, node := range nodes {
		name := strings.Trim(w.getSourceText(node), `"${}`)
		isReference := slices.Contains([]string{"$" + name, "${" + name + "}", `"$` + name + `"`, `"${` + name + `}"`},
			w.getSourceText(node))
		_, isSet := s.vars[name]
		v := w.resolveUnsetVariable(name, s)
		if !isReference || isSet || !syntax.ValidName(name) || !v.template.hasVariable() ||
			!table.MatchesAny(name, connectionVariables...) {
			words = append(words, w.expandFields([]*syntax.Word{node}, s)...)
			continue
		}
		v.text = "$" + name
		words = append(words, word{value: v, isSecret: true})
	}
	return words
}

func (w *walker) isDatabaseClient(name string, s *state) bool {
	entry := w.table.Find(name)
	_, isFunction := s.vars[functionPrefix+name]
	return entry != nil && entry.Reader == "sql" && !isFunction
}
