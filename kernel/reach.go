package kernel

import (
	"context"
	"time"
)

// A Held capability is one that an actor can use now, with the grant that gives it.
type Held struct {
	Capability  Capability  `json:"capability"`
	GrantID     string      `json:"grantId"`
	Constraints Constraints `json:"constraints"`
}

// Reach returns what the actor can do now, computed afresh on each read. It leaves
// out expired, spent and broken grants, and actions that the ceiling holds down.
// If a port fails it returns that [Reason], and never a shorter list.
func (t *Turn) Reach(ctx context.Context, now time.Time) ([]Held, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	now = t.notBeforeOpening(now)
	reach := []Held{}
	for i := range t.snapshot.grants {
		g := &t.snapshot.grants[i]
		for _, c := range g.Capabilities {
			if g.Constraints.isExpired(now) || c.Resource.ownerOr(t.context.Owner) != t.context.Owner {
				continue
			}
			usable := c.clone()
			usable.Actions = nil
			for _, action := range c.Actions {
				if reason := t.evaluateGrant(ctx, g, &Operation{usable.Resource, action, c.Scope}, now, false); reason.Failure() {
					return nil, reason
				} else if reason == Allowed {
					usable.Actions = append(usable.Actions, action)
				}
			}
			if usable.Actions != nil {
				reach = append(reach, Held{usable, g.ID, g.Constraints.clone()})
			}
		}
	}
	return reach, nil
}

// A Card is an agent's identity and reach.
type Card struct {
	Agent Address `json:"agent"`
	Reach []Held  `json:"reach"`
}

// ReadCard is the operation that reading another agent's card takes.
func ReadCard(agentID string) Operation {
	return Operation{Resource: Resource{Namespace: "sharedos", Path: []string{"directory", agentID}}, Action: "read"}
}

// Card returns an agent's card, under this turn's authority, owner and purpose.
// Reading another's executes [ReadCard]; a denial comes back as its [Reason].
func (t *Turn) Card(ctx context.Context, agentID string, now time.Time) (Card, error) {
	agent, subject := Agent(agentID), t
	if agent != t.context.Actor {
		if decision := t.Execute(ctx, ReadCard(agentID), now); !decision.Allowed {
			return Card{}, decision.ReasonCode
		}
		theirs := t.context
		theirs.Actor, theirs.Now = agent, t.notBeforeOpening(now)
		subject = t.kernel.Open(ctx, theirs)
	}
	reach, err := subject.Reach(ctx, now)
	if err != nil {
		return Card{}, err
	}
	return Card{agent, reach}, nil
}
