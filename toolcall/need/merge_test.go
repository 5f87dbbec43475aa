package need

import (
	"reflect"
	"testing"
)

func TestMergeCombinesNeedsWithOneCapability(t *testing.T) {
	build, list := Exactly(Run, Shell, "make"), Exactly(List, Project, "src")
	wider := []Width{{Name: "program", Capability: Under([]string{Run}, Shell, "make")}}
	first, second := []string{"make"}, []string{"make", "-s"}
	got := Merge([]Need{
		{Capability: build, Wider: wider, Suggested: 1, Command: first, Directories: []string{"."}},
		{Capability: list, Aliases: [][]string{{"link"}}},
		{Capability: build, Suggested: Once, Command: second, OtherCommands: [][]string{first}},
		{Capability: build, Wider: wider, Directories: []string{"./src", "."}},
		{Capability: list, Aliases: [][]string{{"link"}, {"other"}}},
	})
	want := []Need{
		{
			Capability: build, Suggested: Once, Command: first, OtherCommands: [][]string{second},
			Directories: []string{".", "./src"},
		},
		{Capability: list, Aliases: [][]string{{"link"}, {"other"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("Merge() = %+v, want %+v", got, want)
	}
}
