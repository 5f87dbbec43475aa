package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// Describe puts a capability in [need.Shell] into words that follow "may".
func Describe(c kernel.Capability) string {
	if path := c.Resource.Path; len(path) == 2 && strings.HasPrefix(need.Text(path[0]), onTargetPrefix) {
		return "use the secret file " + need.Text(path[1]) + " through `" + strings.TrimPrefix(need.Text(path[0]),
			onTargetPrefix) + "`"
	}
	if description := cmp.Or(describePassedSecret(c), describeInspection(c)); description != "" {
		return description
	}
	var words []string
	var directory, group, form, implied string
	for _, segment := range c.Resource.Path {
		switch text := need.Text(segment); {
		case strings.HasPrefix(text, need.InDirectory):
			directory = " in " + strings.TrimPrefix(text, need.InDirectory)
		case strings.HasPrefix(text, need.InGroup):
			group = strings.TrimPrefix(text, need.InGroup)
		case strings.HasPrefix(text, need.OnTarget):
			directory += " " + strings.TrimPrefix(text, need.Implied)
		case strings.HasPrefix(text, need.Implied):
			implied = ", where that means `" + strings.TrimPrefix(text, need.Implied) + "`"
		case text == need.MachineTools:
			group = need.MachineTools
		case strings.HasPrefix(text, "(") && form == "":
			form = text
		default:
			words = append(words, text)
			group = ""
		}
	}
	command := "`" + strings.Join(words, " ") + "`"
	wide := c.Scope == kernel.Descendants
	switch {
	case form == helpSegment && len(words) == 0:
		return "show the help or version of well-known programs"
	case group == need.MachineTools:
		return "look at this machine's processes and ports"
	case form == fileContentsSegment && len(words) > 0:
		return "run exactly this script with the present contents of " + command + formatWarning(c.Actions)
	case form == need.WholeScript && len(words) > 0:
		return "run exactly this script, in which " + command + " cannot be read in advance"
	case len(words) == 0:
		return "run any command" + directory + formatWarning(c.Actions)
	case !wide:
		return "run exactly " + command + directory + implied + formatWarning(c.Actions)
	case group != "":
		return "run the " + group + " commands of " + command + directory
	}
	return "run " + describeForm(words, form) + directory + implied + formatWarning(c.Actions)
}

func describeForm(words []string, form string) string {
	command := strings.Join(words, " ")
	if flags, ok := strings.CutPrefix(form, need.WithFlags); ok {
		return "`" + command + " " + flags + "` with any other arguments"
	}
	if shape, ok := strings.CutPrefix(form, need.InShape); ok {
		return "`" + strings.TrimSpace(command+" "+shape) + "` with any project files or numbers as arguments"
	}
	if kind, ok := strings.CutPrefix(form, need.OfKind); ok {
		return "`" + command + "` with " + kind
	}
	if form == "" {
		return "`" + command + "` with any subcommand and arguments"
	}
	return "`" + command + "` with any arguments"
}

func formatWarning(actions []string) string {
	for _, c := range []struct{ action, words string }{
		{kernel.AnyAction, ", in every form"},
		{need.RunDeciding, ", which answers for a person"},
		{need.RunPrivileged, ", as another user"},
		{need.RunDestructive, ", which can destroy work"},
		{need.RunUnusual, " (an unusual form)"},
	} {
		if slices.Contains(actions, c.action) {
			return c.words
		}
	}
	return ""
}
