package shell

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// The words of find's expressions that only choose files or print their names.
var (
	findSwitches = []string{
		"-print", "-print0", "-prune", "-quit", "-empty", "-depth", "-xdev", "-mount", "-readable", "-writable",
		"-executable", "-true", "-false", "-nouser", "-nogroup", "-daystart", "-a", "-and",
	}
	findOperators = []string{"!", "-not", "-o", "-or", "(", ")", ","}
	findTests     = []string{
		"-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex", "-regextype",
		"-lname", "-ilname", "-type", "-xtype", "-maxdepth", "-mindepth", "-size", "-perm", "-user", "-group",
		"-uid", "-gid", "-links", "-inum", "-fstype", "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin",
		"-anewer", "-cnewer", "-samefile",
	}
)

// A findExpression is the part of a find command parsed so far.
type findExpression struct {
	roots   []word
	options workspace.TreeOptions
	// branches is set when a file can reach an action without passing every test before it.
	branches, onlyFiles, onlyNames bool
}

// listMatches returns a word for the files under each root that reach this point of the expression.
func (s *findExpression) listMatches() []word {
	options := s.options
	if s.branches {
		options.Include = nil
	}
	options.FollowSymlinks = options.FollowSymlinks || s.branches || !s.onlyFiles
	words := slices.Clone(s.roots)
	for i := range words {
		words[i].within = &options
	}
	return words
}

func (c *invocation) analyzeFind() {
	rest := c.words[1:]
	for _, arg := range c.listOperands() {
		arg.markConsumed()
	}
	s := findExpression{onlyNames: true}
	for len(rest) > 0 && slices.Contains([]string{"-L", "-H", "-P", "-E", "-s", "-x"}, rest[0].text) {
		s.options.FollowSymlinks = s.options.FollowSymlinks || rest[0].text == "-L"
		rest = rest[1:]
	}
	for len(rest) > 0 && !strings.HasPrefix(rest[0].text, "-") && !slices.Contains(findOperators, rest[0].text) {
		s.roots = append(s.roots, rest[0])
		rest = rest[1:]
	}
	if s.roots == nil {
		s.roots = []word{newLiteral(".")}
	}
	for _, root := range s.roots {
		c.addFileNeed(need.List, c.dir, root, &workspace.TreeOptions{FollowSymlinks: s.options.FollowSymlinks})
	}
	for len(rest) > 0 && c.consumeBudget(len(s.roots)) {
		rest = c.analyzeFindPrimary(&s, rest[0], rest[1:])
	}
	if s.onlyNames && areAllKnown(s.roots) {
		c.output = stream{names: s.listMatches()}
	}
}

// analyzeFindPrimary analyzes one test or action, and returns what follows it.
func (c *invocation) analyzeFindPrimary(s *findExpression, op word, rest []word) []word {
	switch name := op.text; {
	case !op.isStatic():
		c.unresolved = true
	case slices.Contains([]string{"!", "-not"}, name) && len(rest) > 1 &&
		slices.Contains([]string{"-name", "-iname", "-path", "-ipath"}, rest[0].text) && !rest[1].splits:
		// Excluding some files only narrows the search.
		return rest[2:]
	case slices.Contains(findOperators, name):
		s.branches = true
	case slices.Contains(findSwitches, name):
		// What was printed before a later test has not passed it.
		s.branches = s.branches || (strings.HasPrefix(name, "-print") && len(rest) > 0)
	case name == "-ls":
		s.onlyNames = false
	case name == "-delete":
		for _, file := range s.listMatches() {
			file.within = &workspace.TreeOptions{Include: file.within.Include, FollowSymlinks: s.options.FollowSymlinks}
			c.addFileNeed(need.Delete, c.dir, file, nil)
		}
	case slices.Contains([]string{"-exec", "-ok", "-execdir", "-okdir"}, name):
		end := 0
		for end < len(rest) && rest[end].text != ";" && (rest[end].text != "+" || end == 0 || rest[end-1].text != "{}") {
			end++
		}
		c.unresolved = c.unresolved || strings.HasSuffix(name, "dir") || end == 0 || !areAllKnown(rest[:end])
		s.onlyNames = false
		if end > 0 {
			c.walkPerFileCommand(replacePlaceholder(rest[:end], "{}", s.listMatches()))
		}
		return rest[min(end+1, len(rest)):]
	case len(rest) == 0:
		c.unresolved = true
	case slices.Contains([]string{"-fprint", "-fprint0", "-fls", "-fprintf"}, name):
		c.addFileNeed(need.Write, c.dir, rest[0], nil)
		c.unresolved = c.unresolved || name == "-fprintf"
		return rest[1:]
	case name == "-printf" || slices.Contains(findTests, name) || strings.HasPrefix(name, "-newer"):
		c.unresolved = c.unresolved || rest[0].splits
		s.onlyNames = s.onlyNames && name != "-printf"
		s.onlyFiles = s.onlyFiles || (name == "-type" && rest[0].text == "f")
		if slices.Contains([]string{"-name", "-iname"}, name) && rest[0].isStatic() {
			s.options.Include = []string{rest[0].text}
		}
		return rest[1:]
	default:
		c.unresolved = true
	}
	return rest
}

// walkPerFileCommand starts a command on behalf of find or xargs. Its words were not plain ones, so nothing is known
// of its output.
func (c *invocation) walkPerFileCommand(command []word) {
	input := c.input
	c.input = stream{terminal: true}
	c.walkWrappedCommand(command)
	c.input = input
	c.output = stream{}
}

// replacePlaceholder puts items in place of a placeholder. Inside a longer word, what results is unknown.
func replacePlaceholder(command []word, placeholder string, items []word) []word {
	var words []word
	for _, w := range command {
		switch {
		case w.text == placeholder:
			words = append(words, items...)
		case strings.Contains(w.text, placeholder):
			words = append(words, word{text: w.text, unknown: true})
		default:
			words = append(words, w)
		}
	}
	return words
}
