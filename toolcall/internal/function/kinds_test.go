package function

import (
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

func TestSuggestedWidthKeepsPricesProjectsAndWipesApart(t *testing.T) {
	for _, test := range []struct {
		tool, approved, next string
		covered              bool
	}{
		{"list_property", `{"id":1,"asking_price":9}`, `{"id":2,"asking_price":1}`, false},
		{"list_boat_for_rent", `{"id":1}`, `{"id":2}`, false},
		{"list_boats_for_rent", `{"max_price":9}`, `{"max_price":1}`, true},
		{"list_tables", `{"projectRef":"a"}`, `{"projectRef":"b"}`, false},
		{"list_tables", `{"project":"a","page":1}`, `{"project":"a","page":2}`, true},
		{"get_project", `{"project_id":"a"}`, `{"project_id":"b"}`, true},
		{"reset_database", `{}`, `{}`, false},
		{"reset_zoom", `{}`, `{}`, true},
	} {
		readNeed := func(input string) need.Need {
			needs, _, err := new(Analyzer).Analyze(workspace.Find(workspace.Options{}, "", ""), Call{Tool: test.tool, Input: []byte(input)})
			if err != nil {
				t.Fatal(err)
			}
			return needs[0]
		}
		approved := readNeed(test.approved)
		covered := approved.Suggested != need.Once && readNeed(test.next).Capability.Within(approved.Widths()[approved.Suggested].Capability, kernel.Address{})
		if covered != test.covered {
			t.Errorf("%s: an approval of %s covers %s: %t, expected %t", test.tool, test.approved, test.next, covered, test.covered)
		}
	}
}
