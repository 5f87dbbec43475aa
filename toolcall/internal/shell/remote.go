package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// remoteReadGroup is the width of all read-only commands on one host or in one container.
const remoteReadGroup = "remote read-only"

// A remoteCommand is a launcher's arguments, split at the start of the nested command.
type remoteCommand struct {
	// selectors are the launcher's flags that choose a server or an account.
	selectors []string
	// target is the launcher's other flags, then the host or container.
	target  []string
	command []word
	// workingDir is empty for the target's default directory.
	workingDir string
}

// addRemoteNeeds records a remote command that only reads, queries or checks, at widths that name its target.
// It returns false for any other command.
func (c *invocation) addRemoteNeeds(env []string) bool {
	remote, ok := c.splitRemoteCommand()
	if !ok || !c.isSelfContained() || printsVariable(remote.command) {
		return false
	}
	w := c.newRemoteWalker()
	dir := w.place.Cwd
	if remote.workingDir != "" {
		dir = w.place.Resolve(dir, remote.workingDir)
	}
	if c.entry.Nests == table.Host {
		w.walkRemoteScript(strings.Join(listTexts(remote.command), " "), dir)
	} else {
		w.walkProgram(remote.command, state{dirs: []string{dir}}, launchContext{})
	}
	c.chargeWork(w)

	prefix := c.buildRemotePrefix(env, remote)
	var needs []need.Need
	var labels [][]string
	for _, n := range w.needs {
		labels = append(labels, n.Commands()...)
		switch {
		case w.isInspection(n):
			needs = append(needs, c.buildInspectionNeed(prefix, w.summarizeInspection(n)))
		case isQuery(n), c.entry.Nests != table.Host && w.isCheck(n):
			qualified, ok := qualifyRemoteNeed(n, prefix, w.normalizePath(dir, "."))
			if !ok {
				return false
			}
			needs = append(needs, qualified)
		default:
			return false
		}
	}
	if c.limitExceeded {
		return false
	}
	if needs == nil {
		needs = append(needs, c.buildInspectionNeed(prefix, append([]string{need.Run}, listTexts(remote.command)...)))
	}
	// Refusals and ceiling rules may name the command as a whole.
	whole := c.collectNeeds(func() {
		if c.inline {
			c.addInlineCodeNeed(env)
		} else {
			c.addRunNeeds(env)
		}
	})
	c.commands = slices.Concat(c.commands, labels)
	for _, n := range needs {
		for _, original := range whole {
			n.IndirectNeeds = append(n.IndirectNeeds, need.Need{Capability: original.Capability})
		}
		c.addNeeds(n)
	}
	return true
}

// splitRemoteCommand returns false unless the start of the nested command is certain.
func (c *invocation) splitRemoteCommand() (remoteCommand, bool) {
	isExec := c.entry.Nests == table.Container && c.key[len(c.key)-1] == "exec"
	switch {
	case c.key[0] == "sail" && len(c.key) == 1:
		return c.splitSailCommand()
	case c.untrusted:
		return remoteCommand{}, false
	case isExec && (c.key[0] == "kubectl" || c.key[0] == "oc"):
		return c.splitAtDoubleDash()
	case c.entry.Nests == table.Host, isExec && c.entry.Reader == "mounts":
		return c.splitAfterName()
	}
	return remoteCommand{}, false
}

// splitAfterName is for a launcher whose first operand is the host or container.
func (c *invocation) splitAfterName() (remote remoteCommand, ok bool) {
	first := slices.IndexFunc(c.args, func(a argument) bool { return a.flag == nil && !a.roles.Has(table.Name) })
	if first < 0 || strings.HasPrefix(c.args[first].text, "-") || c.startsTestCommand(c.args[first:]) {
		return remote, false
	}
	program := c.args[first].text
	var name string
	for _, arg := range c.args[:first] {
		switch {
		case arg.text == program:
			return remote, false // the search for program below would stop here
		case arg.flag == nil:
			name = arg.text
		case arg.flag.Class == table.IgnoredFlag, c.isSSHOption(arg, sshTimingOptions):
		case arg.flag.Class == table.SelectingFlag:
			remote.selectors = append(remote.selectors, arg.flag.Name, arg.text)
		case arg.flag.Class == table.DefaultFlag, c.isSSHOption(arg, sshAuthenticationOptions):
			remote.target = append(remote.target, strings.TrimSuffix(arg.flag.Name+"="+arg.text, "="))
			if arg.flag.Name == "-w" {
				remote.workingDir = arg.text
			}
		default:
			return remote, false
		}
	}
	if slices.Contains(c.key, program) {
		return remote, false
	}
	remote.target = append(remote.target, name)
	remote.command = c.words[slices.Index(listTexts(c.words), program):]
	return remote, true
}

