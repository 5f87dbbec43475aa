package txn

import (
	"fmt"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/store"
)

// A log that is dated after the clock has two possible causes: the clock was set back, or it
// was fast. One reading cannot tell them apart, so a clock is trusted only after it has been in use.
const (
	// ClockSlack is how far the clocks of a store's nodes may differ without any correction.
	ClockSlack = api.Duration(2 * time.Second)
	// clockConfirmation is how long a clock must be in use before it is trusted.
	clockConfirmation = store.Time(10 * time.Minute / time.Microsecond)
	// maxUnconfirmedStep is the most that an unconfirmed clock can advance expiry.
	maxUnconfirmedStep = store.Time(store.MicrosPerDay)
)

// setBackSetting holds when a namespace's clock was first seen behind its log, and the log's time then.
const setBackSetting = "clock-set-back"

func computeTrustedTime(lead store.ClockLead) store.Time {
	return min(lead.Latest, lead.Confirmed+maxUnconfirmedStep)
}

func (t *Txn) findClockLeads() ([]store.ClockLead, error) {
	head, err := t.Tx.Head()
	if err != nil || head.At <= t.NowPlus(ClockSlack) {
		return nil, err
	}
	return t.Tx.ClockLeads(t.NowStored(), clockConfirmation)
}

// reconcileClock handles every namespace that is ahead of the clock, since the next event hides
// their lead. Each is judged by its own events alone.
func (t *Txn) reconcileClock() error {
	if !t.Writing {
		return nil
	}
	if err := t.confirmSetBack(); err != nil {
		return err
	}
	leads, err := t.findClockLeads()
	if err != nil {
		return err
	}
	for _, lead := range leads {
		if err := t.reconcileLead(lead); err != nil {
			return err
		}
	}
	return nil
}

func (t *Txn) reconcileLead(lead store.ClockLead) error {
	trusted := computeTrustedTime(lead)
	if err := t.Tx.KeepExpired(lead.Namespace, t.NowStored(), trusted); err != nil {
		return err
	}
	if err := t.Tx.ExpireFutureDated(lead.Namespace, t.NowStored(), trusted); err != nil {
		return err
	}
	settings, err := t.Tx.Settings(lead.Namespace)
	if err != nil || settings[setBackSetting] != "" || lead.Latest <= t.NowStored()+clockConfirmation {
		return err
	}
	return t.Tx.Set(lead.Namespace, setBackSetting, fmt.Sprintf("%d %d", t.NowStored(), lead.Latest))
}

// confirmSetBack ends the approvals that are still dated in the future once the earlier clock is trusted.
// Ending them at once would let one call from a slow clock end them all.
func (t *Txn) confirmSetBack() error {
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	if err != nil || settings[setBackSetting] == "" {
		return err
	}
	var since, latest store.Time
	if _, err := fmt.Sscan(settings[setBackSetting], &since, &latest); err != nil {
		return fmt.Errorf("%w: setting %s: %w", store.ErrCorrupt, setBackSetting, err)
	}
	if t.NowStored() < since+clockConfirmation {
		return nil
	}
	if t.NowStored() < latest {
		if err := t.Tx.ExpireFutureDated(t.Scope.Namespace, t.NowStored(), t.NowPlus(ClockSlack)); err != nil {
			return err
		}
	}
	return t.Tx.Set(t.Scope.Namespace, setBackSetting, "")
}

// getTrustedTime is the time to judge a token by. A read cannot record what has expired,
// so after a clock was set back it uses the trusted time of the namespace's log.
func (t *Txn) getTrustedTime() (store.Time, error) {
	if t.Writing || t.Scope.Token.ExpiresAt.IsZero() {
		return t.NowStored(), nil
	}
	leads, err := t.findClockLeads()
	for _, lead := range leads {
		if lead.Namespace == t.Scope.Namespace {
			return computeTrustedTime(lead), nil
		}
	}
	return t.NowStored(), err
}
