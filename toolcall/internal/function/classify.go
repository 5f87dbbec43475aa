package function

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/script"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/need"
)

// arguments is what a call's input contains, taken together.
type arguments struct {
	paths []pathArgument
	// links are the links and addresses inside prose.
	links []string
	// addresses are the needs that web addresses outside prose would have.
	addresses []need.Need
	// queries are what a database may be given.
	queries []*value
	// commands are what a shell may be given.
	commands     []string
	commandBytes int
	// hasSideEffects says that the input contains code or picks an operation, whatever the tool's name says.
	hasSideEffects bool

	hasProse, hasSecret, hasAmount, hasPayment, hasDestructiveSQL bool
}

// A role is what a value's key, and the keys above it, say of it.
type role struct {
	words []string // of the nearest key
	depth int
	// Each of these applies to everything below the key that set it.
	bound, code, secret, free, content, namedProse, namedPath bool
}

func (r role) noun() string { return lastWord(r.words) }

// enablesSideEffect is true for an option such as mark_as_read, which makes a reader do more.
func (r role) enablesSideEffect() bool {
	return len(r.words) > 0 && actingVerbs.has(r.words[0]) || revealingWords.hasAny(r.words) || forcingWords.has(r.noun())
}

// isDryRun is true for a switch such as dry_run, which may make a tool act when it is off or left out.
func (r role) isDryRun() bool { return strings.Join(r.words, "") == "dryrun" }

// selectsAccount is true for an argument such as profile=live, unless that is the very thing that the tool looks up.
func (c *classifier) selectsAccount(v *value, r role) bool {
	noun := r.noun()
	switch {
	case actingAsKeys.has(strings.Join(r.words, "")):
		return true
	case noun == "email" && r.words[0] == "user":
		noun = "user"
	case (noun == "id" || noun == "name" || noun == "ref" || noun == "slug") && len(r.words) > 1:
		noun = r.words[len(r.words)-2]
		return accountKeys.has(noun) && !slices.Contains(c.words, noun)
	case !accountKeys.has(noun):
		return false
	case noun == "context" && (v.kind != '"' || strings.Contains(v.text, " ")): // a count of lines, or a reason
		return false
	}
	return noun == "impersonate" || lastWord(c.words) != noun
}

type classifier struct {
	*tool
	arguments
	maybeProse []*value
	// references stand where prose would, but are a lone id or number.
	references []*value
}

// classify marks each value of the input, and drops the differences that cannot matter.
func (t *tool) classify(input *value) *arguments {
	c := &classifier{tool: t}
	input.items = slices.DeleteFunc(input.items, func(v *value) bool {
		// Where a tool changes something, null may clear a field that absence leaves alone.
		empty := v.kind == 'n' || v.kind == '[' && len(v.items) == 0 && recipientKeys.hasNoun(v.key)
		return empty && (t.reads || t.creates)
	})
	for _, name := range t.rule.Free {
		if at, found := slices.BinarySearchFunc(input.items, name, func(v *value, key string) int { return cmp.Compare(v.key, key) }); !found {
			input.items = slices.Insert(input.items, at, &value{kind: 'n', key: name})
		}
	}
	c.classifyMembers(input, role{})
	c.hasSideEffects = c.hasSideEffects || c.addresses != nil && slices.ContainsFunc(input.items, func(v *value) bool { return requestKeys.has(v.key) })
	// What goes into a file that is not a document is code, however it reads.
	intoCode := t.writesFile && slices.ContainsFunc(c.paths, func(p pathArgument) bool {
		return p.depth == 1 && !isDocument(p.text)
	})
	for _, v := range c.maybeProse {
		v.prose = !intoCode || !v.content
		if v.prose {
			c.hasProse, c.links = true, appendLinks(c.links, v.text)
		}
	}
	for _, v := range c.references {
		// Beside an amount it is a payment's reference, and picks nothing out.
		v.prose = c.hasAmount
		if v.prose {
			c.hasProse = true
			c.links = append(c.links, v.text)
		}
	}
	slices.Sort(c.links)
	c.links = slices.Compact(c.links)
	return &c.arguments
}

