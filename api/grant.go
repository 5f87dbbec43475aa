package api

import (
	"time"

	"github.com/precedent/precedent/kernel"
)

// A GrantSpec describes a standing grant: plain authority, with no precedent behind it.
// The ceiling and people's refusals still apply to it.
type GrantSpec struct {
	Agent        string              `json:"agent"`
	Capabilities []kernel.Capability `json:"capabilities"`
	// Purposes are the projects that it is for. With nil it is for every one.
	Purposes []string `json:"purposes,omitzero"`
	// For is how long it lasts. With zero it lasts until it is revoked.
	For Duration `json:"for,omitzero"`
	// Uses caps the operations that it allows. A call has one for each need.
	Uses *int `json:"uses,omitzero"`
	// Depth is how many times over it may be delegated.
	Depth int `json:"depth,omitzero"`
	// Parent is the grant to delegate from, in its holder's name. Purposes and lifetime that are left out are inherited.
	Parent string `json:"parent,omitempty"`
}

// A Grant is a standing or delegated grant.
type Grant struct {
	ID        string       `json:"id"`
	Owner     string       `json:"owner"`
	Agent     string       `json:"agent"`
	Widths    []Permission `json:"widths"`
	Purposes  []string     `json:"purposes,omitempty"`
	Parent    string       `json:"parent,omitempty"`
	Depth     int          `json:"depth,omitzero"`
	Person    string       `json:"person"`
	IssuedAt  time.Time    `json:"issuedAt"`
	ExpiresAt time.Time    `json:"expiresAt,omitzero"`
	RevokedAt time.Time    `json:"revokedAt,omitzero"`
	// Uses is counted only where there is a MaxUses.
	Uses    int `json:"uses"`
	MaxUses int `json:"maxUses,omitzero"`
}

// A CardRequest asks what an agent can do in a project.
type CardRequest struct {
	Agent   string `json:"agent"`
	Cwd     string `json:"cwd,omitempty"`
	Purpose string `json:"purpose,omitempty"`
	// Reader is the agent that asks, if an agent does. Reading another's card is a call like any other.
	Reader string `json:"reader,omitempty"`
}

// A Card is an agent's identity and reach.
type Card struct {
	Agent   string `json:"id"`
	Owner   string `json:"owner"`
	Purpose string `json:"purpose"`
	// Reach is the agent's standing authority now. The ceiling and refusals may still restrict parts of a tree.
	Reach []Held `json:"reach"`
	// Remembered is no authority, but later calls inside these approvals are answered from them.
	Remembered []Answer `json:"remembered"`
}

// Held is a capability that an agent holds by a standing grant.
type Held struct {
	Grant string `json:"grant"`
	Permission
	ExpiresAt *time.Time `json:"expiresAt,omitzero"`
}