// startsTestCommand reports whether widenToTests applies to a container's arguments.
func (c *invocation) startsTestCommand(args []argument) bool {
	var given []string
	for _, arg := range args[:min(len(args), maxTestWords)] {
		given = append(given, arg.text)
		if c.entry.Reader == "mounts" && c.isTestCommand(given) {
			return true
		}
	}
	return false
}

// Neither kind of ssh option changes the destination or runs a command.
var (
	sshTimingOptions = []string{
		"connecttimeout", "connectionattempts", "serveraliveinterval", "serveralivecountmax", "batchmode", "loglevel",
	}
	sshAuthenticationOptions = []string{
		"stricthostkeychecking", "userknownhostsfile", "identitiesonly", "passwordauthentication",
		"preferredauthentications",
	}
)

func (c *invocation) isSSHOption(arg argument, options []string) bool {
	name, _, _ := strings.Cut(strings.ToLower(arg.text), "=")
	return c.entry.Nests == table.Host && arg.flag.Name == "-o" && slices.Contains(options, name)
}

func (c *invocation) splitAtDoubleDash() (remote remoteCommand, ok bool) {
	words := listTexts(c.words)
	separator := slices.Index(words, "--")
	if separator < 0 || separator == len(words)-1 {
		return remote, false
	}
	remote.command = c.words[separator+1:]
	isPreviousFlag := false
	for _, text := range words[1:separator] {
		isOptional := text == "exec" || slices.Contains([]string{"-i", "-t", "-it", "-ti", "--stdin", "--tty"}, text)
		if isPreviousFlag || !isOptional {
			remote.target = append(remote.target, text)
			isPreviousFlag = strings.HasPrefix(text, "-") && !strings.Contains(text, "=")
		}
	}
	// The flags may choose another cluster, so they belong in the program's segment.
	if slices.ContainsFunc(remote.target, func(text string) bool { return strings.HasPrefix(text, "-") }) {
		remote.selectors = remote.target
		remote.target = nil
	}
	// A last flag could take the separator as its value.
	return remote, !isPreviousFlag
}

// splitSailCommand expands the subcommands that Laravel Sail passes to its application container.
func (c *invocation) splitSailCommand() (remote remoteCommand, ok bool) {
	if len(c.words) < 2 {
		return remote, false
	}
	remote.command = c.words[1:]
	switch c.words[1].text {
	case "test":
		remote.command = slices.Concat([]word{newLiteral("php"), newLiteral("artisan")}, remote.command)
	case "artisan":
		remote.command = slices.Concat([]word{newLiteral("php")}, remote.command)
	case "php", "composer", "phpunit", "pest", "npm", "npx", "yarn", "pnpm", "bun", "node":
	default:
		return remote, false
	}
	return remote, true
}

// printsVariable reports whether command may print part of the target's environment, which often has credentials.
func printsVariable(command []word) bool {
	text := strings.Join(listTexts(command), " ")
	for _, rest := range strings.Split(text, "$")[1:] {
		if rest != "" && !strings.ContainsAny(rest[:1], "0123456789?'\" ./") {
			return true
		}
	}
	return strings.Contains(text, "printenv")
}

// buildRemotePrefix returns the segments that name the launcher and its target.
func (c *invocation) buildRemotePrefix(env []string, remote remoteCommand) []string {
	var prefix []string
	// The directory selects a Compose project, and is the base of a relative configuration file.
	usesDirectory := c.key[0] == "sail" || slices.Contains(c.key, "compose") || c.hasFlag("-F") || c.hasFlag("--kubeconfig")
	if directory := c.normalizePath(c.dir, "."); !c.isInProject() || (usesDirectory && directory != ".") {
		prefix = append(prefix, need.Segment(need.InDirectory+directory))
	}
	prefix = append(prefix, c.buildSegment("", slices.Concat(env, c.program, remote.selectors)))
	for _, subcommand := range c.key[1:] {
		prefix = append(prefix, c.buildSegment("", []string{subcommand}))
	}
	if remote.target != nil {
		prefix = append(prefix, c.buildSegment("", remote.target))
	}
	return prefix
}

