package shell

import (
	"slices"
	"strings"
)

const (
	// lastJobName is the variable that holds the process id of the last background command.
	lastJobName = "!"
	// ownJobDescription stands in a need for that process id.
	ownJobDescription = "a background job of the same command"
)

// predictTypedOutput works out what is known of the output of a program that prints a time, process ids or the
// current branch.
func (c *invocation) predictTypedOutput() {
	if !slices.Contains([]string{"date", "git", "lsof", "pgrep", "pidof"}, c.key[0]) || c.untrusted ||
		slices.ContainsFunc(c.words, func(w word) bool { return !w.isStatic() }) {
		return
	}
	switch {
	case c.key[0] == "date":
		c.predictTime()
	case c.substitutionDepth > 0 && c.printsCurrentBranch():
		if branch := c.findKnownBranch(); branch != "" {
			c.output = stream{text: &value{text: branch + "\n"}}
		}
	case c.printsProcessIDs():
		c.output = stream{text: &value{unknown: true, processes: "the output of " + quoteWords(listTexts(c.words))}}
	}
}

// predictTime gives a template to a format of numeric fields, such as +%Y%m%d-%H%M%S.
func (c *invocation) predictTime() {
	operands := c.listOperands()
	if len(operands) != 1 || len(c.args) != 1+len(c.findFlags("-u")) || !strings.HasPrefix(operands[0].text, "+%") {
		return
	}
	number := string(numberTemplate)
	var result strings.Builder
	for field := range strings.SplitSeq(operands[0].text[len("+%"):], "%") {
		if field == "" || !strings.ContainsAny(field[:1], "sNYymdjHMSFT") || strings.Trim(field[1:], "-_.:TZ") != "" {
			return
		}
		result.WriteString(number + field[1:])
	}
	isNumber := c.output.text != nil && c.output.text.number
	c.output = stream{text: &value{unknown: true, number: isNumber, template: template(result.String())}}
}

func (c *invocation) printsCurrentBranch() bool {
	return slices.Contains([]string{
		"git branch --show-current", "git rev-parse --abbrev-ref HEAD", "git symbolic-ref --short HEAD",
		"git symbolic-ref --short -q HEAD", "git symbolic-ref -q --short HEAD", "git symbolic-ref --quiet --short HEAD",
	}, quoteWords(listTexts(c.words)))
}

// findKnownBranch returns the branch that is checked out at this point, or "" if that is not certain.
func (c *invocation) findKnownBranch() string {
	if c.dir == "" || c.nestedSeen != nil || len(c.listEnvironment(false)) > 0 || !c.consumeBudget(gitQueryCost) {
		return ""
	}
	if c.disk.head != (head{}) {
		branch, _ := c.findSwitchedBranch()
		return branch
	}
	repository := c.place.FindRepository(c.dir)
	if repository == nil || !c.isDir(c.dir, ".") {
		return ""
	}
	branch, err := repository.ReadCurrentBranch()
	if err != nil {
		return ""
	}
	return branch
}

// printsProcessIDs reports whether the command prints only the ids of the processes that its arguments select.
func (c *invocation) printsProcessIDs() bool {
	switch c.key[0] {
	case "lsof":
		return c.hasFlag("-t") && c.hasFlag("-i")
	case "pgrep":
		return !c.hasFlag("-a", "-l", "-c", "-d", "-F")
	}
	return c.key[0] == "pidof" && !c.hasFlag("-S")
}
