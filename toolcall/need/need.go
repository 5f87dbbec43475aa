// Package need is the vocabulary in which a tool call's effects are written: the
// resource namespaces, the actions, and the widths that a person can remember.
//
// Capabilities are stored, so their spelling is part of the store's format. They
// contain no secret and name no owner.
package need

import (
	"slices"

	"github.com/precedent/precedent/kernel"
)

// Resource namespaces.
const (
	// Project contains paths relative to the caller's own checkout.
	Project = "project"
	// Scratch contains temporary files, from the root. They stand apart from Files so that one
	// width spans every temporary directory, and contains no home or checkout that lies in one.
	Scratch = "scratch"
	// Files contains every other path, from the root.
	Files = "files"
	// Shell contains programs, then their subcommands, then their arguments.
	Shell = "shell"
	// Web contains hosts with their ports, then addresses.
	Web = "web"
	// Tool contains other tools by name, then their arguments.
	Tool = "tool"
	// Builtin contains what a coding agent's own tools do beside files, commands and the web:
	// the tool, then a skill's name, or the address or fields that are not understood.
	Builtin = "builtin"
	// Learned contains the widths that the gate learns from repeated approvals. See [Pattern].
	Learned = "learned"
	// Created contains the project's files that the agent itself created.
	Created = "created"
	// Unsandboxed goes before another namespace, for the same effect outside the agent's sandbox.
	Unsandboxed = "unsandboxed-"
)

// Actions. A form that deserves its own question has its own action, which keeps
// it outside every approval of the plain form.
const (
	List   = "list"
	Read   = "read"
	Write  = "write"
	Delete = "delete"
	// ReadSecret reads a file that contains credentials.
	ReadSecret = "read-secret"
	// WriteSecret writes or deletes one.
	WriteSecret = "write-secret"
	// WriteSettings writes or deletes what governs an agent, or git's hooks and config.
	WriteSettings = "write-settings"
	// TouchState reads, writes or deletes Precedent's own state.
	TouchState = "touch-state"

	Run = "run"
	// RunUnusual is a form of a program that its plain width must not contain.
	RunUnusual = "run-unusual"
	// RunOpaque is what cannot be read with certainty. It matches only itself.
	RunOpaque = "run-opaque"
	// RunDestructive destroys work, as a force push does.
	RunDestructive = "run-destructive"
	// RunPrivileged runs as another user.
	RunPrivileged = "run-privileged"
	// RunDeciding is one of Precedent's own commands that answer or grant.
	RunDeciding = "run-deciding"

	Fetch = "fetch"
	Send  = "send"

	Call = "call"
)

// IsGuarded reports whether an action has its own need even inside a command that cannot be read.
func IsGuarded(action string) bool {
	return slices.Contains([]string{ReadSecret, PassSecret, WriteSecret, WriteSettings, TouchState, RunDestructive, RunPrivileged, RunDeciding}, action)
}

// A Need is one effect of a call, and the widths at which an approval of it can be remembered.
type Need struct {
	// Capability has exactly one action.
	Capability kernel.Capability `json:"capability"`
	// Wider contains the widths above "exactly this", narrowest first. Each contains Capability.
	Wider []Width `json:"wider,omitempty"`
	// Suggested indexes [Need.Widths], or is [Once]. The zero value is "exactly this".
	Suggested int `json:"suggested,omitzero"`
	// Command is a shell need's program and arguments, masked, for the ceiling's rules.
	Command []string `json:"command,omitempty"`
	// OtherCommands are the call's other commands that have this same need.
	OtherCommands [][]string `json:"otherCommands,omitempty"`
	// Directories are where a shell need's commands run, masked, and relative to the checkout if inside it. They are for refusals.
	Directories []string `json:"directories,omitempty"`
	// Aliases are other absolute names of a file need's path, by way of symbolic links,
	// as segments. They too are for the ceiling's rules.
	Aliases [][]string `json:"aliases,omitempty"`
	// IndirectNeeds are the files, addresses and commands that a tool's arguments name. They are for the ceiling and for refusals.
	IndirectNeeds []Need `json:"reaches,omitempty"`
	// Usage is set where the gate may learn a width from repeated approvals. It is only for [Run] and [Call].
	Usage *Usage `json:"usage,omitempty"`
	// File is set on a need to write or delete one file of the project, if its state could be read.
	File *FileState `json:"file,omitempty"`
}

// Once is the suggestion that an approval should not be remembered at all.
const Once = -1

// A Width is one scope at which an approval can be remembered.
type Width struct {
	// Name is one lower-case word to type after --width, such as "folder" or "host".
	Name       string            `json:"name"`
	Capability kernel.Capability `json:"capability"`
	// LearnedFrom lists the approved questions behind a learned width. Only the gate sets it.
	LearnedFrom []string `json:"learnedFrom,omitempty"`
}

// ExactWidth names the first width of every need.
const ExactWidth = "exact"

// Widths returns every width, from "exactly this" upward.
func (n Need) Widths() []Width {
	return append([]Width{{Name: ExactWidth, Capability: n.Capability}}, n.Wider...)
}

// Action returns the need's one action.
func (n Need) Action() string { return n.Capability.Actions[0] }

// Operation returns the need as the kernel checks it.
func (n Need) Operation() kernel.Operation {
	return kernel.Operation{Resource: n.Capability.Resource, Action: n.Action(), Scope: n.Capability.Scope}
}

// Exactly returns the capability for one action on one resource. The path is already made of segments.
func Exactly(action, namespace string, path ...string) kernel.Capability {
	return kernel.Capability{
		Resource: kernel.Resource{Namespace: namespace, Path: append([]string{}, path...)},
		Actions:  []string{action},
		Scope:    kernel.Exact,
	}
}

// Under returns the capability for actions on a resource and everything below it.
func Under(actions []string, namespace string, path ...string) kernel.Capability {
	return kernel.Capability{
		Resource: kernel.Resource{Namespace: namespace, Path: append([]string{}, path...)},
		Actions:  slices.Clone(actions),
		Scope:    kernel.Descendants,
	}
}

// Commands returns every command that has this need.
func (n Need) Commands() [][]string {
	if len(n.Command) == 0 {
		return n.OtherCommands
	}
	return append([][]string{n.Command}, n.OtherCommands...)
}
