package kernel

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// Kind says what an [Address] names.
type Kind string

// The kinds of address.
const (
	KindHuman   Kind = "human"
	KindAgent   Kind = "agent"
	KindGroup   Kind = "group"
	KindService Kind = "service"
)

// An Address names a principal. Addresses compare with ==.
type Address struct {
	Kind Kind
	ID   string
}

// Human returns the address of a person.
func Human(id string) Address { return Address{KindHuman, id} }

// Agent returns the address of an agent.
func Agent(id string) Address { return Address{KindAgent, id} }

func (a Address) String() string { return string(a.Kind) + ":" + a.ID }

// idField is the JSON key that holds the id, or "" for an unknown kind.
func (k Kind) idField() string {
	switch k {
	case KindHuman:
		return "userId"
	case KindAgent:
		return "agentId"
	case KindGroup:
		return "conversationId"
	case KindService:
		return "serviceId"
	}
	return ""
}

// Validate reports why the address names nobody.
func (a Address) Validate() error {
	field := a.Kind.idField()
	if field == "" {
		// Handing the kind itself to fmt would move every checked operation to the heap.
		return fmt.Errorf("unknown address kind %s", strconv.Quote(string(a.Kind)))
	}
	return validateName(field, a.ID)
}

// MarshalJSON writes the kind beside that kind's own id field.
func (a Address) MarshalJSON() ([]byte, error) {
	id, err := json.Marshal(a.ID)
	if err != nil {
		return nil, err
	}
	if a.Kind.idField() == "" {
		return nil, a.Validate()
	}
	return fmt.Appendf(nil, `{"kind":"%s","%s":%s}`, a.Kind, a.Kind.idField(), id), nil
}

// UnmarshalJSON refuses anything but a kind and that kind's id.
func (a *Address) UnmarshalJSON(data []byte) error {
	var fields map[string]string
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	kind := Kind(fields["kind"])
	*a = Address{kind, fields[kind.idField()]}
	if len(fields) > 2 {
		return fmt.Errorf("an address has only a kind and one id, not %d fields", len(fields))
	}
	return a.Validate()
}
