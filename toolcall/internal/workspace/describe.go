package workspace

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// Describe describes a capability on files so that it reads after "may": "edit anything in this project".
func Describe(c kernel.Capability) string {
	if last := len(c.Resource.Path) - 1; last >= 0 && need.Text(c.Resource.Path[last]) == tooLargeMarker && c.Scope == kernel.Exact {
		c.Resource.Path = c.Resource.Path[:last]
		c.Scope = kernel.Descendants
		return Describe(c) + ", which is too large to check for such files"
	}
	var ordinary, phrases []string
	where, tree := describePath(c.Resource), c.Scope == kernel.Descendants
	pick := func(one, all string) string {
		if tree {
			return all + where
		}
		return one + where
	}
	for _, action := range c.Actions {
		switch action {
		case need.List:
			if !slices.Contains(c.Actions, need.Read) {
				ordinary = append(ordinary, "list")
			}
		case need.Read, need.Delete:
			ordinary = append(ordinary, action)
		case need.Write:
			ordinary = append(ordinary, "edit")
		case need.ReadSecret:
			phrases = append(phrases, pick("read the secret file ", "read any secret file in "))
		case need.WriteSecret:
			phrases = append(phrases, pick("change or delete the secret file ", "change or delete any secret file in "))
		case need.WriteSettings:
			phrases = append(phrases, pick("change or delete the settings at ", "change or delete any settings in "))
		case need.TouchState:
			phrases = append(phrases, pick("read or change Precedent's own state at ", "read or change Precedent's own state in "))
		case kernel.AnyAction:
			return pick("do anything to ", "do anything, secrets and settings included, in ")
		default:
			phrases = append(phrases, "do "+strconv.Quote(action)+pick(" to ", " to anything in "))
		}
	}
	switch {
	case tree && slices.Equal(ordinary, []string{"delete"}) && len(c.Resource.Path) > 0:
		phrases = slices.Insert(phrases, 0, "delete "+where+" and anything in it")
	case ordinary != nil:
		phrases = slices.Insert(phrases, 0, joinPhrases(ordinary)+pick(" ", " anything in "))
	}
	return joinPhrases(phrases)
}

func describePath(r kernel.Resource) string {
	parts := make([]string, len(r.Path))
	for i, segment := range r.Path {
		parts[i] = need.Text(segment)
	}
	path := strings.Join(parts, "/")
	switch {
	case path == "" && r.Namespace == need.Project:
		return "this project"
	case path == "" && r.Namespace == need.Scratch:
		return "the temporary directories"
	case r.Namespace != need.Project && (path == "" || (parts[0] != "." && !strings.HasSuffix(parts[0], ":"))):
		path = "/" + path
	}
	// Quotes keep a file's name from passing for our own words, or from driving a terminal.
	if strings.ContainsFunc(path, func(r rune) bool { return r == ' ' || r == '"' || r == unicode.ReplacementChar || !unicode.IsPrint(r) }) {
		return strconv.Quote(path)
	}
	return path
}

func joinPhrases(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
