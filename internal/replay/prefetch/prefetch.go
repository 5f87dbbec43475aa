// Package prefetch produces a sequence on another core while it is consumed.
package prefetch

import "iter"

// Buffer keeps up to n items ready. It does not wait for a source that the consumer
// has left, since that may be blocked on input; the source stops at its next item.
func Buffer[T any](n int, source iter.Seq2[T, error]) iter.Seq2[T, error] {
	type item struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		ready, stop := make(chan item, n), make(chan struct{})
		defer close(stop)
		go func() {
			defer close(ready)
			for value, err := range source {
				select {
				case ready <- item{value, err}:
				case <-stop:
					return
				}
			}
		}()
		for next := range ready {
			if !yield(next.value, next.err) {
				return
			}
		}
	}
}
