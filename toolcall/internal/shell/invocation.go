package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
)

// systemDirs contain the programs that a bare name means.
var systemDirs = []string{
	"/bin", "/usr/bin", "/usr/local/bin", "/sbin", "/usr/sbin", "/opt/homebrew/bin", "/usr/local/go/bin",
}

// A launchContext says how a wrapper starts a program.
type launchContext struct {
	// launcher is a launcher, such as npx, that looks for the program among the packages of one language.
	launcher []string
	language string
	// untrusted is set if the launcher is not the usual program of its name, and so may start anything.
	untrusted bool
}

// An argument is a flag, with its value if it has one, or an operand.
type argument struct {
	word
	// flag is nil for an operand.
	flag  *table.ParsedFlag
	roles table.Roles
}

// An invocation is one run of a program.
type invocation struct {
	*walker
	entry *table.Entry
	// words is the command as written, and key its program and subcommands as the table knows them.
	words []word
	key   []string
	// program is how its needs name it. If untrusted is set, it only shares the name of the table's program.
	program          []string
	known, untrusted bool

	state state
	dir   string
	args  []argument
	// doubleDashIndex counts the operands before "--", or is negative.
	doubleDashIndex          int
	currentOperandSpecs      []table.Operand
	recursive, scriptOnInput bool
	// innermost labels the command that a wrapper started.
	innermost [][]string
	// possibleFlagIndexes are the indexes in args of the unknown operands that may start with a dash.
	possibleFlagIndexes []int
	// defaulted is set when the last argument was not given, but is the entry's default.
	defaulted bool
	// secrets contains the values that the command as a whole shows to be secret.
	secrets map[string]bool

	effect table.Effect
	width  string
	group  string
	// names and form narrow the width. Each of repeatedNames is a separate need.
	names, repeatedNames, form []string
	// implied arguments are not written, but come from the surroundings. They may narrow the width as names do.
	implied        []string
	impliedNarrows bool
	// targets replace the arguments, one to a need, inside a width that they share.
	targets []string
	// kind stands in the width for a family of arguments.
	kind   string
	tree   workspace.TreeOptions
	output stream
	// unresolved is set when what it does depends on something unknown, and inline when it carries code.
	unresolved, inline bool
}

// walkProgram records the needs of running a program, and returns what it prints.
func (w *walker) walkProgram(words []word, s state, l launchContext) stream {
	w.depth++
	defer func() { w.depth-- }()
	for _, word := range words {
		w.expandedBytes += len(word.text)
	}
	if w.input.text != nil {
		w.expandedBytes += len(w.input.text.text)
	}
	if !w.consumeBudget(1 + len(words)/16) {
		return stream{}
	}
	c := &invocation{walker: w, words: words, state: s, dir: s.dir(), doubleDashIndex: -1}
	if !words[0].isStatic() || (c.dir == "" && strings.Contains(words[0].text, "/") && !filepath.IsAbs(words[0].text)) {
		w.commands = append([][]string{buildLabel(listTexts(words))}, w.commands...)
		w.addOpaqueNeed(formatCommand(words))
		return stream{}
	}
	c.identifyProgram(l)
	c.parseArguments(words[1:])
	c.prependLabels()
	if strings.Contains(words[0].text, "/") {
		c.markOpaqueIfWritten(words[0].text)
	}
	c.applyForms()
	c.assignRoles()
	c.applyDirectoryFlags()
	c.resolveSymbolicArguments()
	c.passEnvironmentFiles(func() {
		if read := findProgramAnalyzer(c.entry.Reader); read != nil {
			read(c)
		}
		c.applyArgumentRoles()
		c.bindContents()
		c.addTargetedNeeds()
	})
	if c.innermost != nil {
		w.commands = c.innermost
	}
	if c.untrusted || c.unresolved {
		return stream{}
	}
	c.predictTypedOutput()
	return c.predictOutput()
}

