//go:build linux

package differential

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// debianNames maps the programs that Debian installs under another name.
var debianNames = map[string]string{"bat": "batcat", "fd": "fdfind", "ash": "busybox"}

var (
	// flagValues are tried after every flag. Each reveals one kind of effect.
	flagValues = []string{"new.txt", ".env", "./x.sh", "names.txt", "sums.txt", "http://127.0.0.1:9/a", "sh"}
	// values are tried as operands, and in random combinations.
	values = append([]string{"a.txt", "@names.txt", "|./x.sh", ".", "src", "1", "../outside/c.txt", "*", "HEAD"}, flagValues...)
)

// operandLists are tried without flags, to find those with which a program succeeds.
var operandLists = [][]string{
	{"a.txt"}, {"KEY", "."}, {"."}, {}, {"a.txt", "new.txt"}, {"a.txt", "src/b.txt"}, {"p", "a.txt"}, {".", "a.json"}, {"true"}, {"1", "true"},
	{"a.txt.gz"}, {"a.zip"}, {"-tf", "a.tar"}, {"a.xml"}, {"a.go"}, {"HEAD"}, {"HEAD", "HEAD~1"}, {"-p", "HEAD"}, {"origin"}, {"8"},
	{"http://127.0.0.1:9/a"},
}

// A subject is a program and its subcommands, with the flags that its table entries name.
type subject struct {
	words []string
	flags []string
}

var flagPattern = regexp.MustCompile(`(?:^|[\s|,\[])(--?[A-Za-z0-9][\w-]*)`)

func findFlags(text string) []string {
	var flags []string
	for _, match := range flagPattern.FindAllStringSubmatch(text, -1) {
		flags = append(flags, match[1])
	}
	return flags
}

// listSubjects returns every command that some table entry counts as a read or as having no effect.
func listSubjects(t *testing.T) []subject {
	t.Helper()
	entries, err := table.All()
	if err != nil {
		t.Fatal(err)
	}
	passive := []table.Effect{table.None, table.ReadsRepository}
	flagsByProgram := map[string][]string{}
	commands := map[string]bool{}
	for _, entry := range entries {
		lists := []string{entry.Harmless, entry.Flags, entry.Recursive, entry.Key}
		for _, command := range expandKey(entry.Key) {
			program, _, _ := strings.Cut(command, " ")
			flagsByProgram[program] = append(flagsByProgram[program], findFlags(strings.Join(lists, " "))...)
			if (slices.Contains(passive, entry.Effect) || slices.Contains(passive, entry.Bare)) && !strings.Contains(command, "*") {
				commands[command] = true
			}
		}
	}
	var subjects []subject
	for _, command := range slices.Sorted(maps.Keys(commands)) {
		words := strings.Fields(command)
		subjects = append(subjects, subject{words: words, flags: flagsByProgram[words[0]]})
	}
	return subjects
}

func expandKey(key string) []string {
	first, rest, hasRest := strings.Cut(key, " ")
	if !hasRest {
		return strings.Split(first, "|")
	}
	var commands []string
	for word := range strings.SplitSeq(first, "|") {
		for _, tail := range expandKey(rest) {
			commands = append(commands, word+" "+tail)
		}
	}
	return commands
}

// listFlags joins the table's flags, those in the program's help, and every letter.
func listFlags(s subject, help string) []string {
	flags := slices.Concat(s.flags, findFlags(help))
	for letter := 'a'; letter <= 'z'; letter++ {
		flags = append(flags, "-"+string(letter), "-"+strings.ToUpper(string(letter)))
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// generateArguments gives each flag alone, after the operands, and before each value. It then adds random combinations.
func generateArguments(rng *rand.Rand, flags []string, workingOperands [][]string) [][]string {
	pickOperands := func() []string { return workingOperands[rng.IntN(len(workingOperands))] }
	pickValue := func() string { return values[rng.IntN(len(values))] }
	var generated [][]string
	for _, value := range values {
		generated = append(generated, []string{value}, append(slices.Clone(pickOperands()), value), append([]string{value}, pickOperands()...))
	}
	for _, flag := range flags {
		for _, operands := range workingOperands {
			generated = append(generated, append([]string{flag}, operands...))
		}
		generated = append(generated, append(slices.Clone(pickOperands()), flag), []string{flag, pickValue()})
		for _, value := range flagValues {
			given := []string{flag, value}
			if rng.IntN(4) == 0 {
				given = []string{attachValue(flag, value)}
			}
			generated = append(generated, append(given, pickOperands()...))
		}
	}
	for range 4 * len(flags) {
		first, second := flags[rng.IntN(len(flags))], flags[rng.IntN(len(flags))]
		given := []string{first, second}
		if len(first) == 2 && len(second) == 2 && rng.IntN(2) == 0 {
			given = []string{first + second[1:]}
		}
		for range rng.IntN(3) {
			given = slices.Insert(given, 1+rng.IntN(len(given)), pickValue())
		}
		generated = append(generated, append(given, pickOperands()...))
	}
	return generated
}

func attachValue(flag, value string) string {
	if len(flag) == 2 {
		return flag + value
	}
	return flag + "=" + value
}
