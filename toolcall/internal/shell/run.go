package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// addProgramNeeds records the need of running the program itself, if its files and addresses do not say it all.
func (c *invocation) addProgramNeeds() {
	if c.detectAdminCommand() {
		return
	}
	c.classifyArguments()
	wraps := slices.ContainsFunc(c.args, func(a argument) bool { return a.roles.Has(table.Command, table.ShellCode) })
	isReadOnly := getSeverity(c.effect) <= getSeverity(table.ReadsRepository)
	launches := wraps && c.entry.Launches != ""
	if launches && getSeverity(c.effect) == getSeverity(table.Run) {
		c.effect = table.None
		isReadOnly = true
	}
	if c.effect == table.ReadsRepository {
		c.addRepositoryReadNeed()
	}
	c.unresolved = c.unresolved && !c.entry.IgnoresArguments()
	env := c.listEnvironment(wraps && isReadOnly)
	if c.hasFlagClass(table.UnknownFlag) && c.width == "" && (c.effect == table.None || c.group != "" || c.form != nil) {
		// The flag may change what is done to every other argument.
		c.width = "exact"
	}
	if c.entry.File == "cloud" && c.width == "" &&
		(c.hasFlagClass(table.UnknownFlag) || c.hasFlagClass(table.UnusualFlag)) {
		// It may, as --push does, make the other arguments say what is changed.
		c.width = "exact"
	}
	switch {
	case c.hasFlagClass(table.DestructiveFlag):
		c.raiseEffect(table.Destructive)
	case c.hasFlagClass(table.UnknownFlag) && !c.isHelpRequest(), c.hasFlagClass(table.UnusualFlag),
		isReadOnly && (len(env) > 0 || c.hasFlagClass(table.SelectingFlag)):
		c.raiseEffect(table.Unusual)
	case c.untrusted && !launches: // what a launcher starts carries its name
		c.raiseEffect(table.Run)
	}
	if wraps && c.effect != table.None {
		c.width = "exact"
	}
	if c.isHelpRequest() && len(env) == 0 && !c.untrusted && c.effect != table.None && c.isInProject() &&
		!c.loadsProject() {
		c.addHelpNeed()
		return
	}
	if getSeverity(c.effect) > getSeverity(table.ReadsRepository) {
		c.unresolved = c.unresolved || c.dir == ""
		c.addCacheNeeds()
		c.addAutofixNeeds()
		c.disk.removed = true
	}
	if c.addLauncherNeeds(env) {
		return
	}
	switch inline := c.inline || c.effect == table.Opaque; {
	case c.unresolved || (inline && !c.isSelfContained()):
		c.addOpaqueNeed(formatCommand(c.words))
	case inline:
		c.addInlineCodeNeed(env)
		c.disk.removed = true
	case getSeverity(c.effect) > getSeverity(table.ReadsRepository):
		c.addRunNeeds(env)
		return
	}
	if getSeverity(c.effect) >= getSeverity(table.Destructive) {
		c.addRunNeeds(env)
	}
}

// detectAdminCommand reports whether this is one of Precedent's admin commands, and looks for one among its arguments.
func (c *invocation) detectAdminCommand() bool {
	var rest []word
	var unanalyzed []string
	own := isPrecedentName(c.words[0].text)
	if own {
		rest = c.words[1:]
	}
	for _, arg := range c.args {
		if (arg.roles.Has(table.Script) && isPrecedentName(c.place.Resolve(c.dir, arg.text))) ||
			(arg.roles.Has(table.Name) && c.hasOperandRole(table.Argument) && isPrecedentName(arg.text)) {
			own = true
		} else if own && !isPrecedentName(c.words[0].text) {
			rest = append(rest, arg.word)
		}
		passed := arg.roles.Has(table.Argument, table.Code, table.SQL) ||
			(arg.flag != nil && (arg.flag.Class == table.UnknownFlag || arg.flag.Class == table.UnusualFlag))
		if (passed || c.inline || c.effect == table.Opaque) && !arg.roles.Has(table.Prose) {
			unanalyzed = append(unanalyzed, arg.text)
		}
	}
	// A link to it under another name is still it.
	if !own && c.untrusted && isPrecedentName(c.place.Resolve(c.dir, c.words[0].text)) {
		own = true
		rest = c.words[1:]
	}
	if own && !isReadOnlyCommand(rest) {
		c.addAdminNeed(rest[0].text)
		return true
	}
	if c.effect == table.Deciding {
		c.addAdminNeed("")
		return true
	}
	if !own {
		c.scanForAdminCommands(strings.Join(unanalyzed, " "))
	}
	return false
}

