package webui

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/kernel"
)

type recordPage struct {
	Record   record
	Question *gate.Question
	// NarrowableNeeds has one for each need that was asked about, or none if there is nothing to narrow.
	NarrowableNeeds []narrowableNeed
	CitingCalls     listing[autoDecidedCall]
	// Done names what the person has just done here.
	Done string
}

// A narrowableNeed is a need's widths up to the one that is remembered. It has none if no width is.
type narrowableNeed struct {
	Need         string
	WidthOptions []gate.Width
}

func (l narrowableNeed) CurrentIndex() int { return len(l.WidthOptions) - 1 }

// Number is what the gate calls the width at an index.
func (narrowableNeed) Number(index int) int { return index + 1 }

func (recordPage) Lifetimes() []gate.Duration {
	return []gate.Duration{7 * gate.Day, 30 * gate.Day, 90 * gate.Day, 365 * gate.Day}
}

func (rc *requestContext) showRecord() error {
	trace, err := rc.gate.Why(rc.ctx, rc.id())
	if err != nil {
		return err
	} else if trace.Answer == nil {
		return httpapi.NotFound.Problem("no person has answered that")
	}
	p := recordPage{Record: record{*trace.Answer}, Question: trace.Question, Done: rc.getQuery("done")}
	p.NarrowableNeeds = listNarrowableNeeds(p.Record, trace.Question.Needs)
	citing, err := rc.gate.Citing(rc.ctx, p.Record.AnswerID, rc.readFilter())
	if err != nil {
		return err
	}
	if p.CitingCalls, err = rc.listAutoDecidedCalls(citing); err != nil {
		return err
	}
	return rc.renderPage(page{Template: "record", Title: "Answer to " + p.Record.ID, Section: memoryPath, Data: p})
}

func listNarrowableNeeds(r record, needs []gate.Need) (result []narrowableNeed) {
	if r.State != gate.Live || r.Outcome != kernel.Approved {
		return nil
	}
	activeWidths, optionCount := r.ActiveWidths(), 0
	for _, n := range needs {
		if !n.Open {
			continue
		}
		narrowable := narrowableNeed{Need: n.Text}
		for i, w := range n.Widths {
			if slices.ContainsFunc(activeWidths, func(h gate.RememberedWidth) bool { return h.Capability == w.Capability }) {
				narrowable.WidthOptions = n.Widths[:i+1]
			}
		}
		result = append(result, narrowable)
		optionCount += len(narrowable.WidthOptions)
	}
	if optionCount < 2 {
		return nil
	}
	return result
}

func (rc *requestContext) narrowAnswer() error {
	var widths []string
	for i := 0; rc.request.PostForm.Has("width" + strconv.Itoa(i)); i++ {
		widths = append(widths, rc.getField("width"+strconv.Itoa(i)))
	}
	if widths == nil {
		return httpapi.Malformed.Problem("choose a width")
	}
	if _, err := rc.gate.Narrow(rc.ctx, rc.id(), rc.getActor(), strings.Join(widths, ",")); err != nil {
		return err
	}
	return rc.redirectToRecord("narrowed")
}

func (rc *requestContext) renewAnswer() error {
	lifetime, err := gate.ParseDuration(rc.getField("for"))
	if err != nil {
		return err
	}
	if _, err := rc.gate.Renew(rc.ctx, rc.id(), rc.getActor(), lifetime); err != nil {
		return err
	}
	return rc.redirectToRecord("renewed")
}

func (rc *requestContext) redirectToRecord(done string) error {
	return rc.redirect(memoryPath + "/" + url.PathEscape(rc.id()) + "?done=" + done)
}
