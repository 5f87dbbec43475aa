package record

import (
	"encoding/json/v2"
	"fmt"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/store"
)

// DecodeStored decodes a JSON column. An error means that the store is corrupt.
func DecodeStored[T any](stored string, into *T) error {
	if err := json.Unmarshal([]byte(stored), into); err != nil {
		return fmt.Errorf("%w: a row cannot be read: %w", store.ErrCorrupt, err)
	}
	return nil
}

// EncodeStored encodes a value for a JSON column.
func EncodeStored[T any](value T) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", api.Errorf(api.ErrInvalid, "cannot encode %T for the store: %w", value, err)
	}
	return string(encoded), nil
}

// MapAll converts each element of from, and stops at the first error.
func MapAll[From, To any](from []From, convert func(*From) (To, error)) (to []To, err error) {
	to = make([]To, len(from))
	for i := range from {
		if to[i], err = convert(&from[i]); err != nil {
			return nil, err
		}
	}
	return to, nil
}
