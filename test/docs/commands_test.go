package docs

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var (
	codeSpanPattern = regexp.MustCompile("`([^`]+)`")
	// commandLinePattern captures the arguments of a precedent command.
	commandLinePattern = regexp.MustCompile(`(?:^|[\s(']|cmd/)precedent'? +((?:'[^'\n]*'|"[^"\n]*"|[^\n|;&<>#)'"])*)`)
	argumentPattern    = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s\[\]]+`)
	// commandNormalizer removes sudo's user name and line continuations.
	commandNormalizer = strings.NewReplacer("-u precedent", "", "\\\n", " ")
	plainWordPattern  = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// listCommandLines returns the arguments of each precedent command in the page's code.
func (p page) listCommandLines() (lines []string) {
	var code []string
	for _, span := range codeSpanPattern.FindAllStringSubmatch(p.prose, -1) {
		code = append(code, span[1])
	}
	for _, block := range p.blocks {
		if block.language != "console" {
			code = append(code, block.text)
			continue
		}
		for _, s := range parseSteps(block.text) {
			code = append(code, s.command)
		}
	}
	for _, text := range code {
		for _, match := range commandLinePattern.FindAllStringSubmatch(commandNormalizer.Replace(text), -1) {
			lines = append(lines, match[1])
		}
	}
	return lines
}

// A helpCache stores the --help output of each command.
type helpCache struct {
	environment
	help map[string]string
}

func (cache helpCache) getHelp(command string) string {
	if cache.help[command] == "" {
		// After an error the output is empty, so every word is reported as unknown.
		output, _ := cache.newCommand(cache.binary, append(strings.Fields(command), "--help")...).Output()
		cache.help[command] = string(output)
	}
	return cache.help[command]
}

func (cache helpCache) validateCommandLine(line string) error {
	command := ""
	for _, word := range argumentPattern.FindAllString(line, -1) {
		help := cache.getHelp(command)
		switch flag, _, _ := strings.Cut(word, "="); {
		case word == "--":
			return nil
		case len(flag) > 1 && flag[0] == '-':
			if !regexp.MustCompile(`(?m)^ +(-\w, )?` + regexp.QuoteMeta(flag) + `[ ,]`).MatchString(help) {
				return fmt.Errorf("unknown flag %s", flag)
			}
		case plainWordPattern.MatchString(word) && strings.Contains(help, "[command]"):
			if !strings.Contains(help, "\n  "+word+" ") {
				return fmt.Errorf("unknown command %s", word)
			}
			command += " " + word
		}
	}
	return nil
}

func TestCommandLinesUseRealCommandsAndFlags(t *testing.T) {
	t.Parallel()
	cache, lineCount := helpCache{newEnvironment(t), map[string]string{}}, 0
	for _, invalidLine := range []string{"aprove q1", "grant make", "approve q1 --onse", "list --once", "audit verify -x"} {
		if cache.validateCommandLine(invalidLine) == nil {
			t.Errorf("%q was accepted, expected an error", invalidLine)
		}
	}
	for _, p := range readAllPages(t) {
		for _, line := range p.listCommandLines() {
			if err := cache.validateCommandLine(line); err != nil {
				t.Errorf("%s: precedent %s: %v", p.path, line, err)
			}
			lineCount++
		}
	}
	if lineCount < 100 {
		t.Errorf("found only %d command lines", lineCount)
	}
}
