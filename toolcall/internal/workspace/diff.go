package workspace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/toolcall/need"
)

// ParseDiff lists the changes of a unified, context or git diff, each path without its first stripCount
// components. A negative stripCount leaves the base name. It is not ok if the changes cannot be told.
func ParseDiff(text string, stripCount int, reverse bool) (changes []Change, ok bool) {
	parser := diffParser{stripCount: stripCount, reverse: reverse}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if !parser.consumeHunkLine(line) {
			// patch accepts a diff that is indented.
			parser.parseHeader(strings.TrimLeft(line, " \tX"))
		}
		if parser.failed || len(parser.changes) > maxPatchFiles {
			return nil, false
		}
	}
	return parser.changes, len(parser.changes) > 0
}

type diffParser struct {
	stripCount int
	reverse    bool

	changes []Change
	failed  bool
	// oldName is from the last "---" line, and gitName from the last "diff --git" line.
	oldName, gitName string
	// oldLines and newLines count what is left of the current hunk.
	oldLines, newLines int
}

func (d *diffParser) consumeHunkLine(line string) bool {
	switch {
	case d.oldLines > 0 && d.newLines > 0 && (line == "" || line[0] == ' '):
		d.oldLines--
		d.newLines--
	case d.oldLines > 0 && strings.HasPrefix(line, "-"):
		d.oldLines--
	case d.newLines > 0 && strings.HasPrefix(line, "+"):
		d.newLines--
	case !strings.HasPrefix(line, `\`):
		d.oldLines, d.newLines = 0, 0
		return false
	}
	return true
}

func (d *diffParser) parseHeader(line string) {
	keyword, rest, _ := strings.Cut(line, " ")
	switch keyword {
	case "@@":
		if ranges := strings.Fields(rest); len(ranges) >= 2 {
			d.oldLines, d.newLines = parseLineCount(ranges[0]), parseLineCount(ranges[1])
		}
	case "---", "***", "Index:":
		// In a context diff, these also start the line ranges of a hunk.
		if !hasSuffix(rest, " ----", " ****") {
			d.oldName = rest
			d.addChange(need.Write, rest, d.stripCount)
		}
	case "+++":
		d.addChange(need.Write, rest, d.stripCount)
		if !d.reverse && isNullName(rest) {
			d.addChange(need.Delete, d.oldName, d.stripCount)
		} else if d.reverse && isNullName(d.oldName) {
			d.addChange(need.Delete, rest, d.stripCount)
		}
	case "diff":
		// A rename has two different names here, and gives them again in its own headers.
		names, isGit := strings.CutPrefix(rest, "--git ")
		if fields := strings.Fields(names); isGit && len(fields) == 2 {
			d.addChange(need.Write, fields[0], d.stripCount)
			d.addChange(need.Write, fields[1], d.stripCount)
			d.gitName = fields[1]
		} else if isGit {
			d.gitName = findRepeatedName(names)
			d.addChange(need.Write, d.gitName, d.stripCount)
		}
	case "rename", "copy":
		d.parseMove(keyword, rest)
	case "new", "deleted", "old", "index":
		// Later files of the patch could be written through a symbolic link.
		d.failed = d.failed || strings.HasSuffix(rest, " 120000")
		if strings.HasPrefix(rest, "file mode ") && (keyword == "deleted") != d.reverse {
			d.addChange(need.Delete, d.gitName, d.stripCount)
		}
	default:
		// git am decodes a mail before it reads the patch.
		encoding, isEncoding := strings.CutPrefix(strings.ToLower(line), "content-transfer-encoding:")
		d.failed = d.failed || isEncoding && !hasSuffix(encoding, "7bit", "8bit")
	}
}

func (d *diffParser) parseMove(keyword, rest string) {
	side, name, _ := strings.Cut(rest, " ")
	if !slices.Contains([]string{"from", "to", "old", "new"}, side) {
		return
	}
	// These names have no a/ or b/ prefix.
	stripCount := max(d.stripCount-1, 0)
	if isSource := (side == "from" || side == "old") != d.reverse; !isSource {
		d.addChange(need.Write, name, stripCount)
		return
	}
	d.addChange(need.Read, name, stripCount)
	if keyword == "rename" {
		d.addChange(need.Delete, name, stripCount)
	}
}

// findRepeatedName returns the second half of "a/x y b/x y", or "" if the halves name different files.
func findRepeatedName(names string) string {
	for i := range min(len(names), maxPathBytes) {
		if names[i] != ' ' {
			continue
		}
		first, second := names[:i], names[i+1:]
		if first == second || strings.Contains(first, "/") && stripComponents(first, 1) == stripComponents(second, 1) {
			return second
		}
	}
	return ""
}

func (d *diffParser) addChange(action, field string, stripCount int) {
	if field == "" || isNullName(field) {
		return
	}
	field = strings.TrimLeft(field, " \t")
	name, _, hasTab := strings.Cut(field, "\t")
	candidates := []string{name}
	if strings.HasPrefix(field, `"`) {
		quoted, err := strconv.QuotedPrefix(field)
		d.failed = d.failed || err != nil
		candidates[0], _ = strconv.Unquote(quoted)
	} else if !hasTab {
		// With no tab before a timestamp, programs differ on which space ends the name.
		for i := range min(len(name), maxPathBytes) {
			if name[i] == ' ' {
				candidates = append(candidates, name[:i])
			}
		}
	}
	for _, candidate := range candidates {
		change := Change{action, stripComponents(candidate, stripCount)}
		d.failed = d.failed || strings.ContainsRune(candidate, 0)
		if change.Path != "" && !slices.Contains(d.changes, change) {
			d.changes = append(d.changes, change)
		}
	}
}

func isNullName(field string) bool {
	return field == "/dev/null" || hasPrefix(field, "/dev/null\t", "/dev/null ")
}

func stripComponents(name string, count int) string {
	for ; count != 0 && strings.Contains(name, "/"); count-- {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	return name
}

// parseLineCount reads the length of a hunk's range, such as "-3,7".
func parseLineCount(lineRange string) int {
	var start int
	count := 1
	_, _ = fmt.Sscanf(lineRange, "%d,%d", &start, &count) // the count is optional
	return count
}