func (c *classifier) classifyMembers(object *value, outer role) {
	labelled := slices.ContainsFunc(object.items, func(v *value) bool { return redact.IsSecretLabel(v.key, v.text) })
	named := slices.ContainsFunc(object.items, func(v *value) bool { return v.key == "name" })
	// As in files=[{path=run.sh, content=...}].
	outer.bound = outer.bound || outer.depth > 0 && slices.ContainsFunc(object.items, func(v *value) bool {
		return v.kind == '"' && pathKeys.has(lastWord(redact.SplitName(v.key))) && !isDocument(v.text)
	})
	grants := slices.ContainsFunc(object.items, func(v *value) bool { return accessWords.hasNoun(v.key) && v.key != "owner" })
	args := findCommandArguments(object)
	for _, v := range object.items {
		r := outer
		r.words = nil
		r.depth = outer.depth + 1
		if isIdentifier(v.key) {
			r.words = redact.SplitName(v.key)
		} else { // the key is itself data
			r.bound = true
			c.classifyDataKey(v.key)
		}
		r.secret = r.secret || redact.IsSecretName(v.key) || labelled && redact.IsLabelledValueKey(v.key)
		r.code = r.code || c.isCodeKey(r.words)
		r.bound = r.bound || boundKeys.hasAny(r.words) || codeKeys.hasAny(r.words) || pathKeys.hasNoun(r.noun()) ||
			grants && r.noun() == "subject" // who is given the role
		c.recordCommand(v, args, r)
		if r.depth == 1 {
			r.free, r.namedProse, r.namedPath = slices.Contains(c.rule.Free, v.key), slices.Contains(c.rule.Prose, v.key), slices.Contains(c.rule.Paths, v.key)
			r.content = contentKeys.hasNoun(r.noun())
			c.hasSideEffects = c.hasSideEffects || !r.free && named && payloadKeys.has(v.key)
		}
		if v.kind != 'n' {
			c.hasSecret = c.hasSecret || r.secret
			c.hasAmount = c.hasAmount || amountKeys.hasAny(r.words)
			c.hasPayment = c.hasPayment || len(r.words) > 0 && paymentKeys.has(r.words[0]) && (r.words[0] != "card" || r.secret)
		}
		c.classifyValue(v, r)
	}
}

func (c *classifier) classifyDataKey(key string) {
	if looksLikePath(key) {
		c.paths = append(c.paths, pathArgument{value: &value{text: key}})
	}
	operator := strings.HasPrefix(key, "$")
	c.hasSideEffects = c.hasSideEffects || operator || looksLikePath(key) || len(appendLinks(nil, key)) > 0
}

func (c *classifier) isCodeKey(words []string) bool {
	noun := lastWord(words)
	if noun == "code" && len(words) > 1 { // country_code, but not python_code
		return codeKeys.hasAny(words[:len(words)-1]) || words[0] == "source"
	}
	if noun == "query" || noun == "q" {
		return queryLanguages.hasAny(c.words) && !c.searchesDocuments() || queryLanguages.hasAny(c.server) || codeKeys.hasAny(words)
	}
	return codeKeys.hasNoun(noun) || slices.Contains(words, "sql")
}

func (c *classifier) classifyValue(v *value, r role) {
	v.secret = r.secret
	v.free = r.free
	v.content = r.content
	switch v.kind {
	case '{':
		c.classifyMembers(v, r)
	case '[':
		c.classifyElements(v, r)
	case '"':
		c.classifyText(v, r)
	default:
		v.pinned = r.secret || v.kind == '0' && r.noun() == "port" || v.kind != 'f' && r.enablesSideEffect() || r.isDryRun() ||
			v.kind == '0' && c.selectsAccount(v, r)
	}
}

func (c *classifier) classifyElements(list *value, r role) {
	if recipientKeys.hasNoun(r.noun()) && !slices.ContainsFunc(list.items, func(v *value) bool { return v.kind != '"' }) {
		slices.SortFunc(list.items, func(a, b *value) int { return cmp.Compare(a.text, b.text) })
		list.items = slices.CompactFunc(list.items, func(a, b *value) bool { return a.text == b.text })
	}
	words := make([]string, len(list.items))
	for i, v := range list.items {
		words[i] = v.text
		c.classifyValue(v, r)
	}
	// The list may be a command's arguments, where a flag says that the next one is secret.
	for i, masked := range redact.Words(words) {
		if masked != words[i] {
			list.items[i].masked = masked
		}
	}
}

func (c *classifier) classifyText(v *value, r role) {
	isPath := c.isPath(v.text, r)
	if isPath {
		c.paths = append(c.paths, pathArgument{v, r.words, r.depth})
	}
	c.recordAddress(v.text, r)
	if c.isQuery(r) {
		c.queries = append(c.queries, v)
		c.hasDestructiveSQL = c.hasDestructiveSQL || script.IsDestructiveSQL(v.text)
	}
	c.classifyPayload(v.text, r)
	switch {
	case r.free:
	case isPath:
		v.pinned = true
	case !c.reads && c.isProse(v.text, r):
		if c.rule.Prose == nil && looksLikeIdentifier(v.text) {
			c.references = append(c.references, v)
		} else {
			c.maybeProse = append(c.maybeProse, v)
		}
	case c.reads:
		c.markPinned(v, r)
	}
}

// isQuery is true for what a database is given to run. The query of a search may be plain words.
func (c *classifier) isQuery(r role) bool {
	if r.noun() == "query" && c.reads && searchingVerbs.has(c.verb) {
		return false
	}
	return r.code && (queryLanguages.hasAny(r.words) || strings.TrimSuffix(r.noun(), "s") == "statement")
}

