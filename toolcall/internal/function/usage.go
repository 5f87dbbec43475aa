package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/need"
)

// linksArgument binds the links in prose that has no need of its own. No field has this name.
const linksArgument = "(links)"

// buildUsage returns the call as named arguments, or nil if repeated approvals must not widen it.
// t, input and args are the results of classifying c.
func (t *tool) buildUsage(c Call, input *value, args *arguments) *need.Usage {
	if !t.isLearnable(args) {
		return nil
	}
	builder := usageBuilder{tool: t, args: args}
	if containsEncodedObject(input) {
		// The first classification treated the JSON as one string, so it saw none of its fields.
		input, _ = parseObject(c.Input) // parsed before without error
		decodeObjects(input, 0)
		decodedTool := classifyTool(c, t.rule, input)
		decodedTool.redactValues(input)
		builder = usageBuilder{tool: decodedTool, args: decodedTool.classify(input)}
		if !decodedTool.isLearnable(builder.args) {
			return nil
		}
		if links := strings.Join(builder.args.links, ", "); links != "" {
			segment := need.NewHashedSegment(redact.Text(links), links)
			builder.arguments = append(builder.arguments, need.Argument{Name: linksArgument, Value: segment})
		}
	}
	if !builder.addMembers(input, "") {
		return nil
	}
	family := need.NewHashedSegment(redact.Text(formatToolName(c.Tool)), c.Tool+"\x00"+c.Fingerprint)
	usage := &need.Usage{Family: []string{family}, Arguments: builder.arguments}
	if usage.Validate() != nil {
		return nil
	}
	return usage
}

// isLearnable reports whether the call creates or edits a record, and does nothing that is hard to undo.
func (t *tool) isLearnable(args *arguments) bool {
	if t.reads || t.suggestsOnce(args) || args.hasSecret || args.hasAmount || args.hasPayment || len(args.commands)+len(args.queries) > 0 {
		return false
	}
	if t.hasIrreversibleEffect() || slices.ContainsFunc(t.operations, (*tool).hasIrreversibleEffect) {
		return false
	}
	return editingVerbs.has(t.verb) || recordNouns.hasAny(t.words) || recordNouns.hasAny(t.server)
}

func (t *tool) hasIrreversibleEffect() bool {
	if t.removes || t.runs || t.handlesSecrets() || sensitiveNouns.hasAny(t.server) {
		return true
	}
	wordSets := []vocabulary{irreversibleVerbs, sensitiveNouns, wipingVerbs, bulkWords, moneyWords, purchaseNouns, accessWords}
	return slices.ContainsFunc(wordSets, func(set vocabulary) bool { return set.hasAny(t.words) })
}

// parseEncodedObject returns the JSON object in a string value, or nil.
func parseEncodedObject(v *value) *value {
	if v.kind != '"' || !strings.HasPrefix(strings.TrimSpace(v.text), "{") {
		return nil
	}
	object, _ := parseObject([]byte(v.text)) // invalid JSON stays a string
	return object
}

func containsEncodedObject(object *value) bool {
	return slices.ContainsFunc(object.items, func(v *value) bool {
		return parseEncodedObject(v) != nil || v.kind == '{' && containsEncodedObject(v)
	})
}

// decodeObjects replaces each member that is a JSON object in a string with that object, down to maxPayloadDepth.
func decodeObjects(object *value, depth int) {
	if depth > maxPayloadDepth {
		return
	}
	for _, v := range object.items {
		if decoded := parseEncodedObject(v); decoded != nil {
			decoded.key = v.key
			*v = *decoded
		}
		if v.kind == '{' {
			decodeObjects(v, depth+1)
		}
	}
}

// A usageBuilder flattens a classified input to arguments named as in "input.team".
type usageBuilder struct {
	tool      *tool
	args      *arguments
	arguments []need.Argument
}

