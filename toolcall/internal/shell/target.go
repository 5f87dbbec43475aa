package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// switchedPrefix starts the key in walker.written of a platform whose target the command has changed.
const switchedPrefix = "(switched) "

// addTargetedNeeds is emit, with the program's implicit cluster, project or account named in each need.
func (c *invocation) addTargetedNeeds() {
	if getSeverity(c.effect) < getSeverity(table.Run) {
		c.addProgramNeeds()
		return
	}
	switches := c.recordTargetSwitches()
	p, found := findPlatform(c.key[0])
	if !found || slices.Contains(switches, p.name) || c.isHelpRequest() {
		c.addProgramNeeds()
		return
	}
	target, ok := c.resolveTarget(p)
	if !ok {
		c.addOneTimeNeed()
	}
	if target == "" {
		c.addProgramNeeds()
		return
	}
	needs, seen := c.needs, c.needIndexes
	c.needs = nil
	c.needIndexes = map[string]int{}
	c.addProgramNeeds()
	own := c.needs
	c.needs, c.needIndexes = needs, seen
	segment := need.NewHashedSegment(need.OnTarget+redact.Text(target), need.OnTarget+target)
	for _, n := range own {
		c.addNeeds(qualifyNeed(n, segment))
	}
}

// qualifyNeed puts segment inside every width of n but the whole program's.
// The unqualified need stays among its reaches, for refusals and the ceiling.
func qualifyNeed(n need.Need, segment string) need.Need {
	if n.Capability.Resource.Namespace != need.Shell {
		return n
	}
	n.IndirectNeeds = append(n.IndirectNeeds, need.Need{Capability: n.Capability})
	index := len(n.Capability.Resource.Path)
	for _, width := range n.Wider {
		if width.Name != "program" {
			index = min(index, len(width.Capability.Resource.Path)-1)
		}
	}
	insert := func(path []string) []string { return slices.Concat(path[:index], []string{segment}, path[index:]) }
	n.Capability.Resource.Path = insert(n.Capability.Resource.Path)
	for i := range n.Wider {
		if resource := &n.Wider[i].Capability.Resource; len(resource.Path) > index {
			resource.Path = insert(resource.Path)
		}
	}
	return n
}

// recordTargetSwitches records and returns the platforms whose target this command changes.
func (c *invocation) recordTargetSwitches() (names []string) {
	given := listTexts(c.words[1:])
	for _, p := range getPlatforms() {
		for _, command := range p.switches {
			program, rest, _ := strings.Cut(command, " ")
			if program != c.key[0] || slices.ContainsFunc(strings.Fields(rest), func(word string) bool {
				return !slices.Contains(given, word)
			}) {
				continue
			}
			c.written[switchedPrefix+p.name] = true
			// Elsewhere the same words may be operands, as in "firebase deploy -m use".
			if rest == "" || len(given) > 0 && strings.HasPrefix(rest+" ", given[0]+" ") {
				names = append(names, p.name)
			}
		}
	}
	return names
}

// resolveTarget returns the settings that differ from their defaults. It returns false if one cannot be known.
func (c *invocation) resolveTarget(p platform) (target string, ok bool) {
	if c.hasFlag(p.overrides...) {
		return "", true
	}
	if c.written[switchedPrefix+p.name] {
		return "", false
	}
	var parts []string
	for _, name := range p.variables {
		// One that the command sets is already part of its needs.
		if _, assigned := c.state.vars[name]; !assigned && c.readEnvironment(name) != "" {
			parts = append(parts, name+"="+c.readEnvironment(name))
		}
	}
	first := ""
	for i, s := range p.settings {
		text, ok := c.readSetting(s, first)
		if !ok {
			return "", false
		}
		text = cmp.Or(text, s.defaultValue)
		if i == 0 {
			first = text
		}
		if text != s.defaultValue {
			parts = append(parts, s.name+"="+text)
		}
	}
	return quoteWords(parts), true
}

func (c *invocation) readSetting(s setting, first string) (text string, ok bool) {
	roots, ok := c.findRoots(s)
	if !ok {
		return "", false
	}
	var values []string
	for _, root := range roots {
		files := []string{filepath.Join(root, strings.ReplaceAll(s.file, "{first}", first))}
		if strings.Contains(s.file, "*") {
			files, _ = filepath.Glob(files[0]) // a malformed pattern matches nothing
		}
		for _, file := range files {
			if c.isWritten(file) || !c.consumeBudget(1) {
				return "", false
			}
			if _, err := os.Stat(file); os.IsNotExist(err) {
				continue
			}
			contents, ok := workspace.ReadText(file)
			if !ok {
				return "", false
			}
			if match := c.compilePattern(s.pattern,
				first).FindStringSubmatch(strings.TrimPrefix(contents, "\uFEFF")); match != nil {
				values = append(values, match[1])
			}
		}
	}
	return strings.Join(values, ","), true
}

func (c *invocation) compilePattern(pattern, first string) *regexp.Regexp {
	quoteText := func(text string) string { return regexp.QuoteMeta(strings.ToValidUTF8(text, "")) }
	var dirs []string
	for _, dir := range listAncestors(c.dir) {
		dirs = append(dirs, quoteText(dir))
	}
	return regexp.MustCompile(strings.NewReplacer("{first}", quoteText(first), "{dir}",
		"(?:"+strings.Join(dirs, "|")+")").Replace(pattern))
}

func (c *invocation) findRoots(s setting) (roots []string, ok bool) {
	list := c.readEnvironment(s.rootVariable)
	if v, assigned := c.state.vars[s.rootVariable]; assigned {
		list = v.text
		if v.unknown {
			return nil, false
		}
	}
	for _, arg := range c.findFlags(s.rootFlag) {
		list = arg.text
		if arg.unknown {
			return nil, false
		}
	}
	switch {
	case c.dir == "":
		return nil, false
	case list != "":
		for _, root := range filepath.SplitList(list) {
			roots = append(roots, c.place.Resolve(c.dir, root))
		}
		return roots, true
	case strings.HasPrefix(s.root, "~"):
		return []string{c.place.Resolve(c.dir, c.place.ExpandHome(s.root))}, true
	}
	for _, dir := range listAncestors(c.dir) {
		if c.fileExists(dir, s.root) {
			return []string{filepath.Join(dir, s.root)}, true
		}
	}
	return []string{filepath.Join(c.dir, s.root)}, true
}

// isWritten reports whether an earlier part of the command writes or deletes a file of this name.
func (c *invocation) isWritten(file string) bool {
	return slices.ContainsFunc(c.needs, func(n need.Need) bool {
		path := n.Capability.Resource.Path
		changes := slices.Contains([]string{need.Write, need.Delete, need.WriteSecret, need.WriteSettings}, n.Action())
		return changes && len(path) > 0 && need.Text(path[len(path)-1]) == filepath.Base(file)
	})
}

// listAncestors returns dir and the directories above it, without the root.
func listAncestors(dir string) (dirs []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
