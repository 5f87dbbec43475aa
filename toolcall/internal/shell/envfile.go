package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// secretFilePrefix starts the path of a need to pass a secret file to a program.
const secretFilePrefix = "(secret) "

// environmentWords name the tasks and programs that print their environment or evaluate code.
var environmentWords = []string{
	"env", "printenv", "environ", "environment", "config", "print", "dump", "debug", "inspect", "repl", "eval",
	"console", "shell", "tinker", "sh", "bash", "zsh", "echo", "printf", "set", "export",
}

// passEnvironmentFiles calls record. If the program loads a secret file into its environment and is not known to
// print it, the need to read that file becomes a need to pass it to this program.
func (c *invocation) passEnvironmentFiles(record func()) {
	files, otherWords := c.splitEnvironmentFiles()
	if files == nil || c.nestedSeen != nil {
		record()
		return
	}
	needs := c.collectNeeds(record)
	if receiver, ok := c.identifyReceiver(needs, otherWords); ok {
		for _, file := range files {
			c.replaceReadNeed(needs, file, receiver, otherWords)
		}
	}
	outer := c.commands
	for _, n := range needs {
		c.commands = n.Commands()
		c.addNeeds(n)
	}
	c.commands = outer
}

// splitEnvironmentFiles returns the values of the flags that load an env file, and the other arguments.
func (c *invocation) splitEnvironmentFiles() (files, otherWords []string) {
	flags := []string{"--env-file", "--env-file-if-exists", "--envfile"}
	switch c.key[0] {
	case "dotenv":
		flags = append(flags, "-e", "-f")
	case "dotenvx":
		flags = append(flags, "-f")
	}
	for i := 1; i < len(c.words); i++ {
		text := c.words[i].text
		flag, file, attached := strings.Cut(text, "=")
		if text == "--" {
			return files, append(otherWords, listTexts(c.words[i:])...)
		}
		if !slices.Contains(flags, flag) || (!attached && i == len(c.words)-1) {
			otherWords = append(otherWords, text)
			continue
		}
		if !attached {
			i++
			file = c.words[i].text
		}
		files = append(files, file)
	}
	return files, otherWords
}

// identifyReceiver returns a segment that stands for the suggested widths of the run needs among needs.
// It returns false if the command has inline code, is approved only once, or may print its environment.
func (c *invocation) identifyReceiver(needs []need.Need, otherWords []string) (segment string, ok bool) {
	if !c.isSelfContained() || !c.input.terminal || !c.loadsEnvironmentFile(needs, otherWords) {
		return "", false
	}
	var display, identity []string
	for _, n := range needs {
		if n.Capability.Resource.Namespace != need.Shell {
			continue
		}
		if (n.Action() != need.Run && n.Action() != need.RunUnusual) || n.Suggested == need.Once {
			return "", false
		}
		width := n.Widths()[n.Suggested].Capability
		identity = append(identity, need.Format(width))
		for _, segment := range width.Resource.Path {
			if text := need.Text(segment); !strings.HasPrefix(text, "(") {
				display = append(display, text)
			}
		}
	}
	return need.NewHashedSegment(strings.Join(display, " "), strings.Join(identity, "\x00")), identity != nil
}

// loadsEnvironmentFile reports whether the programs are of a kind that uses an env file without printing it.
func (c *invocation) loadsEnvironmentFile(needs []need.Need, otherWords []string) bool {
	if c.entry.File == "cloud" && c.entry.Reader == "mounts" {
		operands := c.listOperands()
		if c.hasFlag("--entrypoint") || c.hasFlagClass(table.UnknownFlag) || c.width == "once" {
			return false
		}
		// Either the image's own command runs, or the one that is given.
		var command []string
		for _, arg := range operands[min(1, len(operands)):] {
			command = append(command, arg.text)
		}
		return command == nil || (c.isToolchain(command[0]) && !mentionsEnvironment(command))
	}
	if len(c.key) == 3 && c.key[1] == "compose" {
		return slices.Contains([]string{"up", "down", "build", "pull", "start", "restart", "stop", "ps", "logs"}, c.key[2])
	}
	if c.key[0] == "dotenv" || c.key[0] == "dotenvx" {
		// Without a command these print the file's values.
		separator := slices.Index(otherWords, "--")
		if separator < 0 || slices.ContainsFunc(otherWords[:separator], func(text string) bool { return text != "run" }) {
			return false
		}
	}
	return !mentionsEnvironment(otherWords) && !slices.ContainsFunc(needs, func(n need.Need) bool {
		// A program with only file needs, such as cat, prints or copies what it is given.
		if len(n.Command) == 0 {
			return true
		}
		entry := c.table.Find(filepath.Base(n.Command[0]))
		isLauncher := entry != nil && entry.Reader == "unlisted"
		return entry != nil && !isLauncher && !c.isToolchain(n.Command[0])
	})
}

// mentionsEnvironment reports whether a subcommand, task or program among words is named after environmentWords.
func mentionsEnvironment(words []string) bool {
	return slices.ContainsFunc(words, func(text string) bool {
		name := filepath.Base(text)
		nameWords := redact.SplitName(strings.TrimSuffix(name, filepath.Ext(name)))
		isTestFile := containsAny(nameWords, []string{"test", "spec"})
		return !strings.HasPrefix(text, "-") && !isTestFile && containsAny(nameWords, environmentWords)
	})
}

// replaceReadNeed replaces the need to read file in needs, unless another argument names that file too.
func (c *invocation) replaceReadNeed(needs []need.Need, file, receiver string, otherWords []string) {
	name := strings.ToLower(filepath.Base(c.place.Resolve(c.dir, file)))
	reads := c.buildFileNeeds(need.Read, c.dir, file, nil)
	// A program may print the lines of another format, such as a key, as parse errors.
	isEnvironmentFile := strings.Contains(name, "env") || strings.Contains(name, ".vars")
	if !isEnvironmentFile || len(reads) != 1 || reads[0].Action() != need.ReadSecret {
		return
	}
	isSameNeed := func(n need.Need) bool { return need.Format(n.Capability) == need.Format(reads[0].Capability) }
	for _, text := range otherWords {
		for _, path := range findPossiblePaths(text) {
			if !c.consumeBudget(1) || slices.ContainsFunc(c.buildFileNeeds(need.Read, c.dir, path, nil), isSameNeed) {
				return
			}
		}
	}
	index := slices.IndexFunc(needs, isSameNeed)
	if index < 0 {
		return
	}
	read := needs[index]
	path := c.normalizePath(c.dir, file)
	segment := need.NewHashedSegment(secretFilePrefix+redact.Text(path), secretFilePrefix+path)
	needs[index] = need.Need{
		Capability:    need.Exactly(need.PassSecret, need.Shell, segment, receiver),
		Command:       read.Command,
		OtherCommands: read.OtherCommands,
		// Refusals and ceiling rules on the file still apply.
		IndirectNeeds: []need.Need{read},
	}
}

// describePassedSecret returns "" if c is not a capability to pass one secret file to one program.
func describePassedSecret(c kernel.Capability) string {
	path := c.Resource.Path
	if len(path) != 2 || !slices.Equal(c.Actions, []string{need.PassSecret}) {
		return ""
	}
	return "pass the secret file " + strings.TrimPrefix(need.Text(path[0]), secretFilePrefix) + " to `" +
		need.Text(path[1]) + "`"
}