// listEnvironment returns the assignments that make this another program. Only those that load
// code affect a wrapper itself; the rest are for what it starts.
func (c *invocation) listEnvironment(wrapper bool) []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(c.state.vars)) {
		v := c.state.vars[name]
		if v.exported {
			c.expandedBytes += len(v.text)
		}
		switch {
		case !v.exported, wrapper && !table.IsLoaderVariable(name), table.IsCacheVariable(name):
		case table.IsIgnoredVariable(name, v.text) && (!v.unknown || table.IsIgnoredVariable(name, "?")):
		case name == sourcedName && getSeverity(c.effect) <= getSeverity(table.ReadsRepository):
		case v.template.hasVariable() && !v.template.hasNumber():
			env = append(env, name+"="+c.formatTemplate(v.template))
			c.scanForAdminCommands(v.text)
		case v.unknown:
			c.unresolved = true
		case v.unset:
			env = append(env, "--unset="+name)
		case name == sourcedName:
			env = append(env, "--sourced="+strings.TrimSpace(v.text))
		default:
			env = append(env, name+"="+v.text)
			c.scanForAdminCommands(v.text)
		}
	}
	return env
}

// addCacheNeeds adds needs for the directories that the environment tells a build tool to fill.
func (c *invocation) addCacheNeeds() {
	for _, name := range slices.Sorted(maps.Keys(c.state.vars)) {
		if v := c.state.vars[name]; v.exported && table.IsCacheVariable(name) {
			c.unresolved = c.unresolved || v.unknown
			c.addFileNeedIfGuarded(need.Write, c.dir, word{value: v.value})
		}
	}
}

// addAutofixNeeds adds needs for the files that a checker rewrites when it is told to, which an approval of checking
// did not mean.
func (c *invocation) addAutofixNeeds() {
	if c.known && (c.hasFlag("--fix", "--fix-only", "--write") ||
		(c.hasOperandRole(table.Change) && c.entry.File == "build" && c.hasFlag("-w", "-i", "-a", "-A", "-F", "-x"))) {
		c.addFileNeed(need.Write, c.dir, newLiteral("."), newShallowOptions())
	}
}

func (c *invocation) isInProject() bool {
	return c.findProjectRoot() != ""
}

// shortVersions are other forms of --version.
var shortVersions = []string{
	"node -v", "npm -v", "ruby -v", "php -v", "python3 -V", "pip -V", "rustc -V", "java -version",
	"javac -version", "docker -v", "git -v",
}

func (c *invocation) isHelpRequest() bool {
	if !c.known || strings.Contains(c.entry.Key, " *") || len(c.args) != 1 && (len(c.args) != 2 || !c.defaulted) {
		return false
	}
	last := c.words[len(c.words)-1].text
	if len(c.words) == 2 && slices.Contains(shortVersions, c.key[0]+" "+last) {
		return true
	}
	return (last == "--help" || (last == "--version" && len(c.words) == 2)) && c.words[len(c.words)-2].text != "--" &&
		c.entry.Reader != "find"
}

// loadsProject reports whether the program may run the project's code even to show its help.
func (c *invocation) loadsProject() bool {
	return slices.Contains([]string{"node", "python", "build"}, c.entry.File) && !slices.Contains([]string{
		"node", "npm", "python3", "pip", "uv", "rustc", "java", "javac", "gcc", "g++", "cc", "clang", "clang++",
		"make", "cmake", "ninja", "ruby", "perl", "php", "swift",
	}, c.key[0])
}