func (c *invocation) identifyProgram(l launchContext) {
	given := c.words[0].text
	name := filepath.Base(given)
	if dir, _, hasDir := strings.CutLast(given, "/"); hasDir && !slices.Contains(systemDirs, dir) {
		// The last name is kept as it is, since it is often a link to a program of many names.
		c.program = []string{c.normalizeProjectPath(dir+"/") + "/" + name}
		c.untrusted = true
		if l.launcher != nil {
			c.program = []string{given}
		}
	} else {
		c.program = []string{name}
	}
	// Some systems find a program in any letter case.
	tableName := strings.TrimSuffix(normalize.ToLower(name), ".exe")
	if l.launcher != nil {
		tableName, _, _ = strings.Cut(tableName, "@")
	}
	c.key, c.entry = []string{tableName}, c.table.Find(name)
	if c.entry != nil {
		c.key[0] = name
	} else if c.entry = c.table.Find(tableName); c.entry != nil {
		c.untrusted = true
	}
	c.known = c.entry != nil
	if !c.known {
		c.entry = &table.Entry{}
	}
	if l.launcher != nil && (c.untrusted || l.untrusted || c.entry.File != l.language || c.entry.Effect == table.None) {
		c.program = slices.Concat(l.launcher, c.program)
		c.untrusted = true
	}
}

// applyDirectoryFlags analyzes the flags that change the program's directory.
func (c *invocation) applyDirectoryFlags() {
	for _, arg := range c.args {
		if !arg.roles.Has(table.Dir) {
			continue
		}
		c.dir = c.place.Resolve(c.dir, arg.text)
		if !arg.isStatic() || !filepath.IsAbs(c.dir) {
			c.dir = ""
		}
	}
}

// prependLabels puts the command in front of those that wrap it: as given, and with its subcommands first.
func (c *invocation) prependLabels() {
	given, ordered := []string{filepath.Base(c.words[0].text)}, slices.Clone(c.key)
	prose := map[string]bool{}
	for _, arg := range c.args {
		switch {
		case arg.roles.Has(table.Prose) || isProseField(arg):
			prose[arg.text] = true
			if arg.flag != nil {
				ordered = append(ordered, arg.flag.Name)
			}
		case arg.flag == nil:
			ordered = append(ordered, arg.text)
		case arg.roles == nil || !arg.flag.Attached && arg.flag.Class == table.UnknownFlag:
			ordered = append(ordered, arg.flag.Name)
		default:
			ordered = append(ordered, arg.flag.Name, arg.text)
		}
	}
	for _, arg := range c.words[1:] {
		_, attached, _ := strings.Cut(arg.text, "=")
		if !prose[arg.text] && (attached == "" || !prose[attached]) && (len(arg.text) < 3 || !prose[arg.text[2:]]) {
			given = append(given, arg.text)
		}
	}
	c.secrets = findSecrets(listTexts(c.words))
	labels := [][]string{buildLabel(c.redactSecrets(ordered))}
	given = buildLabel(c.redactAssignments(given))
	if !slices.Equal(given, labels[0]) {
		labels = append(labels, given)
	}
	c.commands = append(labels, c.commands...)
}

func (c *invocation) listOperands() []*argument {
	var operands []*argument
	for i := range c.args {
		if c.args[i].flag == nil {
			operands = append(operands, &c.args[i])
		}
	}
	return operands
}

// findFlags returns the uses of the flags whose canonical name is in names.
func (c *invocation) findFlags(names ...string) []*argument {
	var found []*argument
	for i := range c.args {
		if flag := c.args[i].flag; flag != nil && slices.Contains(names, flag.Name) {
			found = append(found, &c.args[i])
		}
	}
	return found
}

// hasOperandRole reports whether the program accepts an operand with role.
func (c *invocation) hasOperandRole(role table.Role) bool {
	return slices.ContainsFunc(c.getOperandSpecs(), func(o table.Operand) bool { return o.Roles.Has(role) })
}

func (c *invocation) hasFlag(names ...string) bool { return c.findFlags(names...) != nil }

func (c *invocation) hasFlagClass(class table.Class) bool {
	return slices.ContainsFunc(c.args, func(a argument) bool { return a.flag != nil && a.flag.Class == class })
}

func getSeverity(effect table.Effect) int {
	if effect == "" {
		effect = table.Run
	}
	return slices.Index([]table.Effect{
		table.None, table.ReadsRepository, table.Run, table.Unusual, table.Opaque, table.Destructive, table.Privileged, table.Deciding,
	}, effect)
}

// raiseEffect makes the effect at least this severe.
func (c *invocation) raiseEffect(effect table.Effect) {
	if getSeverity(effect) > getSeverity(c.effect) {
		c.effect = effect
	}
}
