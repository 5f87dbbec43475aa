package cli

import (
	"encoding/json/v2"
	"slices"
	"testing"

	"github.com/precedent/precedent/internal/subcommands"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func TestEveryCommandIsInExactlyOneSubcommandList(t *testing.T) {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	var names []string
	for _, command := range root.Commands() {
		names = append(append(names, command.Name()), command.Aliases...)
	}
	listed := slices.Concat(subcommands.ReadOnly, subcommands.Deciding)
	slices.Sort(names)
	slices.Sort(listed)
	if !slices.Equal(names, listed) {
		t.Errorf("the command tree has\n%v\nand package subcommands lists\n%v", names, listed)
	}
}

func TestDecidingCommandsAreFoundInInlineCode(t *testing.T) {
	mapper, err := toolcall.New(toolcall.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range subcommands.Deciding {
		input, err := json.Marshal(map[string]string{"command": `ruby -e 'system("precedent ` + name + ` q1")'`})
		if err != nil {
			t.Fatal(err)
		}
		reading, err := mapper.Read(toolcall.Call{Agent: "coder", Cwd: t.TempDir(), Tool: "Bash", Input: input})
		if !slices.ContainsFunc(reading.Needs, func(n need.Need) bool { return n.Action() == need.RunDeciding }) {
			t.Errorf("%s has no %s need (error: %v)", name, need.RunDeciding, err)
		}
	}
}
