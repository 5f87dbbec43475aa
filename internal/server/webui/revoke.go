package webui

import (
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
)

// previewCountLimit keeps a preview quick however much it would revoke. The person can ask for the whole count.
const previewCountLimit = 5000

// A revocation is what forgetting or rolling back would do, or has done.
type revocation struct {
	gate.Revoked
	Done bool
	// CountAll is the same preview with nothing left uncounted.
	CountAll string
}

func (rc *requestContext) getCountLimit() int {
	if rc.getQuery("count") == "all" {
		return 0
	}
	return previewCountLimit
}

func (rc *requestContext) newRevocation(r gate.Revoked, done bool) revocation {
	query := rc.request.URL.Query()
	query.Set("count", "all")
	return revocation{r, done, "?" + query.Encode()}
}

type executedCall struct {
	gate.Event
	Excerpt excerpt
}

// ExecutedCalls returns the few calls that the page has room for.
func (r revocation) ExecutedCalls() (calls []executedCall) {
	for _, e := range r.Calls[:min(len(r.Calls), pageSize)] {
		calls = append(calls, executedCall{e, newExcerpt(e.Summary)})
	}
	return calls
}

type forgetPage struct {
	revocation
	ID string
	// One of Record and Grant is set.
	Record *record
	Grant  *grantRow
}

func (rc *requestContext) previewForget() error {
	return rc.showForget(gate.Forgetting{ID: rc.id(), DryRun: true, CountTo: rc.getCountLimit()})
}

func (rc *requestContext) applyForget() error { return rc.showForget(gate.Forgetting{ID: rc.id()}) }

func (rc *requestContext) showForget(f gate.Forgetting) error {
	before, err := rc.gate.Why(rc.ctx, f.ID)
	if err != nil {
		return err
	}
	revoked, err := rc.gate.Forget(rc.ctx, rc.getActor(), f)
	if err != nil {
		return err
	}
	p := forgetPage{revocation: rc.newRevocation(revoked, !f.DryRun), ID: f.ID}
	switch {
	case len(revoked.Answers) == 0:
		p.Grant = &grantRow{before.Grants[0]}
	case f.DryRun && before.Answer != nil:
		p.Record = &record{*before.Answer}
	default:
		p.Record = &record{revoked.Answers[0]}
	}
	return rc.renderPage(page{Template: "forget", Title: "Forget " + f.ID, Section: memoryPath, Data: p})
}

type rollbackPage struct {
	revocation
	Matcher string
	Since   time.Time
}

func (rc *requestContext) previewRollback() error {
	since, err := parseTimeField(rc.getQuery("since"))
	if err != nil {
		return err
	}
	return rc.showRollback(gate.Rollback{Matcher: rc.id(), Since: since, DryRun: true, CountTo: rc.getCountLimit()})
}

func (rc *requestContext) applyRollback() error {
	since, err := parseTimeField(rc.getField("since"))
	if err != nil {
		return err
	}
	return rc.showRollback(gate.Rollback{Matcher: rc.id(), Since: since})
}

func (rc *requestContext) showRollback(r gate.Rollback) error {
	revoked, err := rc.gate.Revoke(rc.ctx, rc.getActor(), r)
	if err != nil {
		return err
	}
	p := rollbackPage{rc.newRevocation(revoked, !r.DryRun), r.Matcher, r.Since}
	return rc.renderPage(page{Template: "rollback", Title: "Roll back " + r.Matcher, Section: matchersPath, Data: p})
}

// parseTimeField reads a datetime-local field as UTC. An empty one is the zero time.
func parseTimeField(field string) (time.Time, error) {
	if field == "" {
		return time.Time{}, nil
	}
	t, err := time.Parse("2006-01-02T15:04", field)
	if err != nil {
		return t, httpapi.Malformed.Problem("write the time in UTC, as in 2026-01-31T09:30")
	}
	return t, nil
}
