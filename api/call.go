package api

import (
	"encoding/json"

	"github.com/precedent/precedent/toolcall/need"
)

// A Call is one use of a tool, as the agent wrote it.
type Call struct {
	Agent   string `json:"agent"`
	Session string `json:"session,omitempty"`
	// Cwd is the absolute directory that the call is made from, if there is one.
	Cwd string `json:"cwd,omitempty"`
	// Purpose replaces the project as what answers are remembered for.
	Purpose string `json:"purpose,omitempty"`
	Tool    string `json:"tool"`
	// Input is a JSON object.
	Input json.RawMessage `json:"input"`

	// Definition is set by a host that knows how the tool's server defines it.
	Definition *Definition `json:"-"`
	// Checkout substitutes for finding the project on disk, for a history whose directories are gone.
	Checkout string `json:"-"`
	// Worktrees are the known checkouts of the same project. They apply only with Checkout.
	Worktrees []string `json:"-"`
}

// A Definition binds an approval to one version of one server's tool.
type Definition struct {
	// Fingerprint changes whenever the server or its definition of the tool does.
	Fingerprint string
	// ReadOnly and Destructive are the server's own hints. They shape what a person
	// is offered, and never allow anything.
	ReadOnly, Destructive *bool
}

// A Reading is what a call would do. It holds no secret, so it can be stored and shown.
type Reading struct {
	Agent   string `json:"agent"`
	Session string `json:"session,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	// Purpose is the call's own, else its project. It is never blank.
	Purpose string `json:"purpose"`
	// Checkout is the directory that [need.Project] paths are relative to, if there is one.
	Checkout string `json:"checkout,omitempty"`
	Home     string `json:"home,omitempty"`
	Tool     string `json:"tool"`
	// Summary is the call's whole command, or its path, address or arguments. It is an agent's text, and may span lines.
	Summary string `json:"summary"`
	// Digest identifies the whole call, secrets included: agent, directory, purpose, tool, definition and input.
	Digest string `json:"digest"`
	// ScriptDigest identifies the contents of the scripts that the call runs. A one-time approval ends when it changes.
	ScriptDigest string `json:"scriptDigest,omitempty"`
	// Elsewhere means that the call was read on another machine, so this one's disk says nothing about it.
	Elsewhere bool `json:"elsewhere,omitzero"`
	// Needs are distinct. An agent's own bookkeeping has none.
	Needs []need.Need `json:"needs"`
}
