package function

import (
	"net/url"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
)

// A tool is what a call's name, hints and rule say of it.
type tool struct {
	rule Rule
	// words are those of the tool's own name, and server those before it.
	words, server []string
	verb          string

	reads, creates, removes, runs bool
	aboutFiles, writesFile        bool
	// hasID says that an argument other than a title picks the thing acted on.
	hasID bool
	// operations are what the arguments tell a dispatcher to do, each read as a tool's name.
	operations []*tool
}

func classifyTool(c Call, rule Rule, input *value) *tool {
	t := &tool{rule: rule, words: redact.SplitName(c.Tool)}
	if rest, isMCP := strings.CutPrefix(c.Tool, "mcp__"); isMCP {
		if server, name, found := strings.Cut(rest, "__"); found {
			t.server, t.words = redact.SplitName(server), redact.SplitName(name)
		}
	}
	at := findVerbIndex(t.words)
	if at >= 0 {
		t.verb = t.words[at]
	}
	t.reads = t.isReadOnly(c, at) && (rule.ReadOnly != nil || !t.offersForSale(input))
	t.removes = slices.ContainsFunc(t.words, removingVerbs.has) || isTrue(c.Destructive) && t.verb == ""
	t.creates = creatingVerbs.has(t.verb) && !t.removes && !slices.ContainsFunc(t.words, amendingVerbs.has)
	t.runs = runningWords.hasAny(t.words) || slices.Contains(t.words, "keys")
	t.aboutFiles = pathKeys.hasAny(t.words)
	t.writesFile = writingVerbs.has(t.verb) && !t.removes && !t.runs
	t.hasID = slices.ContainsFunc(input.items, func(v *value) bool {
		key := lastWord(redact.SplitName(v.key))
		return v.kind != 'n' && (key == "id" || key == "number" || key == "key")
	})
	for _, name := range findOperations(input) {
		op := classifyTool(Call{Tool: name}, Rule{}, &value{})
		op.hasID = t.hasID
		t.operations = append(t.operations, op)
		t.removes, t.runs, t.creates = t.removes || op.removes, t.runs || op.runs, t.creates && !op.removes
	}
	for _, name := range findRemoteOperations(input) {
		t.operations = append(t.operations, classifyTool(Call{Tool: name}, Rule{}, &value{}))
	}
	return t
}

// findOperations returns the arguments that name an operation, as in action=delete, or name=pay beside arguments={…}.
func findOperations(input *value) (names []string) {
	hasPayload := slices.ContainsFunc(input.items, func(v *value) bool { return payloadKeys.has(v.key) })
	for _, v := range input.items {
		key := redact.SplitName(v.key)
		picks := dispatchKeys.has(lastWord(key)) || (lastWord(key) == "name" || lastWord(key) == "slug") && dispatchKeys.hasAny(key) || hasPayload && v.key == "name"
		if picks && v.kind == '"' && isIdentifier(strings.ReplaceAll(v.text, ".", "_")) {
			names = append(names, v.text)
		}
	}
	return names
}

// findRemoteOperations returns the operations of a batch, and those that an HTTP method makes with a path.
func findRemoteOperations(container *value) (names []string) {
	method := slices.IndexFunc(container.items, func(v *value) bool { return v.key == "method" && v.kind == '"' })
	for _, v := range container.items {
		switch {
		case v.isContainer():
			names = append(append(names, findOperations(v)...), findRemoteOperations(v)...)
		case method >= 0 && routeKeys.has(v.key):
			if address, err := url.Parse(v.text); err == nil {
				names = append(names, container.items[method].text+" "+address.Path)
			}
		}
	}
	return names
}

