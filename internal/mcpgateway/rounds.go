package mcpgateway

import (
	"crypto/rand"
	"encoding/json/jsontext"
	"sync"
	"time"

	"github.com/precedent/precedent/gate"
)

// serverRoundLifetime is how long the client has to answer the server's own request for input.
const serverRoundLifetime = time.Hour

// A round is what a call was waiting for when it went back to a stateless client.
type round struct {
	// call identifies the tool, its version and the arguments.
	call    string
	expires time.Time
	// form is the gateway's question. With none, the call was allowed and the server is asking.
	form *form
	// serverState is the server's own requestState.
	serverState jsontext.Value
	// verdict is the gate's verdict that allowed the call. It is zero when form is set.
	verdict gate.Verdict
}

// roundStore stay in memory. The client's requestState is only a random name for one,
// so there is nothing in it to alter, and it works once.
type roundStore struct {
	mu      sync.Mutex
	byState map[string]round
}

func (rs *roundStore) addRound(r round) (state string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byState == nil {
		rs.byState = map[string]round{}
	}
	if len(rs.byState) >= maxPendingRequests {
		var first string
		for state, r := range rs.byState {
			if first == "" || r.expires.Before(rs.byState[first].expires) {
				first = state
			}
		}
		delete(rs.byState, first)
	}
	state = rand.Text()
	rs.byState[state] = r
	return state
}

// takeRound ends the round that state names, and reports whether it is a live one of this call.
func (rs *roundStore) takeRound(state, call string) (round, bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r, found := rs.byState[state]
	delete(rs.byState, state)
	return r, found && r.call == call && time.Now().Before(r.expires)
}