// summarizeInspection returns the action of n, then its path or command. A refusal of one remote file
// then applies to every program that reads it.
func (w *walker) summarizeInspection(n need.Need) []string {
	if n.Action() == need.Run || (n.Action() == need.Read && n.Capability.Scope == kernel.Descendants) {
		return append([]string{need.Run}, n.Command...)
	}
	file := "/"
	for _, segment := range n.Capability.Resource.Path {
		file = path.Join(file, need.Text(segment))
	}
	return []string{n.Action(), strings.NewReplacer(w.place.Cwd, ".", w.place.Home, "~").Replace(file)}
}

// describeInspection returns "" if c is not a capability in remoteReadGroup.
func describeInspection(c kernel.Capability) string {
	segments := c.Resource.Path
	group := slices.Index(segments, need.Segment(need.InGroup+remoteReadGroup))
	if group < 0 || !slices.Equal(c.Actions, []string{need.Run}) {
		return ""
	}
	var launcher, locations []string
	for _, segment := range segments[:group] {
		switch text := need.Text(segment); {
		case strings.HasPrefix(text, need.InDirectory):
			locations = append(locations, " in "+strings.TrimPrefix(text, need.InDirectory))
		case strings.HasPrefix(text, need.Implied):
			locations = append(locations, " "+strings.TrimPrefix(text, need.Implied))
		default:
			launcher = append(launcher, text)
		}
	}
	effect := "run any read-only command"
	if c.Scope == kernel.Exact {
		action, object, _ := strings.Cut(need.Text(segments[len(segments)-1]), " ")
		effect = action + " `" + object + "`"
	}
	return effect + " through `" + strings.Join(launcher, " ") + "`" + strings.Join(locations, "")
}

func (c *invocation) buildInspectionNeed(prefix, summary []string) need.Need {
	group := append(slices.Clone(prefix), need.Segment(need.InGroup+remoteReadGroup))
	exact := append(slices.Clone(group), need.PlainForm, c.buildSegment("", summary))
	return need.Need{
		Capability: need.Exactly(need.Run, need.Shell, exact...),
		Wider:      []need.Width{{Name: "group", Capability: buildShellSubtree(need.Run, group)}},
		Suggested:  1,
	}
}

// qualifyRemoteNeed puts prefix in place of the directory segment of n. It returns false if n does not run in dir.
func qualifyRemoteNeed(n need.Need, prefix []string, dir string) (need.Need, bool) {
	qualify := func(c kernel.Capability) kernel.Capability {
		segments := slices.Clone(prefix)
		for _, segment := range c.Resource.Path[1:] {
			if need.IsComplete(segment) {
				segment = need.Segment(strings.ReplaceAll(need.Text(segment), dir+"/", "./"))
			}
			segments = append(segments, segment)
		}
		c.Resource.Path = segments
		return c
	}
	if n.Capability.Resource.Path[0] != need.Segment(need.InDirectory+dir) {
		return need.Need{}, false
	}
	qualified := need.Need{Capability: qualify(n.Capability), Suggested: n.Suggested}
	for _, width := range n.Wider {
		qualified.Wider = append(qualified.Wider, need.Width{Name: width.Name, Capability: qualify(width.Capability)})
	}
	return qualified, true
}

func isWideRunNeed(n need.Need) bool { return n.Action() == need.Run && n.Suggested > 0 }

func isQuery(n need.Need) bool {
	return isWideRunNeed(n) && slices.Contains(n.Capability.Resource.Path, need.Segment(need.OfKind+readOnlyQueries))
}

