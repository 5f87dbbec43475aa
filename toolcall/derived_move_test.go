package toolcall

import (
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestRenamedFileIsNotRecordedAsCreated(t *testing.T) {
	for program, expected := range map[string]bool{"cp": true, "mv": false, "/bin/mv": false} {
		n := need.Need{Capability: need.Exactly(need.Write, need.Project, "b.go"), Command: []string{program, "a.go", "b.go"}}
		if actual := readFileState(&n, t.TempDir()) != nil; actual != expected {
			t.Errorf("%s: has a file state is %v, expected %v", program, actual, expected)
		}
	}
}
