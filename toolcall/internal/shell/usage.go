package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

var (
	// messagingVerbs mark a command whose identifiers may be recipients, so that only its prose may vary.
	messagingVerbs = []string{
		"send", "notify", "post", "reply", "message", "msg", "mail", "email", "dm", "chat", "broadcast", "invite",
		"share", "assign", "forward", "tell",
	}
	// dispatchVerbs mark a subcommand whose identifiers select the job or function that it runs.
	dispatchVerbs = []string{"run", "rerun", "start", "launch", "trigger", "invoke", "dispatch", "call"}
	// unlearnableWords add to highRiskWords the commands that run code, move money or change access.
	unlearnableWords = []string{
		"exec", "execute", "eval", "sh", "shell", "ssh", "sql", "install", "sudo", "admin", "amount", "price",
		"payment", "payout", "purchase", "order", "trade", "swap", "mint", "burn", "rotate", "impersonate", "discard",
		"detach", "unpublish", "deprovision", "decommission", "void", "abort", "halt", "block", "lock", "unlock",
	}
	// dryRunWords mark a flag that a learned width must never make optional.
	dryRunWords = []string{"dry", "dryrun", "noop", "simulate", "preview", "check", "sandbox", "local"}
)

// A usageBuilder collects the arguments of one invocation.
type usageBuilder struct {
	*invocation
	// subcommands are the leading plain words, and dryRunFlags the flags that belong in the family too.
	subcommands, dryRunFlags []string
	// arguments have their values as given, not yet as segments.
	arguments []need.Argument
}

// buildUsage returns the command as named arguments, or nil if repeated approvals must not widen it.
// program and flags are the words that already qualify its need.
func (c *invocation) buildUsage(program, flags []string) *need.Usage {
	if !c.isLearnable() {
		return nil
	}
	b := usageBuilder{invocation: c}
	var operands []*argument
	for i := range c.args {
		switch arg := &c.args[i]; {
		case arg.roles.Has(table.Name, table.Script, table.Dir):
		case arg.flag == nil && arg.roles.Has(table.Argument):
			operands = append(operands, arg)
		case arg.flag == nil:
			return nil
		case arg.flag.Class == table.DefaultFlag:
			flags = append(slices.Clip(flags), strings.TrimSuffix(arg.flag.Name+"="+arg.text, "="))
		}
	}
	b.parseOperands(operands)
	if len(b.arguments) == 0 || !b.applyRiskWords() {
		return nil
	}

	var family []string
	if directory := c.normalizeProjectPath("."); directory != "." {
		family = append(family, need.Segment(need.InDirectory+directory))
	}
	family = append(family, c.buildSegment("", slices.Concat(program, c.key[1:], c.names)))
	for _, words := range [][]string{flags, slices.Concat(b.subcommands, b.dryRunFlags)} {
		if len(words) > 0 {
			family = append(family, c.buildSegment("", words))
		}
	}
	for i := range b.arguments {
		if value := b.arguments[i].Value; value != "" {
			b.arguments[i].Value = need.Segment(value)
		}
	}
	usage := &need.Usage{Family: family, Arguments: b.arguments}
	if usage.Validate() != nil {
		return nil
	}
	return usage
}

// isLearnable reports whether the command is an unknown program or a project's script, all of whose input is its
// own unmasked words.
func (c *invocation) isLearnable() bool {
	_, hasImplicitTarget := findPlatform(c.key[0])
	switch {
	case !c.hasOperandRole(table.Argument), c.entry.Nests != "", c.nestedSeen != nil, hasImplicitTarget:
		return false
	case c.implied != nil, c.repeatedNames != nil, !c.input.terminal, len(c.args) > 2*need.MaxArguments:
		return false
	case !slices.Contains([]string{"", "node", "python", "build", "go"}, c.entry.File) && c.entry.Reader != "shell":
		return false
	case slices.ContainsFunc(c.words, func(w word) bool { return !w.isStatic() || w.text == substitutedFile }):
		return false
	}
	words := listTexts(c.words)
	return slices.Equal(redact.Words(c.redactSecrets(words)), words)
}

