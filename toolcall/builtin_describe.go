package toolcall

import (
	"fmt"
	"slices"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

func describeBuiltin(c kernel.Capability) string {
	path, exact := c.Resource.Path, c.Scope == kernel.Exact
	if slices.Equal(path, []string{skillTool}) && !exact && slices.Equal(c.Actions, []string{need.Call}) {
		return "load the instructions of any installed skill"
	}
	if len(path) < 2 || len(c.Actions) > 1 {
		return ""
	}
	tool, detail := need.Text(path[0]), need.Text(path[1])
	switch {
	case len(path) == 2 && exact && (c.Actions[0] == need.Fetch || c.Actions[0] == need.Send):
		return fmt.Sprintf("reach the unclear address %q", detail)
	case c.Actions[0] != need.Call:
	case len(path) == 2 && exact && tool == skillTool:
		return fmt.Sprintf("use the skill %q", detail)
	case len(path) == 2 && exact && tool == skillCommands:
		return fmt.Sprintf("let the skill %q run its own commands, hooks and tools", detail)
	case len(path) == 2 && !exact:
		return fmt.Sprintf("add %#q to any %q call", detail, tool)
	case len(path) == 3 && exact:
		return fmt.Sprintf("add %#q to exactly this %q call", detail, tool)
	}
	return ""
}
