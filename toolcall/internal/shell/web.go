package shell

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// analyzeDownload analyzes curl and wget, whose flags say whether an address is fetched or sent to.
func (c *invocation) analyzeDownload() {
	action := need.Fetch
	if c.hasFlag("--data", "--data-urlencode", "--form", "--form-string", "--upload-file", "--post-data", "--post-file") ||
		slices.ContainsFunc(c.findFlags("--header"), overridesMethod) {
		action = need.Send
	}
	for _, method := range c.findFlags("--request", "--method") {
		c.unresolved = c.unresolved || method.unknown
		if name := strings.ToUpper(method.text); !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, name) {
			action = need.Send
			if !slices.Contains([]string{"POST", "PUT", "PATCH"}, name) {
				c.raiseEffect(table.Unusual)
			}
		}
	}
	// What is not known could be anything that was read, and a header would carry it away.
	c.unresolved = c.unresolved || (action == need.Fetch && !areAllKnown(c.words))
	for _, format := range c.findFlags("--write-out") {
		c.unresolved = c.unresolved || format.unknown || strings.Contains(format.text, "%output")
	}
	if slices.ContainsFunc(c.findFlags("--header"), redirectsRequest) {
		c.raiseEffect(table.Unusual)
	}
	for _, file := range c.findFlags("--output") {
		// curl fills "#1" from a glob in the address.
		c.unresolved = c.unresolved || strings.Contains(file.text, "#")
	}
	for _, cookie := range c.findFlags("--cookie") {
		if !strings.Contains(cookie.text, "=") {
			cookie.roles = table.Roles{table.Read}
		}
	}
	c.analyzeUploads()
	saves := c.hasFlag("--remote-name") || (c.entry.Reader == "wget" && !c.hasFlag("--output-document", "--spider"))
	for i := range c.args {
		arg := &c.args[i]
		if !arg.roles.Has(table.URL) || arg.unknown {
			continue
		}
		c.unresolved = c.unresolved || (c.entry.Reader == "curl" && !c.hasFlag("-g") && hasURLGlob(arg.text))
		c.addURLNeed(action, *arg)
		if action == need.Send {
			c.bindRequest(arg.text)
		}
		arg.markConsumed()
		if address, err := url.Parse(arg.text); saves {
			name := "index.html"
			if err == nil && strings.Trim(address.Path, "/.") != "" {
				name = path.Base(address.Path)
			}
			c.unresolved = c.unresolved || err != nil || strings.ContainsAny(arg.text, "{[")
			c.addFileNeed(need.Write, c.dir, newLiteral("./"+name), nil)
		}
	}
}

// analyzeUploads keeps a request that carries a file apart from an approval of its address and an approval of reading.
func (c *invocation) analyzeUploads() {
	for _, arg := range c.args {
		var files []string
		switch {
		case arg.flag == nil:
		case arg.roles.Has(table.Data):
			files = findDataFiles(arg)
		case slices.Contains([]string{"--upload-file", "--post-file"}, arg.flag.Name):
			files = []string{arg.text}
		}
		for _, file := range files {
			if !table.MatchesAny(file, "-", ".", "/dev/*") {
				c.raiseEffect(table.Run)
				arg.setFlagClass(table.DefaultFlag)
				c.form = append(c.form, "@"+c.normalizePath(c.dir, file))
				c.bindUpload(file)
			} else if text := c.input.text; text == nil || text.unknown || arg.text != "@-" || arg.flag.Name != "--data" {
				c.unresolved = true
				c.bindInput(c.bindUpload)
			}
		}
	}
}

// hasURLGlob reports whether curl would expand {a,b} or [1-9] after the host.
func hasURLGlob(address string) bool {
	_, rest, _ := strings.Cut(strings.Replace(address, "://", "", 1), "/")
	return strings.ContainsAny(strings.ReplaceAll(rest, "[]", ""), "{[")
}

// redirectsRequest reports whether a header changes the host or the method that a server sees.
func redirectsRequest(header *argument) bool {
	return strings.HasPrefix(strings.ToLower(header.text), "host:") || overridesMethod(header)
}

func overridesMethod(header *argument) bool {
	name := strings.ToLower(header.text)
	return strings.Contains(name, "method") && strings.HasPrefix(name, "x-")
}

// isProseField reports whether an argument is forms such as gh's -f body=TEXT.
func isProseField(arg argument) bool {
	name, text, ok := strings.Cut(arg.text, "=")
	if arg.unknown {
		name, text, ok = strings.Cut(arg.knownPrefix, "=")
	}
	return ok && arg.flag != nil && slices.Contains([]string{"body", "title", "description", "message"}, name) &&
		(arg.flag.Name == "--raw-field" || (arg.flag.Name == "--field" && text != "" && text[0] != '@'))
}

