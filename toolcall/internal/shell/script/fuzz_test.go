package script

import (
	"strings"
	"testing"
)

// The blank line ends a text that a backslash carried over.
func FuzzNoSedProgramHidesALaterCommand(f *testing.F) {
	for _, seed := range []string{"1,20p;30q", `s|a\|w b|c|2`, "/e/I,+2{s/[[:space:]]*//;p}", "2a\\", "y/a/b/",
		"s/[/]/", "r in"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, program string) {
		if _, _, ok := FindSedFiles(program); !ok {
			return
		}
		if _, _, ok := FindSedFiles(program + "\n\ne id"); ok {
			t.Fatal("the command e passed")
		}
	})
}

func FuzzNoAwkProgramHidesALaterCommand(f *testing.F) {
	for _, seed := range []string{"{print $1}", `$1 > 3 || /a|b/ {print "a > b"}`, "{n += $1} END {print n / NR}",
		`# "`, `/[/]/`, "print("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, program string) {
		for _, rejected := range []string{`{system("id")}`, `{print > "f"}`, `{print | "sh"}`} {
			if IsAwkFilter(program) && IsAwkFilter(program+"\n\n"+rejected) {
				t.Fatalf("%s passed", rejected)
			}
		}
	})
}

func FuzzNoQueryHidesALaterOne(f *testing.F) {
	for _, seed := range []string{"select count(*) from t", ".schema t", `\dt`, ".a | map(.env)", "("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if sql := text + ";\ndrop table t"; IsReadOnlySQL(sql) || !IsDestructiveSQL(sql) ||
			IsJqFilter(strings.ToValidUTF8(text, "")+" | env") {
			t.Fatal("it passed")
		}
	})
}
