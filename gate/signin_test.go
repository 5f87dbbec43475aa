package gate_test

import (
	"testing"

	"github.com/precedent/precedent/gate"
)

func (w *fixture) signIn(secret string) *fixture {
	w.t.Helper()
	_, session, err := w.SignIn(w.t.Context(), secret)
	requireNoError(w.t, err)
	principal, err := w.InSession(w.t.Context(), session)
	requireNoError(w.t, err)
	return w.withGate(principal)
}

func TestASessionNeedsBothItsPartsAndIsNoToken(t *testing.T) {
	w := newFixture(t)
	_, secret, err := w.CreateToken(t.Context(), person, humanToken)
	requireNoError(t, err)
	_, mine, err := w.SignIn(t.Context(), secret)
	requireNoError(t, err)
	_, other, err := w.SignIn(t.Context(), secret)
	requireNoError(t, err)
	requireNoError(t, getError(w.InSession(t.Context(), mine)))
	for _, partial := range []gate.SessionSecret{{Cookie: mine.Cookie}, {Key: mine.Key}, {Cookie: mine.Cookie, Key: other.Key}, {Cookie: secret}} {
		requireErrorIs(t, getError(w.InSession(t.Context(), partial)), gate.ErrUnauthenticated)
	}
	for _, token := range []string{mine.Cookie, mine.Key, mine.Cookie + " " + mine.Key} {
		requireErrorIs(t, getError(w.As(t.Context(), token)), gate.ErrUnauthenticated)
		_, _, err = w.SignIn(t.Context(), token)
		requireErrorIs(t, err, gate.ErrUnauthenticated)
	}
}

func TestASignInCodeWorksOnceAndBriefly(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	code, err := w.NewSignInCode(t.Context(), person, "")
	requireNoError(t, err)
	late, err := w.NewSignInCode(t.Context(), person, "")
	requireNoError(t, err)
	asToken, err := w.As(t.Context(), code)
	requireNoError(t, err)
	requireErrorIs(t, getError(asToken.Approve(t.Context(), id, person, once)), gate.ErrUnauthenticated)

	session := w.signIn(code)
	for _, spent := range []string{code, late} {
		_, _, err = w.SignIn(t.Context(), spent)
		requireErrorIs(t, err, gate.ErrUnauthenticated)
		w.advanceClock(gate.SignInLifetime)
	}
	requireErrorIs(t, getError(session.NewSignInCode(t.Context(), person, "")), gate.ErrForbidden)
	session.approve(id, once)
	requireNoError(t, session.SetMode(t.Context(), "exact", gate.Off, person))
	requireErrorIs(t, getError(session.Tokens(t.Context(), gate.Filter{})), gate.ErrForbidden)
	requireNoError(t, session.SignOut(t.Context()))
	requireErrorIs(t, getError(session.Whoami(t.Context())), gate.ErrUnauthenticated)
}

func TestASessionEndsWithItsToken(t *testing.T) {
	w := newFixture(t)
	token, secret, err := w.CreateToken(t.Context(), person, humanToken)
	requireNoError(t, err)
	principal, err := w.As(t.Context(), secret)
	requireNoError(t, err)
	code, err := principal.NewSignInCode(t.Context(), person, "somebody else")
	requireNoError(t, err)
	sessions := []*fixture{w.signIn(secret), w.signIn(code)}
	me, err := sessions[1].Whoami(t.Context())
	requireNoError(t, err)
	assertEqual(t, "signed in", me.Name, humanToken.Name)
	requireErrorIs(t, sessions[1].SetMode(t.Context(), "exact", gate.Off, person), gate.ErrForbidden)
	requireNoError(t, getError(w.RevokeToken(t.Context(), token.ID, person)))
	for _, session := range sessions {
		requireErrorIs(t, getError(session.Whoami(t.Context())), gate.ErrUnauthenticated)
	}

	_, secret, err = w.CreateToken(t.Context(), person, agentToken)
	requireNoError(t, err)
	_, _, err = w.SignIn(t.Context(), secret)
	requireErrorIs(t, err, gate.ErrForbidden)
}

func TestASessionExpiresWithItsToken(t *testing.T) {
	w := newFixture(t)
	spec := humanToken
	spec.For = hour
	_, secret, err := w.CreateToken(t.Context(), person, spec)
	requireNoError(t, err)
	session := w.signIn(secret)
	w.advanceClock(hour)
	requireErrorIs(t, getError(session.Whoami(t.Context())), gate.ErrUnauthenticated)
}

func TestANamedPersonsSessionManagesNoMatcher(t *testing.T) {
	w := newFixture(t)
	code, err := w.NewSignInCode(t.Context(), person, "colleague")
	requireNoError(t, err)
	requireErrorIs(t, w.signIn(code).SetMode(t.Context(), "exact", gate.Off, person), gate.ErrForbidden)
}
