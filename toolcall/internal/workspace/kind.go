package workspace

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/precedent/precedent/toolcall/need"
)

// A kind is the set of reasons why a file is not a plain one.
type kind uint8

const (
	secretKind kind = 1 << iota
	settingsKind
	stateKind
)

// listGuardedActions returns what stands in for a plain action on a file of this kind, if anything does.
func (k kind) listGuardedActions(ordinary string) []string {
	switch {
	case ordinary == need.List:
		return nil
	case k&stateKind != 0:
		return []string{need.TouchState}
	case ordinary == need.Read && k&secretKind != 0:
		return []string{need.ReadSecret}
	case ordinary == need.Read:
		return nil
	}
	var actions []string
	if k&secretKind != 0 {
		actions = append(actions, need.WriteSecret)
	}
	if k&settingsKind != 0 {
		actions = append(actions, need.WriteSettings)
	}
	return actions
}

// classifyPath classifies a path by its name, in any letter case.
func (p *Workspace) classifyPath(file string) kind {
	folded := need.FoldText(filepath.ToSlash(file))
	// A walk asks this of every file, so the names stay on the stack.
	parts := make([]string, 0, 32)
	for name := range strings.SplitSeq(folded, "/") {
		if name != "" {
			parts = append(parts, trimWindowsSuffix(name))
		}
	}
	if len(parts) == 0 {
		return 0
	}
	var k kind
	for _, dir := range p.foldedStateDirs {
		if rest, ok := strings.CutPrefix(folded, dir); ok && (rest == "" || rest[0] == '/') {
			k |= stateKind
		}
	}
	if isSecret(file, parts) || (folded[0] == '/' && isSystemSecret(parts)) || p.isConfiguredSecret(folded) {
		k |= secretKind
	}
	if (isSettings(parts) && isSettings(p.omitWorktreeHost(file, parts))) || (folded[0] == '/' && isSystemSettings(parts)) {
		k |= settingsKind
	}
	return k
}

// trimWindowsSuffix drops what Windows ignores at the end of a name: dots, spaces and the main stream's name.
func trimWindowsSuffix(name string) string {
	if last := name[len(name)-1]; last != '.' && last != ' ' && !strings.HasSuffix(name, "::$data") {
		return name
	}
	return cmp.Or(strings.TrimRight(strings.TrimSuffix(name, "::$data"), ". "), name)
}

// ValidateSecretPattern reports why a pattern of secret files could never match.
func ValidateSecretPattern(pattern string) error {
	if strings.Trim(pattern, "/ ") == "" || !doublestar.ValidatePattern(pattern) || slices.Contains(splitPath(pattern), "..") {
		return fmt.Errorf("%q is not a file pattern: write one such as *.license, config/prod.yml or ~/vault", pattern)
	}
	return nil
}

// isConfiguredSecret matches a relative pattern at any depth, and all that lies below a match.
func (p *Workspace) isConfiguredSecret(folded string) bool {
	for _, pattern := range p.options.Secrets {
		subject := folded
		if rest, fromHome := strings.CutPrefix(pattern, "~/"); fromHome {
			var ok bool
			subject, ok = strings.CutPrefix(folded, need.FoldText(filepath.ToSlash(p.Home))+"/")
			if !ok {
				continue
			}
			pattern = rest
		} else if !filepath.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
		pattern = need.FoldText(path.Clean(pattern))
		if doublestar.MatchUnvalidated(pattern, subject) || doublestar.MatchUnvalidated(pattern+"/**", subject) {
			return true
		}
	}
	return false
}
