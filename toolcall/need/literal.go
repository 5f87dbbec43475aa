package need

import (
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/kernel"
)

const descendantsWildcard = "**"

// Format writes a capability as people type it: "list,read:project/src/**".
func Format(c kernel.Capability) string {
	parts := append([]string{c.Resource.Namespace}, c.Resource.Path...)
	if c.Scope == kernel.Descendants {
		parts = append(parts, descendantsWildcard)
	}
	return strings.Join(c.Actions, ",") + ":" + strings.Join(parts, "/")
}

// Parse reads what [Format] writes.
func Parse(literal string) (kernel.Capability, error) {
	actions, resource, found := strings.Cut(literal, ":")
	if !found {
		return kernel.Capability{}, fmt.Errorf("%q is not a capability: write ACTIONS:NAMESPACE/PATH, such as read:project/src/**", literal)
	}
	parts := strings.Split(resource, "/")
	c := Exactly("", parts[0], parts[1:]...)
	c.Actions = strings.Split(actions, ",")
	if last := len(c.Resource.Path) - 1; last >= 0 && c.Resource.Path[last] == descendantsWildcard {
		c.Resource.Path = c.Resource.Path[:last]
		c.Scope = kernel.Descendants
	}
	if slices.Contains(c.Resource.Path, descendantsWildcard) || slices.Contains(c.Resource.Path, "*") {
		return kernel.Capability{}, fmt.Errorf("capability %q: the only wildcard is /** at the end", literal)
	}
	if err := c.Validate(); err != nil {
		return kernel.Capability{}, fmt.Errorf("capability %q: %w", literal, err)
	}
	return c, nil
}

// Fold returns one spelling for all the capabilities that a refusal takes for the same. Never allow by it.
func Fold(c kernel.Capability) kernel.Capability {
	path, copied := c.Resource.Path, false
	for i := range path {
		if folded := foldSegment(c, i); folded != path[i] {
			if !copied {
				path = slices.Clone(path)
				copied = true
			}
			path[i] = folded
		}
	}
	c.Resource.Path = path
	return c
}

// FoldText returns text without letter case, as file systems see it.
func FoldText(text string) string { return normalize.Fold(text) }
