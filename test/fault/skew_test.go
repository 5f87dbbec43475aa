package fault

import (
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
)

const day = 24 * time.Hour

// callWithSkew makes calls with the clock offset by skew, an interval apart, and then restores the clock.
func (d gateFixture) callWithSkew(skew time.Duration, intervals ...time.Duration) {
	start := *d.now
	d.pass(skew)
	for _, interval := range append(intervals, 0) {
		d.check("Bash", `{"command":"true"}`, gate.NoNeeds)
		d.pass(interval)
	}
	*d.now = start.Add(time.Second)
}

func TestOneSkewedCallExpiresNoLongLivedAuthority(t *testing.T) {
	for _, skew := range []time.Duration{60 * day, -60 * day} {
		d := openGateFixture(t, gate.Options{InMemory: true})
		d.callWithSkew(0)
		d.pass(time.Hour)
		d.approve("sweep", "{}", gate.Choice{Width: "exact"})
		d.check("sweep", "{}", gate.Approved)
		d.grantNotes(gate.GrantSpec{For: 14 * gate.Day})
		_, secret := d.token(30 * gate.Day)
		d.callWithSkew(skew)
		for range 2 {
			if !d.accepts(secret) {
				t.Errorf("skew %s expired the token", skew)
			}
			d.check("sweep", "{}", gate.AutoApproved)
			d.check("Read", readNotes, gate.StandingGrant)
			d.pass(time.Hour)
		}
	}
}

func TestConfirmedTimeStaysExpiredOnlyInItsNamespace(t *testing.T) {
	d := openGateFixture(t, gate.Options{InMemory: true})
	other := gateFixture{d.In("other"), t, d.now}
	d.approve("sweep", "{}", gate.Choice{Width: "exact"})
	_, secret := other.token(gate.Duration(time.Hour))
	question := other.check("sweep", "{}", gate.NoPrecedent).Pending
	d.callWithSkew(60*day, time.Hour)
	if !other.accepts(secret) {
		t.Error("another namespace's token expired")
	}
	_, err := other.Approve(t.Context(), question, ada, gate.Choice{})
	must(t, err)
	d.check("sweep", "{}", gate.NoPrecedent)
}

func TestFutureDatedAuthorityNeverStarts(t *testing.T) {
	for _, fastDuration := range []time.Duration{0, time.Hour} {
		d := openGateFixture(t, gate.Options{InMemory: true})
		start := *d.now
		d.pass(365 * day)
		d.approve("sweep", "{}", gate.Choice{Width: "exact"})
		d.grantNotes(gate.GrantSpec{})
		d.callWithSkew(fastDuration)
		*d.now = start
		d.callWithSkew(0, fastDuration)
		d.pass(366 * day)
		d.check("sweep", "{}", gate.NoPrecedent)
		d.check("Read", readNotes, gate.NoPrecedent)
	}
}
