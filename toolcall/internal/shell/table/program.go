// Package table contains what is known about programs, as data, and parses a command's flags by it.
package table

import (
	"fmt"
	"slices"
	"strings"
)

// A Program is one entry of the table. Its key is a program and its subcommands, each word
// with alternatives separated by "|" and "*" as a wildcard: "git stash list|show". A last word that
// is a flag makes the entry a form, which applies on top of the plain entry when the flag is given.
type Program struct {
	// As rewrites the command's leading words. A "*" stands for the last word that was matched.
	As string `toml:"as"`
	// Like names an entry whose flags are this one's too.
	Like string `toml:"like"`
	// Effect is what running it does, beyond what its arguments say. The default is "run".
	Effect Effect `toml:"effect"`
	// Bare replaces Effect when there is no operand.
	Bare Effect `toml:"bare"`
	// Width is what an approval is suggested to cover: "any" arguments (the default), "exact" or "once".
	Width string `toml:"width"`
	// Group gathers a program's subcommands under one width, such as "read-only".
	Group string `toml:"group"`
	// Operands lists a role for each operand. One may end in "..." to repeat.
	Operands string `toml:"operands"`
	// Default is the repeating operand when none is given.
	Default string `toml:"default"`
	// Words says that one dash starts a whole flag, as in Go's tools, and not a cluster of letters.
	Words bool `toml:"words"`
	// Leading says that its flags come only before a subcommand. Otherwise its subcommands share them.
	Leading bool `toml:"leading"`
	// Permutes says that a flag after an operand is a flag on every system. Otherwise it may be an operand too.
	Permutes bool `toml:"permutes"`
	// Reader names built-in code that reads what no list of flags can say.
	Reader string `toml:"reader"`
	// Prints says what the output is: "names" of the files given, some of the input's "lines",
	// or a path.
	Prints string `toml:"prints"`
	// Launches names the table file whose programs this one starts as the project's own.
	Launches string `toml:"launches"`
	// Nests says where the command among its arguments runs.
	Nests Target `toml:"nests"`
	// Credentials lists the arguments, separated by "|", that make it print a credential.
	Credentials string `toml:"credentials"`

	// Each list of flags is separated by spaces. "-o|--output=write" is one flag with two forms
	// whose value is a file that it writes; "=" alone takes text, and "?" a value only if attached.
	// "-*" is any letter, "-NUM" any number, and "--no-*" any flag that starts so.
	// A Harmless of "*" is for a program that no argument at all can make do anything.

	// Harmless flags change nothing that a person decides about.
	Harmless string `toml:"harmless"`
	// Flags are inside the plain width.
	Flags string `toml:"flags"`
	// Recursive flags turn files into trees.
	Recursive string `toml:"recursive"`
	// Selects flags choose an account, a server or a configuration, and so have widths of their own.
	Selects string `toml:"selects"`
	// Unusual flags are outside the plain width, as every unknown flag is.
	Unusual string `toml:"unusual"`
	// Destructive flags destroy work.
	Destructive string `toml:"destructive"`

	// Plain contains commands that an approval of the first of them covers.
	Plain []string `toml:"plain"`
	// Apart contains commands that it must not cover.
	Apart []string `toml:"apart"`
}

// An Effect is what running a program does.
type Effect string

// The effects.
const (
	// None is for a program that does only what its arguments' roles say.
	None Effect = "none"
	// ReadsRepository reads the repository that it runs in.
	ReadsRepository Effect = "repository"
	Run             Effect = "run"
	Unusual         Effect = "unusual"
	Opaque          Effect = "opaque"
	Destructive     Effect = "destructive"
	Privileged      Effect = "privileged"
	Deciding        Effect = "deciding"
)

// A Target is where a nested command runs.
type Target string

// The targets. A host's shell parses the command again, and an environment shares the local files.
const (
	Host        Target = "host"
	Container   Target = "container"
	Environment Target = "environment"
)

// A Role is what a program does with an argument. A flag's value may have several, joined by "+".
type Role string

// The roles.
const (
	Text  Role = "text"
	Prose Role = "prose"
	// Pattern is text, and a flag that supplies it takes the place of the operand.
	Pattern Role = "pattern"
	// Name is part of the width. Repeated, each name is a need of its own.
	Name Role = "name"
	// Script is a name that is a file of code. Without one, the code comes from the input.
	Script Role = "script"
	// Argument goes to a program that the table cannot know. It ends the flags.
	Argument Role = "argument"
	// Command starts a command that is run in turn. It ends the flags.
	Command Role = "command"
	// Code is inline code, which matches only itself.
	Code Role = "code"
	// ShellCode is inline code for a shell.
	ShellCode Role = "shell"
	Sed       Role = "sed"
	Awk       Role = "awk"
	Jq        Role = "jq"
	SQL       Role = "sql"

	// Dir is the directory that the program moves to.
	Dir  Role = "dir"
	List Role = "list"
	Read Role = "read"
	// Tree is read with all below it.
	Tree   Role = "tree"
	Write  Role = "write"
	Delete Role = "delete"
	// Fill is a directory in which anything may be written.
	Fill Role = "fill"
	// Path may be a file that is read. It needs cover if it is outside the project, or guarded.
	Path Role = "path"
	// Change is the same for a file that may be written.
	Change Role = "change"
	// Data is text, or a file after "@".
	Data Role = "data"
	// Include and Exclude are globs that narrow a tree.
	Include Role = "include"
	Exclude Role = "exclude"
	URL     Role = "url"
)

var (
	effects = []Effect{"", None, ReadsRepository, Run, Unusual, Opaque, Destructive, Privileged, Deciding}
	widths  = []string{"", "any", "exact", "once"}
	roles   = []Role{
		Text, Prose, Pattern, Name, Script, Argument, Command, Code, ShellCode, Sed, Awk, Jq, SQL,
		Dir, List, Read, Tree, Write, Delete, Fill, Path, Change, Data, Include, Exclude, URL,
	}
)

// Roles are the roles of one argument.
type Roles []Role

// Has reports whether any of expected is among the roles.
func (r Roles) Has(expected ...Role) bool {
	return slices.ContainsFunc(r, func(role Role) bool { return slices.Contains(expected, role) })
}

func parseRoles(spec string) (Roles, error) {
	if spec == "" {
		return Roles{Text}, nil
	}
	var parsed Roles
	for name := range strings.SplitSeq(spec, "+") {
		if !slices.Contains(roles, Role(name)) {
			return nil, fmt.Errorf("%q is not a role: use one of %v", name, roles)
		}
		parsed = append(parsed, Role(name))
	}
	return parsed, nil
}