// discussionOperations matches what only adds to the discussion of an issue or a pull request.
var discussionOperations = []string{
	"comments", "replies", "reactions", "labels", "requested_reviewers", "resolveReviewThread",
	"unresolveReviewThread", "addComment", "addReaction", "addPullRequestReviewThreadReply",
	"addPullRequestReviewComment",
}

func (c *invocation) analyzeGhCommand() {
	if slices.Contains([]string{"pr checkout", "pr merge"}, strings.Join(c.key[1:], " ")) {
		c.disk.head = head{repository: c.findRepositoryRoot()}
	}
	operands := c.listOperands()
	for _, arg := range operands {
		// An address names an issue of any repository.
		if c.group == "" && !slices.Contains(c.key, "api") && arg.roles.Has(table.Text) &&
			(arg.unknown || strings.Contains(arg.text, "://") || strings.LastIndex(arg.text, "#") > 0) && !arg.number {
			c.width = "exact"
			c.form = append(c.form, arg.text)
		}
	}
	if c.group != "" && c.key[1] != "search" {
		c.ungroupOtherHosts()
	}
	if len(c.key) != 2 || c.key[1] != "api" || c.isHelpRequest() {
		return
	}
	for _, header := range c.findFlags("-H") {
		if redirectsRequest(header) {
			header.setFlagClass(table.UnusualFlag)
		}
	}
	if len(operands) != 1 || !operands[0].isStatic() {
		c.unresolved = true
		return
	}
	method := "GET"
	if c.hasFlag("--raw-field", "--field", "--input") {
		method = "POST"
	}
	for _, given := range c.findFlags("--method") {
		method = strings.ToUpper(given.text)
		c.unresolved = c.unresolved || given.unknown
	}
	for _, field := range c.findFlags("--raw-field", "--field") {
		if isProseField(*field) {
			field.roles = table.Roles{table.Prose}
		}
	}
	endpoint, _, _ := strings.Cut(strings.Trim(operands[0].text, "/"), "?")
	parts := strings.Split(endpoint, "/")
	switch {
	case strings.Contains(endpoint, ":/") || strings.ContainsAny(endpoint, "%#") || slices.Contains(parts, ".."):
		c.raiseEffect(table.Unusual)
		c.width = "exact"
	case endpoint == "graphql":
		c.analyzeGraphQL()
	case method == "GET":
		c.group = "read-only"
	default:
		for i, part := range parts {
			if isDigits(part) && i > 2 {
				parts[i] = "N"
			}
		}
		c.names = []string{method, strings.Join(parts, "/")}
		c.width = "exact"
		if last := len(parts) - 1; method != "DELETE" &&
			(slices.Contains(discussionOperations, parts[last]) ||
				(last > 0 && parts[last] == "N" && parts[last-1] == "comments")) && !slices.Contains(parts, "contents") {
			c.width = "any"
		}
		if method == "DELETE" {
			c.raiseEffect(table.Destructive)
		}
	}
}

// ungroupOtherHosts takes out of its group a command that reads from another host.
func (c *invocation) ungroupOtherHosts() {
	for _, arg := range c.args {
		namesRepository := arg.flag == nil && c.key[1] == "repo" || arg.flag != nil && arg.flag.Name == "-R"
		hasHost := namesRepository && (strings.Count(arg.text, "/") > 1 || strings.Contains(arg.text, ":")) ||
			arg.flag == nil && strings.Contains(arg.text, "://")
		if hasHost && !table.MatchesAny(arg.text, "github.com/*", "https://github.com/*", "git@github.com:*") {
			c.group = ""
			c.form = append(c.form, arg.text)
		}
	}
}

func (c *invocation) analyzeGraphQL() {
	var queries []string
	for _, field := range c.findFlags("--raw-field", "--field") {
		if query, ok := strings.CutPrefix(field.text, "query="); ok {
			queries = append(queries, query)
			c.unresolved = c.unresolved || field.unknown || strings.HasPrefix(query, "@")
		} else if field.unknown && !strings.Contains(field.knownPrefix, "=") {
			c.unresolved = true
		}
	}
	if len(queries) != 1 || c.hasFlag("--input") {
		c.inline = true
		return
	}
	if !strings.Contains(queries[0], "mutation") {
		c.group = "read-only"
		return
	}
	// Every mutation takes an input, so each is a name before a parenthesis.
	c.names = []string{"mutation"}
	c.width = "any"
	fragments := strings.Split(queries[0], "(")
	for _, before := range fragments[:len(fragments)-1] {
		before = strings.TrimSpace(before)
		name := before[strings.LastIndexFunc(before, func(r rune) bool {
			return r != '_' && !normalize.IsLetter(r) && !normalize.IsDigit(r)
		})+1:]
		if name == "mutation" || slices.Contains(c.names, name) {
			continue
		}
		c.names = append(c.names, name)
		if !slices.Contains(discussionOperations, name) || strings.Contains(queries[0], "#") {
			c.width = "exact"
			return
		}
	}
}
