package docs

import (
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// A step is one command of a console block, and the output that the page shows for it.
type step struct{ command, expectedOutput string }

func parseSteps(console string) (steps []step) {
	for _, text := range strings.Split("\n"+strings.ReplaceAll(console, "\\\n", ""), "\n$ ")[1:] {
		command, expectedOutput, _ := strings.Cut(text, "\n")
		steps = append(steps, step{command, expectedOutput})
	}
	return steps
}

func (p page) listSteps() (steps []step) {
	for _, block := range p.blocks {
		if block.language == "console" {
			steps = append(steps, parseSteps(block.text)...)
		}
	}
	return steps
}

var (
	fileHeaderPattern = regexp.MustCompile(`^# \$PRECEDENT_HOME/(\S+)\n`)
	exitCodePattern   = regexp.MustCompile(`# exit (\d+)`)
	timestampPattern  = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?`)
)

func (s step) getExpectedExitCode() string {
	if match := exitCodePattern.FindStringSubmatch(s.command); match != nil {
		return match[1]
	}
	return "0"
}

// matchesOutput ignores timestamps, and treats "…" in expected as a wildcard.
func matchesOutput(expected, actual string) bool {
	normalize := func(text string) string { return timestampPattern.ReplaceAllString(strings.TrimSpace(text), "TIME") }
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(normalize(expected)), "…", ".*") + "$"
	return regexp.MustCompile(pattern).MatchString(normalize(actual))
}

// requiredPrograms lists the programs other than bash that a page's console blocks run.
var requiredPrograms = map[string][]string{"docs/matchers.md": {"python3"}, "docs/server.md": {"curl"}}

func TestConsoleExamplesMatchOutput(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("console examples need Unix")
	}
	pageCount := 0
	for _, p := range readAllPages(t) {
		if len(p.listSteps()) == 0 {
			continue
		}
		pageCount++
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			for _, program := range append(requiredPrograms[p.path], "bash") {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip(err)
				}
			}
			runConsoleBlocks(t, p)
		})
	}
	if pageCount < 5 {
		t.Errorf("found console blocks in %d pages, expected at least 5", pageCount)
	}
}

// runConsoleBlocks writes the files that p defines, then runs all its steps in one shell.
func runConsoleBlocks(t *testing.T, p page) {
	env := newEnvironment(t)
	for _, block := range p.blocks {
		if match := fileHeaderPattern.FindStringSubmatch(block.text); match != nil {
			env.writeFile(t, filepath.Join("state", match[1]), block.text)
		}
	}
	const defaultAddress = "127.0.0.1:7411"
	address := findFreeAddress(t)
	steps := p.listSteps()
	script := `exec 2>&1; trap 'for job in $(jobs -p); do kill $job; done; wait' EXIT` + "\n"
	for _, s := range steps {
		script += strings.ReplaceAll(s.command, defaultAddress, address) + "\nprintf '\\0%d\\0' $?\n"
	}
	output, err := env.newCommand("bash", "-c", script).Output()
	normalized := strings.NewReplacer(env.home, "/home/ada", address, defaultAddress).Replace(string(output))
	// Each step produces two fields: its output and its exit code.
	fields := strings.Split(normalized, "\x00")
	if len(fields) != 2*len(steps)+1 {
		t.Fatalf("bash exited before the last step (%v):\n%s", err, output)
	}
	for index, s := range steps {
		actualOutput, exitCode := fields[2*index], fields[2*index+1]
		if exitCode != s.getExpectedExitCode() || !matchesOutput(s.expectedOutput, actualOutput) {
			t.Fatalf("$ %s\ngot exit code %s and output:\n%s\nexpected exit code %s and output:\n%s",
				s.command, exitCode, actualOutput, s.getExpectedExitCode(), s.expectedOutput)
		}
	}
}

func findFreeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestFirstReadmeCommandMatchesOutput(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the directories in examples/history.jsonl are not absolute on Windows")
	}
	readme, env := readPage(t, "README.md"), newEnvironment(t)
	firstCommand, _, _ := strings.Cut(readme.blocks[0].text, "#")
	args, ok := strings.CutPrefix(firstCommand, "go run ./cmd/precedent ")
	if !ok {
		t.Fatalf("the first command is %q, expected go run ./cmd/precedent", firstCommand)
	}
	cmd := env.newCommand(env.binary, strings.Fields(args)...)
	cmd.Dir = repositoryRoot
	output, err := cmd.CombinedOutput()
	expected := strings.TrimSpace(readme.blocks[1].text)
	if err != nil || !strings.Contains(string(output), expected) {
		t.Errorf("got error %v and output:\n%s\nexpected it to contain:\n%s", err, output, expected)
	}
}