// addMembers adds the members of object, with prefix before each name. It returns false if the call has no usage.
func (b *usageBuilder) addMembers(object *value, prefix string) bool {
	for _, v := range object.items {
		name := prefix + v.key
		switch {
		case v.free:
		case !isIdentifier(v.key), len(b.arguments) >= need.MaxArguments, preventsLearning(v):
			return false
		case v.kind == '{' && len(v.items) > 0:
			if !b.addMembers(v, name+".") {
				return false
			}
		case v.prose:
			b.arguments = append(b.arguments, need.Argument{Name: name, Type: need.Prose})
		default:
			b.arguments = append(b.arguments, need.Argument{Name: name, Value: encodeValue(v), Type: b.classifyArgument(name, v)})
		}
	}
	return true
}

// preventsLearning reports whether v is code, masked content, or a switch that changes the effect of the other arguments.
func preventsLearning(v *value) bool {
	key := role{words: redact.SplitName(v.key)}
	isEnabled := v.kind != 'f' && v.kind != 'n'
	switch {
	case v.prose:
		return false
	case v.placeholder != "", v.masked != "", key.isDryRun(), codeKeys.hasNoun(key.noun()):
		return true
	case isEnabled && (forcingWords.has(key.noun()) || removingVerbs.hasAny(key.words) || irreversibleStates.hasAny(key.words)):
		return true
	case v.kind == '"' && isIdentifier(v.text) && isIrreversibleState(v.text):
		return true
	}
	return slices.ContainsFunc(v.items, preventsLearning)
}

// isIrreversibleState reports whether a value such as state=deleted turns an edit into a removal or a publication.
func isIrreversibleState(text string) bool {
	words := redact.SplitName(text)
	return len(words) == 1 && (irreversibleStates.has(words[0]) || removingVerbs.has(words[0]))
}

func encodeValue(v *value) string {
	isBound := func(v *value) bool { return !v.prose }
	display, identity := writer{keep: isBound, masks: true}, writer{keep: isBound}
	display.writeValue(v)
	identity.writeValue(v)
	if unquoted, err := strconv.Unquote(string(display.text)); err == nil {
		// The description quotes the value, and the identity still distinguishes "1" from 1.
		return need.NewHashedSegment(unquoted, string(identity.text))
	}
	return need.NewHashedSegment(string(display.text), string(identity.text))
}

// classifyArgument returns the type that repetition may free v to. name includes the keys above v.
func (b *usageBuilder) classifyArgument(name string, v *value) need.ArgumentType {
	if v.kind != '"' && v.kind != '0' {
		return need.Bound
	}
	if slices.ContainsFunc(b.args.paths, func(p pathArgument) bool { return p.value == v }) {
		return b.classifyPath(v)
	}
	words := redact.SplitName(strings.ReplaceAll(name, ".", "_"))
	isBoundWord := func(word string) bool {
		return word != "id" && boundKeys.hasNoun(word) || recipientKeys.hasNoun(word) || accountKeys.hasNoun(word) ||
			hostKeys.hasNoun(word) || accessWords.hasNoun(word) || audienceKeys.hasNoun(word) || sensitiveNouns.hasNoun(word)
	}
	if v.pinned || slices.ContainsFunc(words, isBoundWord) || proseKeys.hasNoun(lastWord(words)) {
		return need.Bound
	}
	// Beside a payload, a name selects the operation.
	if v.key == "name" && len(b.tool.operations) > 0 {
		return need.Bound
	}
	// The classifier decides what is prose, so other text stays bound.
	if argumentType := need.ClassifyValue(name, v.text); argumentType != need.Prose {
		return argumentType
	}
	return need.Bound
}

// classifyPath frees only the single path of a call that writes a document or creates a directory in the project.
func (b *usageBuilder) classifyPath(v *value) need.ArgumentType {
	if b.args.getSinglePath() != v || !v.isProjectFile || !b.tool.aboutFiles || !b.tool.writesFile {
		return need.Bound
	}
	createsDirectory := b.tool.verb == "create" && directoryKeys.has(lastWord(b.tool.words))
	if createsDirectory || isDocument(v.text) {
		return need.ProjectPath
	}
	return need.Bound
}