// isCheck reports whether n runs a toolchain program that the table describes, or a task such as "npm run lint".
func (w *walker) isCheck(n need.Need) bool {
	if !isWideRunNeed(n) || len(n.Command) == 0 || !w.isToolchain(n.Command[0]) {
		return false
	}
	segments := n.Capability.Resource.Path
	form := slices.IndexFunc(segments, func(s string) bool { return strings.HasPrefix(need.Text(s), need.InShape) })
	if form < 0 {
		return true
	}
	// The task is the last name, or the first argument of a script.
	arguments := strings.Fields(strings.TrimPrefix(need.Text(segments[form]), need.InShape))
	return slices.ContainsFunc(append(arguments[:min(1, len(arguments))], need.Text(segments[form-1])), func(task string) bool {
		words := redact.SplitName(task)
		return !strings.Contains(task, "/") && len(words) > 0 && table.MatchesAny(words[0], checkTaskPatterns...)
	})
}

// isInspection reports whether n, a need of a remote command, only reads and cannot reach a secret by name.
func (w *walker) isInspection(n need.Need) bool {
	switch n.Action() {
	case need.List:
		return true
	case need.Read:
		if n.Capability.Scope == kernel.Descendants {
			// The secrets in a remote tree cannot be seen.
			return !slices.ContainsFunc(n.Commands(), printsFileContents)
		}
		return w.isOrdinaryRemoteFile(n.Capability.Resource.Path)
	}
	if !isWideRunNeed(n) {
		return false
	}
	segments := n.Capability.Resource.Path
	if segments[0] == need.MachineTools {
		return true
	}
	if len(segments) < 3 || !w.isLocalInvocation(segments[1]) {
		return false
	}
	return segments[1] == "journalctl" || slices.Contains(segments, need.Segment(need.InGroup+"read-only"))
}

// printsFileContents returns false for the git commands that print only names and history.
func printsFileContents(command []string) bool {
	if len(command) < 2 || command[0] != "git" {
		return true
	}
	switch command[1] {
	case "rev-parse", "branch", "describe":
		return false
	case "status", "log":
		return slices.ContainsFunc(command[2:], func(text string) bool {
			return !isDigits(strings.TrimPrefix(text, "-")) &&
				!slices.Contains([]string{"--oneline", "--stat", "-n", "-s", "-b", "-sb", "--short", "--porcelain"}, text)
		})
	}
	return true
}

// isLocalInvocation reports whether a program's segment has no assignment, path or flag that selects another server.
func (w *walker) isLocalInvocation(segment string) bool {
	words := strings.Fields(need.Text(segment))
	if len(words) == 0 || w.table.Find(words[0]) == nil || !need.IsComplete(segment) {
		return false
	}
	for i := 1; i < len(words); i++ {
		switch words[i] {
		case "-f", "-p", "-n":
			i++
		case "-A", "--user":
		default:
			return false
		}
	}
	return true
}

// publicSystemFiles are the entries of /etc that a read-only width covers. A server's other settings often contain
// credentials, under names that do not show it.
var publicSystemFiles = []string{
	"hosts", "hostname", "*-release", "*_version", "issue", "resolv.conf", "nsswitch.conf", "passwd", "group", "timezone",
	"sysctl.*", "logrotate.*", "nginx", "apache2", "httpd",
}

func (w *walker) isOrdinaryRemoteFile(segments []string) bool {
	names := make([]string, len(segments))
	for i, segment := range segments {
		names[i] = need.Text(segment)
		// A glob is not expanded, so it could match a secret.
		isLogName := i == len(segments)-1 && path.Ext(names[i]) == ".log"
		if strings.ContainsAny(names[i], "*?[") && !isLogName {
			return false
		}
	}
	if i := slices.Index(names, "etc"); i >= 0 && i+1 < len(names) && !table.MatchesAny(names[i+1], publicSystemFiles...) {
		return false
	}
	// The working directory is unknown, so a relative path may start at the root, as etc/shadow does.
	for depth, directory := range strings.Split(strings.TrimPrefix(w.place.Cwd, "/"), "/") {
		if depth+1 >= len(names) || names[depth] != directory {
			break
		}
		isUserHome := depth == 0 && names[1] == "dev"
		needs := w.place.BuildNeeds(need.Read, "", "/"+strings.Join(names[depth+1:], "/"), false)
		if !isUserHome && slices.ContainsFunc(needs, func(n need.Need) bool { return n.Action() != need.Read }) {
			return false
		}
	}
	return true
}