// maxPayloadDepth bounds how often the same text is parsed, as JSON in a string in JSON in a string.
const maxPayloadDepth = 8

// classifyPayload reads the arguments that a dispatcher takes as JSON in a string.
func (c *classifier) classifyPayload(text string, r role) {
	if !payloadKeys.has(r.noun()) || r.depth > maxPayloadDepth || strings.IndexAny(strings.TrimSpace(text), "{[") != 0 {
		return
	}
	if inner, err := parseObject([]byte(`{"":` + text + "}")); err == nil {
		c.classifyValue(inner.items[0], role{depth: r.depth, bound: true, secret: r.secret})
	}
}

func (c *classifier) recordAddress(text string, r role) {
	if r.secret || proseKeys.hasNoun(r.noun()) || searchKeys.hasNoun(r.noun()) {
		return
	}
	text = strings.TrimSpace(text)
	if hostKeys.hasNoun(r.noun()) && !strings.Contains(text, "://") {
		text = "https://" + text
	}
	action := need.Send
	if c.reads {
		action = need.Fetch
	}
	if n, ok := weburl.Need(action, text); ok {
		c.addresses = append(c.addresses, need.Need{Capability: n.Capability})
	}
}

// markPinned finds what a reader's suggested width must not span.
func (c *classifier) markPinned(v *value, r role) {
	noun := r.noun()
	switch searching := searchKeys.hasNoun(noun); {
	case noun == "pattern" && searchingVerbs.has(c.verb) && !r.code && !strings.Contains(v.text, "://") && looksLikeCode(v.text):
		v.wildcard = codePatternWildcard // a search matches the code and does not run it
	case r.code && !isArithmetic(v.text) || looksLikeCode(v.text):
		c.hasSideEffects = true
	case modeKeys.has(noun) && slices.ContainsFunc(redact.SplitName(v.text), func(word string) bool { return removingVerbs.has(word) || writingVerbs.has(word) }):
		c.hasSideEffects = true
	case dispatchKeys.has(noun) || slices.Contains(r.words, "tool"):
		words := redact.SplitName(v.text)
		v.pinned = true
		c.hasSideEffects = c.hasSideEffects || len(words) == 0 || !readingVerbs.has(words[0]) || slices.ContainsFunc(words, actingVerbs.has)
	case recipientKeys.hasAny(r.words) && strings.Contains(v.text, "@") && (!searchingVerbs.has(c.verb) || leadingVerbs.has(r.words[0])):
		v.pinned = true
	case r.secret || r.enablesSideEffect() || !searching && isIdentifier(v.text) && redact.IsSecretName(v.text):
		v.pinned = true
	case strings.Contains(v.text, "://"):
		v.pinned, v.hosts = true, extractHosts(v.text)
	case addressKeys.hasNoun(noun) && looksLikeHost(v.text):
		v.pinned, v.hosts = true, strings.TrimPrefix(extractHosts("https://"+v.text), "https://")
	case slices.Contains(r.words, "symbol") && !hostKeys.hasAny(r.words) && isQualifiedName(v.text):
		v.wildcard = symbolWildcard // Type.method is not a host
	case c.selectsAccount(v, r), hostKeys.hasNoun(noun) || !searching && !pathKeys.hasNoun(noun) && looksLikeHost(v.text):
		v.pinned = true
	}
}

func (c *classifier) isPath(text string, r role) bool {
	switch noun := r.noun(); {
	case text == "" || len(text) > maxPathLength || r.secret:
		return false
	case r.namedPath || hasPrefixFold(text, "file:"):
		return true
	case strings.Contains(text, "://"):
		return false
	case pathKeys.hasNoun(noun) || c.aboutFiles && pathKeysOfFileTools.hasNoun(noun):
		// A bare name to search for is not a path.
		return !searchingVerbs.has(c.verb) || !strings.HasSuffix(noun, "name") || looksLikePath(text)
	case noun == "output" && path.Ext(text) != "" && !strings.ContainsAny(text, " \n"):
		return true
	case searchKeys.hasNoun(noun) && !c.aboutFiles, r.code, proseKeys.hasNoun(noun):
		return false
	}
	return looksLikePath(text)
}

func (c *classifier) isProse(text string, r role) bool {
	if c.rule.Prose != nil {
		return r.namedProse && redact.Text(text) == text
	}
	switch noun := r.noun(); {
	case !proseKeys.hasNoun(noun) || r.bound || r.code || r.secret:
		return false
	case (c.removes || c.runs) && !reasonKeys.has(noun):
		return false
	case namingKeys.hasNoun(noun) && !c.creates && !c.hasID:
		return false
	}
	return !looksLikeCode(text) && redact.Text(text) == text
}
