package shell

import (
	"slices"
	"strings"

	toolfunction "github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// analyzeGitHub analyzes a command of gh.
func (c *invocation) analyzeGitHub() {
	c.bindImplicitPullRequest()
	c.analyzeGhCommand()
	c.bindBotCommands()
}

// bindImplicitPullRequest names the branch whose pull request gh acts on when it is given none.
func (c *invocation) bindImplicitPullRequest() {
	if len(c.key) != 3 || c.key[1] != "pr" || len(c.listOperands()) > 0 || c.hasFlag("-H") || c.isHelpRequest() ||
		slices.Contains([]string{"list", "ls", "status", "checkout"}, c.key[2]) {
		return
	}
	// Where the approval spans pull requests, a branch in doubt is no reason to ask.
	if c.width == "" && (c.disk.head != head{} || !c.isDir(c.dir, ".")) {
		return
	}
	if branch := c.resolveCurrentBranch(); branch != "" {
		c.implied = []string{branch}
	}
}

// bindImplicitMergeRequest names the branch that glab acts on, unless the subcommand is followed by a number.
func (c *invocation) bindImplicitMergeRequest() {
	if !slices.Equal(c.key, []string{"glab", "mr"}) && !slices.Equal(c.key, []string{"glab", "ci"}) || c.isHelpRequest() {
		return
	}
	if len(c.args) > 1 && c.args[1].text != "" && strings.Trim(c.args[1].text, "0123456789") == "" {
		return
	}
	if branch := c.resolveCurrentBranch(); branch != "" {
		c.implied = []string{branch}
	}
}

// bindBotCommands binds the approval to a body that commands a bot.
func (c *invocation) bindBotCommands() {
	isComment := slices.ContainsFunc(c.key, func(name string) bool { return name == "comment" || name == "review" })
	for i := range c.args {
		arg := &c.args[i]
		if arg.flag == nil || !arg.roles.Has(table.Prose) {
			continue
		}
		body, known := c.loadBody(arg)
		switch {
		case hasBotCommand(body), (isComment || c.key[1] == "api") && hasBareCommand(body):
			c.addContentsNeed("a command to a bot", body, false)
			if !known {
				c.addOneTimeNeed()
			}
		case !known && body == "" && isComment && c.isDir(c.startDir, "."):
			c.addOneTimeNeed()
		}
	}
}

// hasBotCommand applies the rule for a tool's prose, but lets code pass, since quoting it is normal on GitHub.
// A mention counts, because a bot's name looks like a person's.
func hasBotCommand(body string) bool {
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		links, isProse := toolfunction.ParseProse(line)
		isMention := func(link string) bool { return strings.HasPrefix(link, "@") && !strings.Contains(link, "/") }
		if slices.ContainsFunc(links, isMention) ||
			!isProse && strings.IndexAny(line, "/!") == 0 && !strings.HasPrefix(line, "//") {
			return true
		}
	}
	return false
}

// hasBareCommand reports whether a line is a lowercase name and a command verb, as in "atlantis apply".
func hasBareCommand(body string) bool {
	verbs := []string{"apply", "plan", "unlock", "import", "destroy", "deploy", "merge", "release", "rollback", "r+", "try"}
	for line := range strings.Lines(body) {
		words := strings.Fields(line)
		if len(words) > 1 && words[0] == strings.ToLower(words[0]) && words[0][0] >= 'a' &&
			slices.Contains(verbs, words[1]) {
			return true
		}
	}
	return false
}

// loadBody returns the text of a prose argument, or its known start.
func (c *invocation) loadBody(arg *argument) (body string, known bool) {
	if arg.roles.Has(table.Read) {
		return c.loadText(arg.word)
	}
	body = arg.text
	if arg.unknown {
		body = arg.knownPrefix
	}
	if c.key[1] == "api" {
		_, body, _ = strings.Cut(body, "=")
	}
	return body, !arg.unknown
}
