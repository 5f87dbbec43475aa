package cli

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"
)

func FuzzTimeFlagRoundTrip(f *testing.F) {
	for _, seed := range []string{"2027-01-31", "2027-01-31t09:00:00+01:00", "30d", "6M", "2027-02-30"} {
		f.Add(seed)
	}
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		var flag timeFlag
		timestamp, err := flag.parse(text, now)
		if err != nil {
			return
		}
		if again, err := flag.parse(timestamp.Format(time.RFC3339Nano), now); err != nil || !again.Equal(timestamp) {
			t.Fatalf("%s, then %s, %v", timestamp, again, err)
		}
	})
}

func FuzzEvalGivesOneResultAndNoAuthorityFromNothing(f *testing.F) {
	const (
		ada, coder = `{"kind":"human","userId":"ada"}`, `{"kind":"agent","agentId":"coder"}`
		file, now  = `{"namespace":"files","path":["a"]}`, `"2027-01-04T09:00:00Z"`
	)
	const (
		capabilities = `[{"resource":` + file + `,"actions":["read"],"scope":"exact"}]`
		authorize    = `{"op":"authorize","context":{"namespaceId":"n","actor":` + coder + `,"authority":` + ada + `,"owner":` + ada +
			`,"purpose":"p","traceId":"t","now":` + now + `},"request":{"resource":` + file + `,"action":"read"},"grants":`
		request = `{"id":"r","namespaceId":"n","requester":` + coder + `,"owner":` + ada + `,"capabilities":` + capabilities + `,"purpose":"p","requestedAt":` + now + `}`
	)
	f.Add([]byte(authorize + `[]}`))
	f.Add([]byte(authorize + `[{"id":"g","namespaceId":"n","subject":` + coder + `,"issuer":` + ada + `,"capabilities":` + capabilities + `,"constraints":{},"issuedAt":` + now + `}]}`))
	f.Add([]byte(`{"op":"admit","now":` + now + `,"proposal":{"request":` + request + `,"citedRequestIds":["a"],"proposed":{"allowed":false},"marker":{"matcher":"m"}},"precedents":[]}`))
	f.Add([]byte(`{"op":"admit"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var printed bytes.Buffer
		out := newPrinter(&printed)
		err := evaluateCase(t.Context(), line, out)
		_ = out.flush()
		if err != nil && printed.Len() == 0 {
			return
		}
		var result struct{ Allowed, Admitted bool }
		if err != nil || json.Unmarshal(printed.Bytes(), &result) != nil || bytes.Count(printed.Bytes(), []byte("\n")) != 1 {
			t.Fatalf("printed %q, %v", &printed, err)
		}
		var given struct{ Grants, Precedents []json.RawMessage }
		_ = json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &given) // If it fails, nothing was given.
		if (result.Allowed && len(given.Grants) == 0) || (result.Admitted && len(given.Precedents) == 0) {
			t.Fatalf("printed %q", &printed)
		}
	})
}
