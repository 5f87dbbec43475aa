package table

import (
	"slices"
	"strings"
	"testing"
)

// printOnlyPrograms open no file that an argument names, and start no program, whatever their flags.
var printOnlyPrograms = []string{
	"basename", "cal", "clear", "col", "df", "dirname", "echo", "expr", "false", "free", "getconf", "groups", "id",
	"locale", "nproc",
	"numfmt", "printf", "pwd", "seq", "sleep", "sw_vers", "tr", "true", "tty", "uname", "uuidgen", "vm_stat", "which",
	"whoami", "yes",
}

// A wildcard also accepts the flags that nobody checked. Every entry is tested, since subcommands and forms inherit flags.
func TestBuiltInEntriesListTheirFlags(t *testing.T) {
	entries, err := All()
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		hasWildcard := slices.ContainsFunc(entry.flags, func(f Flag) bool {
			// An exact width contains every flag that is not harmless, so each form is approved separately.
			isApproved := entry.Width == "exact" && entry.Effect == "" && f.Class != IgnoredFlag
			return (f.HasName("-*") || f.HasName("--*")) && !isApproved
		})
		for program := range strings.SplitSeq(entry.Key, "|") {
			if hasWildcard && !slices.Contains(printOnlyPrograms, program) {
				t.Errorf("%s.toml: %q accepts any flag, expected a list of its flags", entry.File, entry.Key)
				break
			}
		}
	}
}
