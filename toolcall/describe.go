package toolcall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/shell"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// Describe describes any capability so that it reads after "may": "edit anything in this project".
// It depends on nothing else, so what a person is shown is what is stored.
func Describe(c kernel.Capability) string {
	if c.Validate() != nil {
		return describeLiteral(c)
	}
	inside := c
	var unsandboxed bool
	inside.Resource.Namespace, unsandboxed = strings.CutPrefix(c.Resource.Namespace, need.Unsandboxed)
	words := describeInNamespace(inside)
	if words == "" || omitsAction(inside, words) {
		return describeLiteral(c)
	}
	if unsandboxed {
		words += ", outside the sandbox"
	}
	if c.Resource.Owner != (kernel.Address{}) {
		words += fmt.Sprintf(" (owned by %q)", c.Resource.Owner)
	}
	return escapeInvalidBytes(words)
}

func describeInNamespace(c kernel.Capability) string {
	switch c.Resource.Namespace {
	case need.Project, need.Files, need.Scratch:
		return workspace.Describe(c)
	case need.Shell:
		return shell.Describe(c)
	case need.Web:
		return weburl.Describe(c)
	case need.Tool:
		return function.Describe(c)
	case need.Learned:
		return describeLearned(c)
	case need.Created:
		return describeCreated(c)
	case need.Builtin:
		return describeBuiltin(c)
	}
	return ""
}

// omitsAction reports whether description would be the same with fewer of c's actions. The built-in
// analyzers produce no such capability, but a forged reading could hide an action that way.
func omitsAction(c kernel.Capability, description string) bool {
	if slices.Contains(c.Actions, kernel.AnyAction) && !slices.Contains([]string{need.Project, need.Files, need.Scratch}, c.Resource.Namespace) {
		return true
	}
	return len(c.Actions) > 1 && slices.ContainsFunc(c.Actions, func(action string) bool {
		narrower := c
		narrower.Actions = slices.DeleteFunc(slices.Clone(c.Actions), func(other string) bool { return other == action })
		return len(narrower.Actions) > 0 && !isImplied(action, narrower.Actions) && describeInNamespace(narrower) == description
	})
}

// isImplied reports whether a description of otherActions is understood to include action.
func isImplied(action string, otherActions []string) bool {
	switch action {
	case need.List:
		return slices.Contains(otherActions, need.Read)
	case need.Fetch:
		return slices.Contains(otherActions, need.Send)
	case need.Run:
		return slices.Contains(otherActions, need.RunUnusual)
	}
	return false
}

// describeLiteral describes a capability of a host's own vocabulary.
func describeLiteral(c kernel.Capability) string {
	what := fmt.Sprintf("%q", strings.Join(c.Actions, ", "))
	if slices.Contains(c.Actions, kernel.AnyAction) {
		what = "anything"
	}
	where := fmt.Sprintf("%q", strings.Join(append([]string{c.Resource.Namespace}, c.Resource.Path...), "/"))
	if c.Scope == kernel.Descendants {
		where += " and anything below it"
	}
	return "do " + what + " to " + where
}
