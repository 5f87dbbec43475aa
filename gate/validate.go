package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func validateReading(r *toolcall.Reading) error {
	if len(r.Needs) > toolcall.MaxNeeds {
		return api.Errorf(api.ErrInvalid, "the call has %d needs, and the limit is %d", len(r.Needs), toolcall.MaxNeeds)
	}
	for i := range r.Needs {
		if err := validateNeed(&r.Needs[i]); err != nil {
			return api.Errorf(api.ErrInvalid, "need %d: %w", i+1, err)
		}
	}
	return cmp.Or(api.ValidateName("agent", r.Agent), api.ValidateName("purpose", r.Purpose), api.ValidateName("tool", r.Tool),
		api.ValidateName("digest", r.Digest), api.ValidateText("session", r.Session), api.ValidateText("cwd", r.Cwd),
		api.ValidateText("checkout", r.Checkout), api.ValidateText("home", r.Home), rejectToolName(r, api.SuggestionTool))
}

func validateNeed(n *need.Need) error {
	if len(n.Wider) > kernel.MaxEntries {
		return fmt.Errorf("wider has %d entries, the limit is %d", len(n.Wider), kernel.MaxEntries)
	}
	if n.Suggested < need.Once || n.Suggested > len(n.Wider) {
		return fmt.Errorf("suggested is %d, expected %d to %d", n.Suggested, need.Once, len(n.Wider))
	}
	if err := validateUnownedCapability(n.Capability); err != nil {
		return err
	}
	if len(n.Capability.Actions) != 1 {
		return fmt.Errorf("capability has %d actions, expected 1", len(n.Capability.Actions))
	}
	if n.Usage != nil && !n.IsLearnable() {
		return fmt.Errorf("usage is set, but a need with the action %q and suggested %d cannot be learned", n.Action(), n.Suggested)
	}
	if n.Usage != nil {
		if err := n.Usage.Validate(); err != nil {
			return err
		}
	}
	if err := validateWidths(n); err != nil {
		return err
	}
	for i := range n.IndirectNeeds {
		if len(n.IndirectNeeds[i].IndirectNeeds) > 0 {
			return fmt.Errorf("reaches[%d] has reaches of its own", i)
		}
		if err := validateNeed(&n.IndirectNeeds[i]); err != nil {
			return fmt.Errorf("reaches[%d]: %w", i, err)
		}
	}
	return nil
}

func validateCapabilities(capabilities []kernel.Capability) error {
	if n := len(capabilities); n < 1 || n > kernel.MaxEntries {
		return api.Errorf(api.ErrInvalid, "there are %d capabilities, expected 1 to %d", n, kernel.MaxEntries)
	}
	for i, c := range capabilities {
		if err := validateUnownedCapability(c); err != nil {
			return api.Errorf(api.ErrInvalid, "capability %d: %w", i+1, err)
		}
	}
	return nil
}

// rejectToolName returns an error if the reading's tool is reservedName.
func rejectToolName(r *toolcall.Reading, reservedName string) error {
	if r.Tool == reservedName {
		return api.Errorf(api.ErrInvalid, "the tool name %q is reserved", reservedName)
	}
	return nil
}

// validateWidths checks that each width of n has an unambiguous name and contains the previous width.
// The caller supplies the widths, and people select them by name or number.
func validateWidths(n *need.Need) error {
	usedNames := []string{need.ExactWidth, api.SuggestedWidth, api.OnceWidth, need.Learned, need.Created}
	previous := n.Capability
	for _, w := range n.Wider {
		switch {
		case !isWidthName(w.Name):
			return fmt.Errorf("width name %.60q must match [a-z][a-z-]* and be at most %d bytes", w.Name, maxWidthNameBytes)
		case w.LearnedFrom != nil:
			return fmt.Errorf("width %q has learnedFrom, which only the gate sets", w.Name)
		case slices.Contains(usedNames, w.Name):
			return fmt.Errorf("width name %q is reserved or duplicated", w.Name)
		}
		if err := validateUnownedCapability(w.Capability); err != nil {
			return fmt.Errorf("width %q: %w", w.Name, err)
		}
		if !decision.IsWithin(previous, w.Capability) {
			return fmt.Errorf("width %q does not contain the need and every previous width", w.Name)
		}
		usedNames = append(usedNames, w.Name)
		previous = w.Capability
	}
	return nil
}

const maxWidthNameBytes = 32

func isWidthName(name string) bool {
	return name != "" && len(name) <= maxWidthNameBytes && name[0] != '-' &&
		!strings.ContainsFunc(name, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') })
}

// The gate keeps only capabilities that name no owner: all are the call's owner's.
func validateUnownedCapability(c kernel.Capability) error {
	if c.Resource.Owner != (kernel.Address{}) {
		return errors.New("a resource may not name an owner: it is the call's owner's")
	}
	return c.Validate()
}
