// Package toolcall reads an agent's tool call and says what it would do: its needs,
// and the widths at which an approval to each can be remembered. It decides nothing.
package toolcall

import "github.com/precedent/precedent/api"

// Limits on one call. Past them, [Mapper.Read] returns an error.
const (
	// MaxInputBytes bounds a call's input.
	MaxInputBytes = 8 << 20
	// MaxNeeds bounds the needs of one call.
	MaxNeeds = 512
	// MaxDepth bounds the nesting of a call's input.
	MaxDepth = 64
)

type (
	// A Call is one use of a tool, as the agent wrote it.
	Call = api.Call
	// A Definition binds an approval to one version of one server's tool.
	Definition = api.Definition
	// A Reading is what a call would do.
	Reading = api.Reading
)
