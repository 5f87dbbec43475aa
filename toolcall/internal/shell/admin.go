package shell

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/subcommands"
	"github.com/precedent/precedent/toolcall/need"
)

const precedentName = "precedent"

// isPrecedentName reports whether a program or package, by whatever path, is Precedent.
func isPrecedentName(program string) bool {
	program, _, _ = strings.Cut(strings.ToLower(strings.TrimRight(program, "/")), "@")
	program = strings.TrimSuffix(strings.TrimSuffix(program, "/main.go"), ".exe")
	return program[strings.LastIndexAny(program, `/\=`)+1:] == precedentName
}

// isReadOnlyCommand reports whether Precedent, given these arguments, decides nothing.
func isReadOnlyCommand(args []word) bool {
	if len(args) == 0 {
		return true
	}
	all := listTexts(args)
	asksForHelp := len(args) <= 2 && slices.Contains([]string{"--help", "-h", "--version"}, all[len(all)-1])
	lists := slices.Equal(all, []string{"inbox", "--json"}) ||
		(len(all) > 1 && slices.Contains([]string{"matcher list", "matcher score", "token list"}, all[0]+" "+all[1]))
	return args[0].isStatic() && (subcommands.IsReadOnly(all[0]) || (areAllKnown(args) && (asksForHelp || lists)))
}

func (w *walker) addAdminNeed(subcommand string) {
	path := []string{precedentName}
	if subcommands.IsDeciding(subcommand) {
		path = append(path, subcommand)
	}
	w.addNeeds(need.Need{Capability: need.Exactly(need.RunDeciding, need.Shell, path...), Suggested: need.Once})
}

// scanForAdminCommands looks for a admin command in text that is not otherwise read.
func (w *walker) scanForAdminCommands(text string) {
	text = strings.ToLower(strings.NewReplacer(`\`, "", `'`, "", `"`, "").Replace(text))
	if !strings.Contains(text, precedentName) {
		return
	}
	named, inbox := false, false
	for token := range strings.FieldsFuncSeq(text+" .", func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()[]{},`<>!", r) }) {
		switch {
		case inbox && token != "--json":
			w.addAdminNeed("inbox")
		case named && token != "inbox" && subcommands.IsDeciding(token):
			w.addAdminNeed(token)
		}
		inbox = named && token == "inbox"
		named = isPrecedentName(token) || (named && token[0] == '-')
	}
}

func (w *walker) scanScriptForAdminCommands() {
	if !w.scanned {
		w.scanned = true
		w.scanForAdminCommands(w.script)
	}
}