func (c *invocation) addHelpNeed() {
	n := need.Need{Capability: need.Exactly(need.Run, need.Shell, helpSegment,
		c.buildSegment("", append(slices.Clone(c.key), c.words[len(c.words)-1].text)))}
	n.Wider = []need.Width{{Name: "help", Capability: buildShellSubtree(need.Run, []string{helpSegment})}}
	n.Suggested = 1
	c.addNeeds(n)
}

// isSelfContained reports whether the command's own words and input say all that it will do.
func (c *invocation) isSelfContained() bool {
	isKnown := !slices.ContainsFunc(c.words, func(w word) bool { return !w.isStatic() || w.text == substitutedFile })
	return isKnown && c.dir != "" && !c.disk.wrote && (c.input.terminal || (c.input.text != nil && !c.input.text.unknown))
}

// addInlineCodeNeed records code that matches only itself, whatever is around it.
func (c *invocation) addInlineCodeNeed(env []string) {
	words := slices.Concat(env, c.program, listTexts(c.words[1:]))
	display, identity := quoteWords(redact.Words(c.redactSecrets(words))), c.normalizePath(c.dir,
		".")+"\x00"+quoteWords(words)
	if !c.input.terminal {
		redactInput := c.masks().MaskInput
		if c.scriptOnInput || (c.hasOperandRole(table.Script) && len(c.args) == 0) {
			redactInput = redact.Text // it is code, even if a secret is spelled the same
		}
		display = display + " <<< " + redactInput(c.input.text.text)
		identity = identity + "\x00" + c.input.text.text
		c.scanForAdminCommands(c.input.text.text)
	}
	c.expandedBytes += len(identity)
	c.addNeeds(need.Need{Capability: need.Exactly(need.RunOpaque, need.Shell, need.NewHashedSegment(display, identity))})
}

// addRepositoryReadNeed adds needs for a command that reads the repository around its directory, but prints no
// untracked file.
func (c *invocation) addRepositoryReadNeed() {
	if c.dir == "" {
		c.unresolved = true
		return
	}
	root := c.findProjectRoot()
	if root == "" {
		root = c.dir
	}
	c.addFileNeed(need.Read, "", newLiteral(root), newShallowOptions())
}

// findSecrets returns the words that are masked among these, and the values in them.
func findSecrets(words []string) map[string]bool {
	var secrets map[string]bool
	for i, display := range redact.Words(words) {
		if before, after, masked := strings.Cut(display, redact.Placeholder); masked && display != words[i] {
			if secrets == nil {
				secrets = map[string]bool{}
			}
			secrets[strings.TrimSuffix(strings.TrimPrefix(words[i], before), after)] = true
		}
	}
	return secrets
}

// redactSecrets masks what is known to be secret from where it stood in the command, though it may stand elsewhere now.
func (c *invocation) redactSecrets(words []string) []string {
	words = c.redactAssignments(words)
	for i, text := range words {
		_, value, _ := strings.Cut(text, "=")
		_, inner, _ := strings.Cut(value, "=")
		for _, end := range []string{text, value, inner, text[strings.LastIndexAny(text, ":=%")+1:]} {
			if end != "" && c.secrets[end] {
				words[i] = strings.TrimSuffix(text, end) + redact.Placeholder
				break
			}
		}
	}
	return words
}

// redactAssignments masks each NAME=VALUE that the script goes on to use as a secret.
func (w *walker) redactAssignments(words []string) []string {
	words = slices.Clone(words)
	for i, text := range words {
		if name, value, assigns := strings.Cut(text, "="); assigns && w.masks().Assigns(name, value) {
			words[i] = name + "=" + redact.Placeholder
		}
	}
	return words
}

// buildSegment returns words as one segment that contains no secret.
func (c *invocation) buildSegment(prefix string, words []string) string {
	display := redact.Words(c.redactSecrets(slices.Concat(c.key[:1], words)))[1:]
	return need.NewHashedSegment(prefix+quoteWords(display), prefix+quoteWords(words))
}
