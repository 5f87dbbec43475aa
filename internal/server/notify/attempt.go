package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/precedent/precedent/gate"
)

const (
	// requestTimeout leaves half of the lease for updating the outbox.
	requestTimeout = gate.NoticeLease / 2
	maxBackoff     = 5 * time.Minute
	maxReplyBytes  = 64 << 10
)

// A deliveryFailure is an attempt that did not deliver.
type deliveryFailure struct {
	// cause is safe to log: it contains nothing that the target said but its status.
	cause      string
	retryAfter time.Duration
	// rejectionLimit is how many rejections like this one end the notice. It is 0 if the target is only down or busy.
	rejectionLimit int
}

func (t *target) attemptDelivery(ctx context.Context, e *gate.Event) *deliveryFailure {
	request, err := t.buildRequest(t.buildMessage(e))
	if err != nil {
		return &deliveryFailure{cause: "the notice cannot be encoded", rejectionLimit: 1}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// A transport, unlike a client, follows no redirect and puts no URL in its errors.
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return &deliveryFailure{cause: describeTransportError(err)}
	}
	defer response.Body.Close()
	// Reading the reply lets the connection be used again.
	_, _ = io.CopyN(io.Discard, response.Body, maxReplyBytes)
	if response.StatusCode/100 == 2 {
		return nil
	}
	return &deliveryFailure{"HTTP " + strconv.Itoa(response.StatusCode), parseRetryAfter(response.Header.Get("Retry-After")), getRejectionLimit(response.StatusCode)}
}

// describeTransportError passes on only errors that cannot quote a reply, which may echo the request.
func describeTransportError(err error) string {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Error()
	} else if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		return "no reply in " + requestTimeout.String()
	}
	return "no valid HTTP reply"
}

func getRejectionLimit(status int) int {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return 0
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return 3
	}
	// The fault may be the notice's or the target's, so leave about an hour to mend the target.
	return 20
}

func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, gate.MaxNoticeWait)
	} else if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), gate.MaxNoticeWait)
	}
	return 0
}

// computeBackoff doubles from a second, less up to a fifth so that targets do not retry in step.
func computeBackoff(failures int) time.Duration {
	wait := min(time.Second<<min(failures, 16), maxBackoff)
	return wait - rand.N(wait/5)
}
