package fault

import (
	"bytes"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

// The backup holds one format 1 refusal for each call, stored before its secret was masked.
func TestFormat1RefusalsOfNewlyMaskedSecretsStillRefuse(t *testing.T) {
	d := openGateFixture(t, gate.Options{InMemory: true})
	d.pass(5 * day)
	_, err := d.Import(t.Context(), bytes.NewReader(unpacked(t, "testdata/format1-unmasked.jsonl.gz")))
	must(t, err)
	token := "pul-" + strings.Repeat("3fa9c07b1e", 4)
	for _, call := range [][2]string{
		{"Bash", `{"command":"./deploy.sh @T"}`},
		{"Bash", `{"command":"./release.sh --password abc @T"}`},
		{"Bash", `{"command":"make deploy @T"}`},
		{"Bash", `{"command":"python3 -c 'print(\"@T\")'"}`},
		{"Bash", `{"command":"unrar x -ptea4two a.rar"}`},
		{"Write", `{"file_path":"@T/a","content":""}`},
		{"WebFetch", `{"url":"https://example.com/x/@T"}`},
		{"login", `{"id":"@T"}`},
	} {
		t.Run(call[1], func(t *testing.T) {
			gateFixture{d.Gate, t, d.now}.check(call[0], strings.ReplaceAll(call[1], "@T", token), gate.AutoRefused)
		})
	}
	d.check("Write", `{"file_path":"pul-`+strings.Repeat("4ab8d16c2f", 4)+`/a","content":""}`, gate.NoPrecedent)
}
