package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/precedent/precedent/conformance"
)

func TestManifestReportsFailureReasons(t *testing.T) {
	for status, want := range map[conformance.Status]error{
		conformance.NotApplicable: nil, conformance.NotRun: nil, conformance.Fail: exitError, conformance.Unexercised: exitError,
	} {
		manifest := conformance.Manifest{{ID: "row", Cells: []conformance.Cell{{Column: conformance.HTTP, Status: status, Reason: "the cause"}}}}
		for asJSON, ending := range map[bool]string{false: "\n0 passed", true: `"reason":"the cause"}]}`} {
			var printed strings.Builder
			err := printManifest(newPrinter(&printed), manifest, asJSON)
			if text := printed.String(); !errors.Is(err, want) || !strings.Contains(text, "the cause") || !strings.Contains(text, ending) {
				t.Errorf("%s: error %v, want %v, after:\n%s", status, err, want, text)
			}
		}
	}
}
