package notify

import (
	"context"
	"log/slog"
	"time"

	"github.com/precedent/precedent/gate"
)

// A sender serves one target, so a dead one holds up no other.
type sender struct {
	target
	outbox *gate.Outbox
	log    *slog.Logger
	timing
}

func (s *sender) run(ctx context.Context) {
	// A request under way gets a moment to finish, so that a restart seldom sends it twice.
	sendCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(s.stopTimeout, cancel) })

	pollUntilDone(ctx, s.pollInterval, s.log, "notifications are held up", func(ctx context.Context) error {
		for ctx.Err() == nil {
			n, err := s.outbox.Next(ctx)
			if n == nil {
				return err
			}
			if err := s.sendNotice(sendCtx, n); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *sender) sendNotice(ctx context.Context, n *gate.Notice) error {
	failure := s.attemptDelivery(ctx, &n.Event)
	outboxCtx, log := context.WithoutCancel(ctx), s.log.With("question", n.Question, "event", n.ID)
	switch {
	case failure == nil:
		log.Info("notice delivered")
		return s.outbox.Done(outboxCtx, n)
	case ctx.Err() != nil:
		return s.outbox.Release(outboxCtx, n)
	case failure.rejectionLimit > 0 && n.Rejections+1 >= failure.rejectionLimit:
		log.Error("notice given up", "cause", failure.cause, "attempts", n.Failures+1)
		return s.outbox.Done(outboxCtx, n)
	}
	wait := max(computeBackoff(n.Failures), failure.retryAfter)
	log.Warn("notice not delivered", "cause", failure.cause, "attempts", n.Failures+1, "retryIn", wait.Round(time.Second).String())
	return s.outbox.Retry(outboxCtx, n, wait, failure.rejectionLimit > 0)
}
