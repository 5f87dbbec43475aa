package kernel

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Request asks an owner for capabilities.
type Request struct {
	ID           string       `json:"id"`
	NamespaceID  string       `json:"namespaceId"`
	Requester    Address      `json:"requester"`
	Owner        Address      `json:"owner"`
	Capabilities []Capability `json:"capabilities"`
	Purpose      string       `json:"purpose"`
	Constraints  Constraints  `json:"constraints,omitzero"`
	RequestedAt  time.Time    `json:"requestedAt"`
	Metadata     Metadata     `json:"metadata,omitzero"`
}

// Validate reports why the request is malformed. It does not look at the id, which is never trusted.
func (r *Request) Validate() error {
	if _, hasReservedKey := r.Metadata.Host[markerKey]; hasReservedKey || r.Metadata.AutoDecided != nil {
		return errors.New("metadata.autoDecided is reserved")
	}
	return firstError(validateName("namespaceId", r.NamespaceID), r.Requester.Validate(), r.Owner.Validate(),
		validateCapabilities(r.Capabilities), validateName("purpose", r.Purpose), r.Constraints.Validate(),
		validateTime("requestedAt", r.RequestedAt))
}

// Request returns the request for capabilities in this context, with its derived id.
func (c Context) Request(capabilities ...Capability) Request {
	r := Request{
		NamespaceID: c.NamespaceID, Requester: c.Actor, Owner: c.Owner, Purpose: c.Purpose,
		Capabilities: cloneCapabilities(capabilities), RequestedAt: c.Now,
	}
	r.ID = r.DeriveID()
	return r
}

// Required describes the request that would have satisfied op. It ends nothing and grants nothing.
func (t *Turn) Required(op Operation) Request { return t.context.Request(op.Capability()) }

// An Ask is all that the asker may choose of a [Request]. The rest comes from the context.
type Ask struct {
	Capabilities []Capability
	Constraints  Constraints
	Metadata     Metadata
}

// Escalate ends the turn for good and returns the request to put to the owner.
// Nothing is denied by it, and nothing granted. A malformed ask ends nothing.
func (t *Turn) Escalate(ask Ask) (Request, error) {
	if err := t.Err(); err != nil {
		return Request{}, err
	}
	r := t.context.Request(ask.Capabilities...)
	r.Constraints = ask.Constraints.clone()
	r.Metadata = ask.Metadata
	if err := r.Validate(); err != nil {
		return Request{}, fmt.Errorf("%w: %w", InvalidRequest, err)
	}
	if slices.ContainsFunc(r.Capabilities, func(c Capability) bool { return c.Resource.ownerOr(r.Owner) != r.Owner }) {
		return Request{}, fmt.Errorf("%w: it names another owner's resource", InvalidRequest)
	}
	if t.ended.Swap(true) {
		return Request{}, t.Err()
	}
	return r, nil
}

// DeriveID returns the id of the question that r asks. It covers namespace, requester,
// owner, purpose and capabilities, whatever their order or repeats, and nothing else.
func (r *Request) DeriveID() string { return digest("capreq-", r.appendQuestion(make([]byte, 0, 512))) }

// appendQuestion appends what the id is a hash of. Every string and list carries
// its length, so two different questions never encode alike.
func (r *Request) appendQuestion(b []byte) []byte {
	b = appendString(appendString(b, "precedent/capreq/1"), r.NamespaceID)
	b = appendString(appendAddress(appendAddress(b, r.Requester), r.Owner), r.Purpose)
	if len(r.Capabilities) == 1 {
		return appendCapability(b, r.Capabilities[0], r.Owner)
	}
	encoded := make([][]byte, len(r.Capabilities))
	for i, c := range r.Capabilities {
		encoded[i] = appendCapability(nil, c, r.Owner)
	}
	slices.SortFunc(encoded, bytes.Compare)
	return append(b, bytes.Join(slices.CompactFunc(encoded, bytes.Equal), nil)...)
}

func appendCapability(b []byte, c Capability, owner Address) []byte {
	actions := c.Actions
	if len(actions) > 1 {
		actions = append(make([]string, 0, 8), actions...)
		slices.Sort(actions)
		actions = slices.Compact(actions)
	}
	b = appendAddress(appendString(b, c.Resource.Namespace), c.Resource.ownerOr(owner))
	return appendString(appendStrings(appendStrings(b, c.Resource.Path), actions), string(c.Scope))
}

func appendAddress(b []byte, a Address) []byte {
	return appendString(appendString(b, string(a.Kind)), a.ID)
}

func appendStrings(b []byte, list []string) []byte {
	b = binary.AppendUvarint(b, uint64(len(list)))
	for _, s := range list {
		b = appendString(b, s)
	}
	return b
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func digest(prefix string, encoded []byte) string {
	sum := sha256.Sum256(encoded)
	return prefix + hex.EncodeToString(sum[:])
}
