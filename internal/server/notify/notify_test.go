package notify

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
)

func TestNotifiesFromStartAndAcrossRestart(t *testing.T) {
	r := newReceiver(t, nil)
	w := newFixture(t, r.formatTarget("webhook"))
	w.openQuestion("make history")
	stop := w.startNode()
	first := w.openQuestion("make one")
	opened := r.expectWebhook(first, "")
	expectEqual(t, "data", opened.Data, question{
		ID: first, URL: "https://gate.example/base/questions/" + first, Namespace: "default", Owner: "ada", Agent: "coder", Purpose: "app", Tool: "Bash", Summary: "make one",
	})
	stop()

	expectEqual(t, "joined question", w.openQuestion("make one"), first)
	_, err := w.Deny(t.Context(), first, gate.Person{Name: "ada", Channel: "test"}, gate.Choice{Once: true})
	requireNoError(t, err)
	second := w.openQuestion("make two")
	w.startNode()
	answered := r.expectWebhook(first, "answered")
	expectEqual(t, "answer", fmt.Sprint(answered.Data.Outcome, " ", answered.Data.Kind, " ", answered.Data.Person), "refused once ada")
	expectEqual(t, "same id", answered.id == opened.id, false)
	r.expectWebhook(second, "")
	r.expectNoDelivery()
}

func TestNodesSendEachNoticeOnceAndInOrder(t *testing.T) {
	r := newReceiver(t, nil)
	w := newFixture(t, r.formatTarget("webhook"))
	for range 3 {
		w.startNode()
	}
	var asked []string
	for i := range 25 {
		asked = append(asked, w.openQuestion(fmt.Sprint("make part", i)))
	}
	for _, id := range asked {
		r.expectWebhook(id, "")
	}
	r.expectNoDelivery()
}

func TestTargetsAreScopedToNamespaceAndOwners(t *testing.T) {
	everyone, bob := newReceiver(t, nil), newReceiver(t, nil)
	w := newFixture(t, everyone.formatTarget("webhook"), bob.formatTarget("webhook", "namespace = 'shop'", "owners = ['bob']"))
	w.startNode()
	w.openQuestionAs(w.In("shop").For("eve"), "coder", "make")
	inDefault := w.openQuestionAs(w.For("bob"), "coder", "make")
	inShop := w.openQuestionAs(w.In("shop").For("bob"), "coder", "make")
	everyone.expectWebhook(inDefault, "")
	bob.expectWebhook(inShop, "")
	everyone.expectNoDelivery()
	bob.expectNoDelivery()
}

func TestRetryAfterPersistsAcrossRestart(t *testing.T) {
	var calls atomic.Int32
	r := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ delivery) {
		if calls.Add(1) == 1 {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	w := newFixture(t, r.formatTarget("webhook"))
	stop := w.startNode()
	id := w.openQuestion("make")
	first := r.expectWebhook(id, "")
	w.waitForLog("retryIn=1h", 1)
	stop()
	w.ahead.Add(int64(59 * time.Minute))
	w.startNode()
	r.expectNoDelivery()
	w.ahead.Add(int64(time.Minute))
	expectEqual(t, "retried notice", r.expectWebhook(id, ""), first)
}

func TestHungTargetDelaysNothingAndLosesNothing(t *testing.T) {
	var calls atomic.Int32
	hung := newReceiver(t, func(_ http.ResponseWriter, request *http.Request, _ delivery) {
		if calls.Add(1) == 1 {
			<-request.Context().Done()
		}
	})
	dead, healthy := newReceiver(t, nil), newReceiver(t, nil)
	dead.Close()
	w := newFixture(t, hung.formatTarget("webhook"), dead.formatTarget("slack"), healthy.formatTarget("webhook"))
	stop := w.startNode()
	first := w.openQuestion("make one")
	cut := hung.expectWebhook(first, "")
	second := w.openQuestion("make two")
	healthy.expectWebhook(first, "")
	healthy.expectWebhook(second, "")
	w.waitForLog("dial tcp", 1)
	stop()
	w.startNode()
	expectEqual(t, "id", hung.expectWebhook(first, "").id, cut.id)
	hung.expectWebhook(second, "")
}

func TestOnlyRejectionsDropNotice(t *testing.T) {
	for status, attempts := range map[int]int{400: 3, 403: 20, 307: 20, 503: 25} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			var calls atomic.Int32
			r := newReceiver(t, func(w http.ResponseWriter, request *http.Request, d delivery) {
				if d.path != secretPath {
					t.Error("a redirect was followed")
				} else if bytes.Contains(d.body, []byte("poison")) && calls.Add(1) < 25 {
					http.Redirect(w, request, "/elsewhere/hush", status)
				}
			})
			w := newFixture(t, r.formatTarget("webhook"))
			w.startNode()
			w.accelerateClock()
			poison, next := w.openQuestion("make poison"), w.openQuestion("make")
			for range attempts {
				r.expectWebhook(poison, "")
			}
			r.expectWebhook(next, "")
			expectEqual(t, "given up", strings.Contains(w.readLog(), "given up"), status != 503)
		})
	}
}

func TestReloadsEditedConfig(t *testing.T) {
	old, added := newReceiver(t, nil), newReceiver(t, nil)
	w := newFixture(t, old.formatTarget("webhook"))
	w.startNode()
	w.writeConfig(added.formatTarget("pigeon"))
	w.waitForLog("kind must be", 1)
	old.expectWebhook(w.openQuestion("make one"), "")
	w.writeConfig(added.formatTarget("webhook"))
	w.waitForLog("targets loaded", 2)
	added.expectWebhook(w.openQuestion("make two"), "")
	old.expectNoDelivery()
}

func TestRetryDelays(t *testing.T) {
	for header, want := range map[string]time.Duration{"": 0, "-5": 0, "soon": 0, "90": 90 * time.Second, "99999999999999999999": gate.MaxNoticeWait} {
		expectEqual(t, header, parseRetryAfter(header), want)
	}
	expectEqual(t, "date", parseRetryAfter(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)).Round(time.Minute), time.Hour)
	for failures, maxLength := range map[int]time.Duration{0: time.Second, 3: 8 * time.Second, 1000: maxBackoff} {
		if wait := computeBackoff(failures); wait > maxLength || wait < maxLength*4/5 {
			t.Errorf("backoff(%d) = %s, want just under %s", failures, wait, maxLength)
		}
	}
}
