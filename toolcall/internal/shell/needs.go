package shell

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/need"
)

// Bounds on what a need shows of its commands.
const (
	maxLabelWords     = 48
	maxLabelWordBytes = 256
	maxLabels         = 64
)

// addNeeds records needs, labelled with the commands that have them.
func (w *walker) addNeeds(needs ...need.Need) {
	for _, n := range needs {
		key := need.Format(n.Capability)
		i, seen := w.needIndexes[key]
		if seen {
			// Commands and directories are added separately, since their counts are limited.
			w.needs[i].MergeFrom(need.Need{Wider: n.Wider, Suggested: n.Suggested, Aliases: n.Aliases, IndirectNeeds: n.IndirectNeeds})
		} else {
			// Padding a command past maxNeeds must not displace the need that denies it.
			w.limitExceeded = w.limitExceeded || len(w.needs) >= maxNeeds
			if len(w.needs) >= maxNeeds && n.Action() != need.RunDeciding {
				continue
			}
			i = len(w.needs)
			w.needIndexes[key] = i
			w.needs = append(w.needs, n)
		}
		for _, command := range w.commands {
			w.addLabel(&w.needs[i], command)
		}
	}
}

// addNeeds also records the directory that the program runs in.
func (c *invocation) addNeeds(needs ...need.Need) {
	c.walker.addNeeds(needs...)
	for _, n := range needs {
		if n.Capability.Resource.Namespace != need.Shell || c.dir == "" {
			continue
		}
		i, recorded := c.needIndexes[need.Format(n.Capability)]
		directory := strings.ToValidUTF8(redact.Text(c.normalizePath(c.dir, ".")), "?")
		if recorded && !slices.Contains(c.needs[i].Directories, directory) {
			c.needs[i].Directories = append(c.needs[i].Directories, directory)
			c.limitExceeded = c.limitExceeded || len(c.needs[i].Directories) > maxNeeds
		}
	}
}

func (w *walker) addLabel(n *need.Need, command []string) {
	same := func(other []string) bool { return slices.Equal(other, command) }
	switch {
	case n.Command == nil:
		n.Command = command
	case same(n.Command) || slices.ContainsFunc(n.OtherCommands, same):
	case len(n.OtherCommands) < maxLabels:
		n.OtherCommands = append(n.OtherCommands, command)
	case !slices.ContainsFunc(n.OtherCommands, func(other []string) bool {
		return slices.Equal(other[:min(2, len(other))], command[:min(2, len(command))])
	}):
		n.OtherCommands = append(n.OtherCommands, command)
		w.limitExceeded = w.limitExceeded || len(n.OtherCommands) > 2*maxLabels
	}
}

// buildLabel returns a command as the ceiling's rules see it. Of a long one it keeps the start and the flags.
func buildLabel(words []string) []string {
	var retained []string
	for i, text := range words {
		if i < maxLabelWords || (strings.HasPrefix(text, "-") && len(retained) < 2*maxLabelWords &&
			!slices.Contains(retained, text)) {
			retained = append(retained, text)
		}
	}
	retained = redact.Words(retained)
	for i, text := range retained {
		if len(text) > maxLabelWordBytes {
			retained[i] = strings.ToValidUTF8(text[:maxLabelWordBytes], "") + "…"
		}
	}
	return retained
}

// addOpaqueNeed records that part of the command cannot be analyzed. What it does may depend on all
// the rest, so its need matches only this whole command.
func (w *walker) addOpaqueNeed(part string) {
	if w.limitExceeded {
		return
	}
	w.addNeeds(w.buildOpaqueNeed(part))
	w.scanForAdminCommands(part)
	w.scanScriptForAdminCommands()
}

// getScriptDigest returns a hash of the whole command and the directory that it starts in.
func (w *walker) getScriptDigest() string {
	if w.digest == "" {
		sum := sha256.Sum256([]byte(w.normalizePath(w.startDir, ".") + "\x00" + w.script))
		w.digest = hex.EncodeToString(sum[:16])
	}
	return w.digest
}

func (w *walker) buildOpaqueNeed(part string) need.Need {
	w.expandedBytes += len(part)
	return need.Need{Capability: need.Exactly(need.RunOpaque, need.Shell, need.WholeScript,
		need.NewHashedSegment(w.masks().MaskPart(part), w.getScriptDigest()+part))}
}

// quoteWord quotes text so that a list of words parses unambiguously.
func quoteWord(text string) string {
	plain := func(r rune) bool {
		return normalize.IsLetter(r) || normalize.IsDigit(r) || strings.ContainsRune("-_./:=@%+,~^", r)
	}
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !plain(r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func quoteWords(words []string) string {
	quoted := make([]string, len(words))
	for i, text := range words {
		quoted[i] = quoteWord(text)
	}
	return strings.Join(quoted, " ")
}

// formatCommand returns the redacted command, with unknown words as their source text.
func formatCommand(words []word) string {
	display := redact.Words(listTexts(words))
	for i, w := range words {
		if !w.unknown {
			display[i] = quoteWord(display[i])
		}
	}
	return strings.Join(display, " ")
}
