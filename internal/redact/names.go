package redact

import (
	"slices"
	"strings"
)

const maxNameLength = 80

// SplitName splits a name in snake, kebab, dotted or camel case into lower-case words.
func SplitName(name string) []string {
	var words []string
	isLetter := func(c byte) bool { return isLower(c) || isUpper(c) || c >= 0x80 }
	for i := 0; i < len(name); i++ {
		if !isLetter(name[i]) {
			continue
		}
		end := skipWhile(name, i, isUpper)
		switch capitals := end - i; {
		case capitals <= 1:
			end = skipWhile(name, end, func(c byte) bool { return isLetter(c) && !isUpper(c) })
		case skipWhile(name, end, isLower) == end+1 && name[end] == 's': // IDs, URLs
			end++
		case end < len(name) && isLower(name[end]): // APIKey
			end--
		}
		words = append(words, strings.ToLower(name[i:end]))
		i = end - 1
	}
	return words
}

// IsSecretName reports whether a variable, flag, header or key of this name contains a secret.
func IsSecretName(name string) bool {
	if len(name) > maxNameLength {
		name = name[len(name)-maxNameLength:]
	}
	words := SplitName(name)
	for len(words) > 1 && isQualifier(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	if classifyNoun(last)&valueNoun != 0 {
		return true
	}
	switch last {
	case "pwd":
		return before != "" && before != "old" || name == "pwd" || name == "Pwd"
	case "key", "keys":
		isEnvironmentVariable := before != "" && name == strings.ToUpper(name)
		return classifyKeyPrefix(before)&valueNoun != 0 || isEnvironmentVariable && !isPublicKeyPrefix(before)
	case "token":
		return !isPublicTokenPrefix(before)
	case "number", "code", "phrase":
		return isSecretCodePrefix(before)
	}
	return slices.ContainsFunc(secretSuffixes[:], func(suffix string) bool { return strings.HasSuffix(last, suffix) })
}

// IsPasswordWord reports whether word, in lower case, means a password.
func IsPasswordWord(word string) bool { return classifyNoun(word)&passwordNoun != 0 }

// HasSecretNoun reports whether one of words, from the name of a tool or its server, implies that it handles secrets.
func HasSecretNoun(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return (classifyNoun(word)|classifyNoun(strings.TrimSuffix(word, "s")))&toolNoun != 0
	})
}

// HasSecretPhrase reports whether two adjacent words of a tool's name mean a secret, as in "deploy key".
func HasSecretPhrase(words []string) bool {
	for i := 1; i < len(words); i++ {
		previous, word := words[i-1], words[i]
		if (word == "key" || word == "keys") && classifyKeyPrefix(previous)&toolNoun != 0 {
			return true
		}
		if isSecretCompound(strings.TrimSuffix(previous+word, "s")) {
			return true
		}
	}
	return false
}
