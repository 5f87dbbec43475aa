// Package function reads calls to tools that are known only by name and
// arguments, such as those of an MCP server.
//
// A need carries all of a call's arguments together, except prose. Names and
// annotations choose which widths are offered and suggested; they allow nothing.
package function

import (
	"fmt"
	"slices"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// Limits on one call's arguments. Past them, [Analyzer.Analyze] returns an error.
const (
	MaxDepth  = 64
	MaxValues = 100_000
	MaxPaths  = 256

	maxCommandBytes = 8 << 20
)

// A Call is one use of a tool.
type Call struct {
	Tool string
	// Input is a JSON object.
	Input []byte
	// Fingerprint, if there is one, changes with the server's definition of the tool.
	Fingerprint string
	// ReadOnly and Destructive are the server's own hints.
	ReadOnly, Destructive *bool
	// Shell, if it is set, returns the needs of a command that the arguments contain.
	Shell func(dir, command string) []need.Need
}

// Analyze returns a call's needs, and its arguments as a person is shown them: JSON without secrets or the content of files.
func (r *Analyzer) Analyze(p *workspace.Workspace, c Call) (needs []need.Need, summary string, err error) {
	input, err := parseObject(c.Input)
	if err != nil {
		return nil, "", fmt.Errorf("the arguments of %.80q: %w", c.Tool, err)
	}
	t := classifyTool(c, r.findRule(c.Tool), input)
	t.redactValues(input)
	// Before the needs, since finding those changes the values.
	display := input.appendDisplay(nil)
	if needs, err = t.buildNeeds(p, c, input); err != nil {
		return nil, "", err
	}
	return needs, string(redact.JSON(display)), nil
}

// buildNeeds returns the call's own need, then one for any links in its prose, then
// the guarded ones of its paths and commands.
func (t *tool) buildNeeds(p *workspace.Workspace, c Call, input *value) ([]need.Need, error) {
	args := t.classify(input)
	if len(args.paths)+len(args.commands) > MaxPaths {
		return nil, fmt.Errorf("the arguments of %.80q name more than %d paths and commands", c.Tool, MaxPaths)
	}
	if args.commandBytes > maxCommandBytes {
		return nil, fmt.Errorf("the commands given to %.80q come to more than %d MiB", c.Tool, maxCommandBytes>>20)
	}
	guarded, effects := t.buildCommandNeeds(c, p, args.findWorkingDir(p), args.commands)
	guardedFiles, files := t.resolvePaths(p, args)

	root := []string{need.Segment(c.Tool)}
	if c.Fingerprint != "" {
		root = append(root, need.NewHashedSegment(tagVersion, c.Fingerprint))
	}
	l := pathBuilder{path: root}
	l.addWidth("tool")
	switch query := t.findReadOnlyQuery(input, args); {
	case t.reads && !args.hasSideEffects:
		l.addReadOnlyArguments(input, args, t.spanProjectFiles(p, input, args))
	case query != nil:
		l.addQueryArguments(input, query)
	default:
		l.addMutatingArguments(t, input, args)
	}
	once := t.suggestsOnce(args)
	needs := []need.Need{l.buildNeed(once)}
	needs[0].IndirectNeeds = slices.Concat(files, args.addresses, effects)
	needs[0].Usage = t.buildUsage(c, input, args)
	if len(args.links) > 0 {
		// A need of its own, so that a refusal of the message without them still applies.
		l.addLinks(args.links)
		needs = append(needs, l.buildNeed(once))
	}
	return slices.Concat(needs, guardedFiles, guarded), nil
}

// A pathBuilder builds a capability's path from the tool down, and notes the widths on the way.
type pathBuilder struct {
	path      []string
	widths    []need.Width // widest first
	suggested string
}

func (l *pathBuilder) addWidth(name string) {
	l.widths = append(l.widths, need.Width{Name: name, Capability: need.Under([]string{need.Call}, need.Tool, l.path...)})
}

func (l *pathBuilder) buildNeed(once bool) need.Need {
	n := need.Need{Capability: need.Exactly(need.Call, need.Tool, l.path...), Wider: slices.Clone(l.widths)}
	slices.Reverse(n.Wider)
	n.Suggested = 1 + slices.IndexFunc(n.Wider, func(w need.Width) bool { return w.Name == l.suggested })
	if once {
		n.Suggested = need.Once
	}
	return n
}

// addReadOnlyArguments puts first what an approval stays bound to, so that one width spans the rest.
// With spansProject, the suggested width is the root directory of the call's single path.
func (l *pathBuilder) addReadOnlyArguments(input *value, args *arguments, spansProject bool) {
	file := args.getSinglePath()
	l.addArguments(tagReading, input, func(v *value) bool { return v.pinned && v != file }, true)
	l.addPath(file, spansProject)
	l.addText(tagThen)
	l.addWidth("arguments")
	l.suggested = "arguments"
	if spansProject {
		l.suggested = "project"
	}
	l.addArguments(tagAnd, input, func(v *value) bool { return v != file }, false)
}

func (l *pathBuilder) addMutatingArguments(t *tool, input *value, args *arguments) {
	file := args.getSinglePath()
	if !t.writesFile || args.hasSideEffects && t.reads {
		file = nil
	}
	isContent := func(v *value) bool { return file != nil && v.content }
	pays := args.hasAmount && t.suggestsOnce(args)
	var date *value
	if at := slices.IndexFunc(input.items, isDate); pays && at >= 0 {
		date = input.items[at]
	}
	l.addArguments(tagWith, input, func(v *value) bool { return v != file && v != date && !v.prose && !isContent(v) }, false)
	if pays {
		l.addDate(date)
	}
	if file != nil {
		l.addPath(file, false)
		l.addText(tagThen)
		l.addWidth("file")
		l.addArguments(tagAnd, input, func(v *value) bool { return !v.prose && isContent(v) }, false)
	}
	if args.hasProse {
		l.addText(tagProse)
	}
}

func isDate(v *value) bool {
	return v.kind == '"' && !v.free && !v.secret && isDateOrTime(v.text) && dateKeys.has(lastWord(redact.SplitName(v.key)))
}

// addDate keeps a payment's date apart, since it binds an approval but is no way round a refusal.
func (l *pathBuilder) addDate(date *value) {
	if date == nil {
		l.addText(need.DateTag)
		return
	}
	identity := date.key + "=" + date.text
	l.path = append(l.path, need.NewHashedSegment(need.DateTag+redact.Text(identity), need.DateTag+identity))
}

func (l *pathBuilder) addPath(file *value, spansProject bool) {
	if file == nil {
		return
	}
	l.path = append(l.path, need.NewHashedSegment(tagPath+redact.Text(file.key), tagPath+file.key))
	for i, name := range file.pathComponents {
		isProjectRoot := spansProject && i == 1
		if i > 0 && i == len(file.pathComponents)-1 && !isProjectRoot {
			l.addWidth("folder")
		}
		l.path = append(l.path, need.Segment(tagStep+name))
		if spansProject && i == 0 {
			l.addWidth("project")
		}
	}
}
