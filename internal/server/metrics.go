package server

import (
	"fmt"
	"net/http"
	"time"

	// It writes Prometheus's format, and adds far less to every command's start than Prometheus's own client.
	prom "github.com/VictoriaMetrics/metrics"
	"github.com/precedent/precedent/gate"
)

// metrics are labelled only with constants of the program, so they are bounded and name nobody.
type metrics struct {
	set       *prom.Set
	failures  *prom.Counter
	openWaits *prom.Gauge
	// verdictRoutes holds the routes whose reply is a verdict.
	verdictRoutes map[string]bool
}

func newMetrics() *metrics {
	prom.ExposeMetadata(true)
	set := prom.NewSet()
	return &metrics{set, set.NewCounter("precedent_decision_failures_total"), set.NewGauge("precedent_open_waits", nil), map[string]bool{}}
}

func (m *metrics) newHandler() http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		setContentType(w, "text/plain; version=0.0.4; charset=utf-8")
		m.set.WritePrometheus(w)
		prom.WriteProcessMetrics(w)
	}
}

// newObserver looks a route's series up once, and not on every request.
func (m *metrics) newObserver(route string) func(status int, elapsed time.Duration) {
	requests := func(status int) *prom.Counter {
		return m.set.GetOrCreateCounter(fmt.Sprintf(`precedent_http_requests_total{route=%q,status="%d"}`, route, status))
	}
	durations := m.set.NewPrometheusHistogramExt(fmt.Sprintf(`precedent_http_request_duration_seconds{route=%q}`, route), prom.ExponentialBuckets(0.00025, 4, 9))
	succeeded, decides := requests(http.StatusOK), m.verdictRoutes[route]
	return func(status int, elapsed time.Duration) {
		durations.Update(elapsed.Seconds())
		if status == http.StatusOK {
			succeeded.Inc()
			return
		}
		requests(status).Inc()
		if decides && status == http.StatusServiceUnavailable {
			m.failures.Inc()
		}
	}
}

// countVerdict passes a verdict through.
func (m *metrics) countVerdict(v gate.Verdict, err error) (gate.Verdict, error) {
	outcome := "denied"
	switch {
	case err != nil:
		return v, err
	case v.Allowed:
		outcome = "allowed"
	case v.Pending != "":
		outcome = "asked"
	case v.Reason == gate.LeftToAgent:
		outcome = "left_to_agent"
	}
	m.set.GetOrCreateCounter(`precedent_decisions_total{outcome="` + outcome + `",reason="` + string(v.Reason) + `"}`).Inc()
	return v, nil
}
