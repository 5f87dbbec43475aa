package need

import (
	"fmt"
	"reflect"
	"slices"
)

// Merge returns one need for each capability in needs, in order of first occurrence. Each has the
// narrowest suggested width, and every distinct command, directory and alias that a ceiling rule could match.
func Merge(needs []Need) []Need {
	merged := []Need{}
	indexes := map[string]int{}
	for _, n := range needs {
		key := Format(n.Capability)
		index, found := indexes[key]
		if !found {
			index = len(merged)
			indexes[key] = index
			merged = append(merged, Need{Capability: n.Capability, Wider: n.Wider, Suggested: n.Suggested, Usage: n.Usage})
		}
		merged[index].MergeFrom(n)
	}
	for i := range merged {
		n := &merged[i]
		n.Directories = removeDuplicates(n.Directories)
		n.Aliases = removeDuplicates(n.Aliases)
		commands := removeDuplicates(n.OtherCommands)
		n.OtherCommands = nil
		if len(commands) > 0 {
			n.Command = commands[0]
			n.OtherCommands = append(n.OtherCommands, commands[1:]...)
		}
	}
	return merged
}

// MergeFrom adds to n the details of other, which has the same capability. It does not remove duplicates.
func (n *Need) MergeFrom(other Need) {
	if other.Suggested < n.Suggested {
		n.Wider = other.Wider
		n.Suggested = other.Suggested
	}
	// A pattern that matches one of two different usages says nothing about the other.
	if !reflect.DeepEqual(n.Usage, other.Usage) {
		n.Usage = nil
	}
	n.OtherCommands = append(n.OtherCommands, other.Commands()...)
	n.Directories = append(n.Directories, other.Directories...)
	n.Aliases = append(n.Aliases, other.Aliases...)
	n.IndirectNeeds = append(n.IndirectNeeds, other.IndirectNeeds...)
}

// removeDuplicates deletes repeated values and empty slices, in place.
func removeDuplicates[T string | []string](values []T) []T {
	seen := map[string]bool{"[]": true}
	return slices.DeleteFunc(values, func(value T) bool {
		key := fmt.Sprintf("%q", value)
		isDuplicate := seen[key]
		seen[key] = true
		return isDuplicate
	})
}
