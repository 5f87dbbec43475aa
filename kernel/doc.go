// Package kernel decides what an actor may do, and whether a question may be
// answered without a person.
//
// It is deterministic and uses the standard library alone. It has no clock, disk
// or network: the host passes the time in and implements the ports of [Kernel].
// It never writes a grant, and it never ranks or learns.
//
// Start with [Capability.Within], the one definition of "narrower". Then read
// [Kernel.Open] and [Turn.Execute] for authorization, [Derive] for delegation,
// [Turn.Escalate] for asking, and [Kernel.Admit] for automatic answers.
//
// The JSON shapes and reason codes are those of SharedOS. Decode untrusted JSON
// with a decoder that refuses repeated keys.
package kernel