func (t *tool) isReadOnly(c Call, verbAt int) bool {
	switch {
	case t.rule.ReadOnly != nil:
		return *t.rule.ReadOnly
	case isTrue(c.Destructive) || c.ReadOnly != nil && !*c.ReadOnly:
		return false
	case slices.ContainsFunc(t.words, actingVerbs.has) || t.handlesSecrets():
		return false
	case t.verb == "" && len(t.words) == 2 && strings.HasSuffix(t.words[0], "s") && reportNouns.has(t.words[1]): // rooms_history
		return true
	case t.isInspection(), isRequestReader(t.words):
		return true
	case !readingVerbs.has(t.verb):
		return isTrue(c.ReadOnly) && t.verb == ""
	}
	after := t.words[verbAt+1:]
	if len(after) > 0 && (t.verb == "check" && (after[0] == "in" || after[0] == "out" || after[0] == "off") ||
		len(after) == 1 && readingNouns.has(t.verb) && leadingVerbs.has(after[0])) { // list_push
		return false
	}
	return verbAt == 0 || !readingNouns.has(t.verb) || len(after) > 0 && strings.HasSuffix(lastWord(after), "s") ||
		strings.HasSuffix(t.words[verbAt-1], "s") || t.verb == "search" || t.verb == "wait" || isTrue(c.ReadOnly)
}

// offersForSale is true where "list" means to advertise: the tool is given a price, or lists one thing for sale or rent.
func (t *tool) offersForSale(input *value) bool {
	if t.verb != "list" {
		return false
	}
	if index := slices.Index(t.words, "for"); index > 0 && !strings.HasSuffix(t.words[index-1], "s") &&
		slices.Contains([]string{"sale", "rent", "auction", "lease"}, lastWord(t.words)) {
		return true
	}
	return slices.ContainsFunc(input.items, setsPrice)
}

func setsPrice(v *value) bool {
	words := redact.SplitName(v.key)
	if rangeWords.hasAny(words) || slices.Contains(words, "filter") {
		return false
	}
	isNumber := v.kind == '0' || v.kind == '"' && countDigits(v.text) > 0 && !strings.HasPrefix(v.text, "price_")
	return isNumber && priceKeys.hasAny(words) || slices.ContainsFunc(v.items, setsPrice)
}

func (t *tool) handlesSecrets() bool {
	return redact.HasSecretPhrase(t.words) || redact.HasSecretNoun(t.words) || redact.HasSecretNoun(t.server)
}

// suggestsOnce is true for what does harm by being done twice, or changes who can get in.
func (t *tool) suggestsOnce(args *arguments) bool {
	switch {
	case t.rule.Once != nil:
		return *t.rule.Once
	case slices.ContainsFunc(t.operations, func(op *tool) bool { return !t.reads && op.suggestsOnce(args) }):
		return true
	case args.hasDestructiveSQL:
		return true
	case t.reads || readingVerbs.has(t.verb) && !slices.ContainsFunc(t.words, actingVerbs.has):
		return false
	case wipingVerbs.hasAny(t.words) && dataStores.hasAny(t.words) && !gitWords.hasAny(t.server) && t.words[0] != "git":
		return true
	case args.hasPayment || t.handlesSecrets() || accessWords.hasAny(t.words):
		return true
	case amendingVerbs.has(t.verb):
		// Setting the terms of a standing order again moves nothing more.
		return args.hasSecret || args.hasAmount && (!t.hasID || ledgerWords.hasAny(t.words))
	case t.removes || t.verb == "empty" || t.verb == "flush":
		return bulkWords.hasAny(t.words) || args.hasAmount
	}
	orders := t.creates && slices.ContainsFunc(t.words, purchaseNouns.has) ||
		slices.Contains(t.words, "checkout") && !gitWords.hasAny(t.words) && !gitWords.hasAny(t.server)
	transfers := slices.Contains(t.words, "transfer") && !handoffWords.hasAny(t.words)
	return args.hasAmount || orders || transfers || moneyWords.hasAny(t.words) || buyingVerbs.has(t.verb) ||
		len(t.words) > 0 && t.words[0] == "reserve"
}

func isTrue(hint *bool) bool { return hint != nil && *hint }

func lastWord(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
