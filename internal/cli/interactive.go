package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/terminal"
	"github.com/precedent/precedent/toolcall/need"
)

// An interactiveInbox prompts for an answer to each open question on a terminal.
type interactiveInbox struct {
	*invocation
	keyboard *terminal.Keyboard
}

func (in *invocation) runInteractiveInbox(stdin *os.File, f gate.Filter) (err error) {
	// A signal must cancel the prompt instead of killing the process, so that the terminal is restored.
	ctx, stop := signal.NotifyContext(in.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	keyboard, err := terminal.OpenKeyboard(stdin)
	if err != nil {
		return fmt.Errorf("cannot read keys from this terminal; use --list, then approve or deny: %w", err)
	}
	raw := *in
	raw.ctx, raw.printer = ctx, newPrinter(in.cmd.OutOrStdout())
	raw.out.Reset(terminal.NewRawWriter(in.cmd.OutOrStdout()))
	defer func() { err = cmp.Or(err, raw.flush(), keyboard.Close()) }()
	if err = (interactiveInbox{&raw, keyboard}).askQuestions(f); errors.Is(err, terminal.ErrQuit) {
		raw.line("\nStopped. What you did not answer is still waiting.")
		return nil
	}
	return err
}

// askQuestions fetches one question at a time, because an answer may close others and new ones may arrive.
func (v interactiveInbox) askQuestions(f gate.Filter) error {
	limit, closingMessage := f.Limit, noQuestions
	f.Limit = 1
	for asked := 0; limit == 0 || asked < limit; asked++ {
		next, err := v.gate.Questions(v.ctx, gate.StateOpen, f)
		if err != nil {
			return err
		}
		if len(next) == 0 {
			v.line("%s", closingMessage)
			break
		}
		if err := v.askQuestion(next[0]); err != nil {
			return err
		}
		closingMessage = "That was the last question."
		if f.NewestFirst {
			f.Before = next[0].ID
		} else {
			f.After = next[0].ID
		}
		v.line("")
	}
	return nil
}

func (v interactiveInbox) askQuestion(q gate.Question) error {
	open := filterOpenNeeds(q)
	key, err := v.promptForKey(v.printQuestionWithKeys(q, open), "Answer "+q.ID)
	if err != nil {
		return err
	}
	answer, choice := v.gate.Approve, gate.Choice{Seen: q.Situation}
	switch key {
	case 'y':
	case 'o':
		choice.Once = true
	case 'n', 'x':
		answer = v.gate.Deny
		choice.Once = key == 'x'
	case 's':
		v.line("Skipped. It is still waiting.")
		return nil
	case 'w':
		if choice.Width, err = v.promptForWidths(open); err != nil {
			return err
		}
	default:
		choice.Width = gate.FormatWidths([]int{parseWidthKey(key)})
	}
	answered, err := answer(v.ctx, q.ID, getActor(), choice)
	switch {
	case err == nil:
		v.printAnswered(answered)
	case errors.Is(err, gate.ErrConflict), errors.Is(err, gate.ErrForbidden), errors.Is(err, gate.ErrInvalid):
		// The question was answered concurrently, or the ceiling changed. Continue with the next one.
		v.line("%s %s", v.red("Not recorded:"), err)
	default:
		return err
	}
	return nil
}

// printQuestionWithKeys prints a question with the keys that answer it, and returns those.
func (v interactiveInbox) printQuestionWithKeys(q gate.Question, open []gate.Need) (keys string) {
	columns, rows := terminal.Size(v.cmd.OutOrStdout())
	v.columns, v.lines = columns, 0
	v.printQuestion(q)
	keys = v.printKeys(q, open)
	if rows > 0 && v.lines >= rows {
		v.line("%s", v.yellow(fmt.Sprintf("This question is %d lines long. Scroll up and read all of it first.", v.lines)))
	}
	return keys
}

func (v interactiveInbox) printKeys(q gate.Question, open []gate.Need) (keys string) {
	lifetime := q.RememberFor.String()
	approval := "yes, and remember what is suggested (>) for " + lifetime
	if !slices.ContainsFunc(open, func(n gate.Need) bool { return !n.Once }) {
		approval = "yes, once"
	}
	v.line("")
	v.line("  %s    %s", v.cyan("y"), approval)
	if q.Origin == gate.OriginSuggestion {
		// A suggestion has no call to run once, and a remembered refusal would cover its whole width.
		v.line("  %s    not now      %s  skip      %s  quit", v.cyan("x"), v.cyan("s"), v.cyan("q"))
		return "yxs"
	}
	switch {
	case !slices.ContainsFunc(open, func(n gate.Need) bool { return getWidthKeys(n) != "" }):
	case len(open) == 1:
		keys = getWidthKeys(open[0])
		v.line("  %s  yes, and remember that width for %s", v.cyan(fmt.Sprintf("%-3s", formatKeyRange(keys))), lifetime)
	default:
		// The same number would select a different width for each need.
		keys = "w"
		v.line("  %s    yes, and pick a width for each need", v.cyan("w"))
	}
	v.line("  %s    no, and refuse exactly this for %s", v.cyan("n"), lifetime)
	v.line("  %s    yes, once      %s  not now      %s  skip      %s  quit", v.cyan("o"), v.cyan("x"), v.cyan("s"), v.cyan("q"))
	return "y" + keys + "noxs"
}

// getWidthKeys returns a digit for each width at which an approval to the need can be remembered.
func getWidthKeys(n gate.Need) string {
	const digits = "123456789"
	if n.Rule != "" {
		return ""
	}
	return digits[:min(len(n.Widths), len(digits))]
}

// parseWidthKey returns the 0-based width index that a digit from [getWidthKeys] selects.
func parseWidthKey(key byte) int { return int(key - '1') }

func formatKeyRange(digits string) string {
	if len(digits) == 1 {
		return digits
	}
	return digits[:1] + "-" + digits[len(digits)-1:]
}

func (v interactiveInbox) promptForWidths(open []gate.Need) (string, error) {
	widths := slices.Repeat([]int{need.Once}, len(open))
	for i, n := range open {
		keys := getWidthKeys(n)
		if keys == "" {
			continue
		}
		v.printNeeds([]gate.Need{n}, false)
		key, err := v.promptForKey(keys+"o", fmt.Sprintf("Width for need %d (%s, o once, q quit)", n.Number, formatKeyRange(keys)))
		if err != nil {
			return "", err
		}
		if key != 'o' {
			widths[i] = parseWidthKey(key)
		}
	}
	return gate.FormatWidths(widths), nil
}

// promptForKey returns one of keys. Only a key pressed after the prompt is on the screen counts.
func (v interactiveInbox) promptForKey(keys, label string) (byte, error) {
	for {
		if err := v.flush(); err != nil {
			return 0, err
		}
		if err := v.keyboard.DiscardInput(v.ctx); err != nil {
			return 0, err
		}
		v.write(v.bold(label + ": "))
		if err := v.flush(); err != nil {
			return 0, err
		}
		key, err := v.keyboard.ReadKey(v.ctx)
		switch {
		case err != nil:
			return 0, err
		case key == 'q':
			return 0, terminal.ErrQuit
		case strings.IndexByte(keys, key) >= 0:
			v.line("%s", string(key))
			return key, nil
		}
		v.line("%s", v.dim("press one of "+strings.Join(strings.Split(keys+"q", ""), " ")))
	}
}