// parseOperands names each argument. The word after a flag may be its value or an operand: it is named by the flag
// either way.
func (b *usageBuilder) parseOperands(operands []*argument) {
	if len(operands) > 0 && operands[0].text == "--" && b.known {
		// It ends the launcher's own flags, as in "npm run show -- list".
		b.subcommands = append(b.subcommands, "--")
		operands = operands[1:]
	}
	for len(operands) > 0 && isSubcommand(operands[0].text) {
		b.subcommands = append(b.subcommands, operands[0].text)
		operands = operands[1:]
	}
	position, flagsEnded := 0, false
	for i := 0; i < len(operands); i++ {
		arg := operands[i]
		flag, value, attached := strings.Cut(arg.text, "=")
		switch {
		case flagsEnded || arg.text == "--":
			// What follows may be another command.
			flagsEnded = true
			position++
			b.addArgument(strconv.Itoa(position), quoteWord(arg.text), need.Bound)
		case position == 0 && len(b.subcommands) == 0 && isSubcommand(strings.TrimRight(arg.text, "0123456789")) &&
			arg.text == strings.ToLower(arg.text) && !strings.ContainsAny(arg.text, "-_"):
			// A first word such as "ec2" may be a subcommand.
			position++
			b.addArgument(strconv.Itoa(position), quoteWord(arg.text), need.Bound)
		case !strings.HasPrefix(arg.text, "-"):
			position++
			b.addValue(strconv.Itoa(position), arg.text, arg)
		case containsAny(redact.SplitName(flag), dryRunWords), arg.text == "-n" && !hasValue(operands[i+1:]):
			b.dryRunFlags = append(b.dryRunFlags, arg.text)
		case attached:
			b.addValue(flag, value, arg)
		case hasValue(operands[i+1:]):
			i++
			b.addValue(flag, operands[i].text, operands[i])
		default:
			b.addArgument(flag, "", need.Bound)
		}
	}
}

func hasValue(rest []*argument) bool { return len(rest) > 0 && !strings.HasPrefix(rest[0].text, "-") }

// isSubcommand reports whether text is a word without digits, such as "show", "mark-read" or "db:status".
func isSubcommand(text string) bool {
	return text != "" && text[0] != '-' && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz-_:") == ""
}

// addValue records one operand or flag value, or each of its fields if it is a JSON object.
func (b *usageBuilder) addValue(name, value string, arg *argument) {
	if b.isGuardedArgument(arg) {
		b.addArgument(name, quoteWord(value), need.Bound)
		return
	}
	fields, isObject := flattenJSON(value)
	if !isObject {
		b.addArgument(name, quoteWord(value), b.classifyWord(name, value))
		return
	}
	for _, field := range fields {
		argumentType := need.Bound
		if field.scalar != "" && !isBoundName(name) {
			argumentType = classifyNamedValue(field.name, field.scalar)
		}
		b.addArgument(name+"."+field.name, field.source, argumentType)
	}
}

// addArgument numbers a repeated name. Project files under one flag are one argument, however many there are.
func (b *usageBuilder) addArgument(name, value string, argumentType need.ArgumentType) {
	unique := name
	for count := 2; ; count++ {
		i := slices.IndexFunc(b.arguments, func(a need.Argument) bool { return a.Name == unique })
		if i < 0 {
			break
		}
		if argumentType == need.ProjectPath && b.arguments[i].Type == need.ProjectPath {
			b.arguments[i].Value += " " + value
			return
		}
		unique = name + " #" + strconv.Itoa(count)
	}
	b.arguments = append(b.arguments, need.Argument{Name: unique, Value: value, Type: argumentType})
}

// applyRiskWords reports false if a word outside prose and project files marks the command as risky. In a command
// that sends a message or starts a job, it binds everything but the prose.
func (b *usageBuilder) applyRiskWords() bool {
	command := slices.Concat(b.key, b.subcommands, b.dryRunFlags)
	for _, name := range b.names {
		command = append(command, name[strings.LastIndex(name, "/")+1:])
	}
	var names []string
	for _, arg := range b.arguments {
		names = append(names, arg.Name)
		if arg.Type != need.Prose && arg.Type != need.ProjectPath {
			command = append(command, arg.Value)
		}
	}
	commandWords := redact.SplitName(strings.Join(command, " "))
	for _, word := range slices.Concat(commandWords, redact.SplitName(strings.Join(names, " "))) {
		if slices.Contains(unlearnableWords, word) || (hasHighRiskWord(word) && !slices.Contains(messagingVerbs, word)) {
			return false
		}
	}
	hasProse := slices.ContainsFunc(b.arguments, func(a need.Argument) bool { return a.Type == need.Prose })
	sendsMessage := containsAny(commandWords, messagingVerbs) || (hasProse && !containsAny(commandWords, annotationWords))
	if sendsMessage || containsAny(redact.SplitName(strings.Join(b.subcommands, " ")), dispatchVerbs) {
		for i := range b.arguments {
			if b.arguments[i].Type != need.Prose {
				b.arguments[i].Type = need.Bound
			}
		}
	}
	return true
}
