package httpapi

import (
	"net/url"
	"reflect"
	"testing"
)

func FuzzAQueryIsBoundedAndReadsBack(f *testing.F) {
	for _, seed := range []string{"limit=5&cursor=e7&newestFirst=1&type=call.allowed&type=call.denied", "limit=1001", "agent=a&agent=b", "after="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := url.ParseQuery(text) // It returns the pairs that it could read.
		var query, again EventQuery
		if DecodeQuery(values, &query) != nil {
			return
		}
		if err := DecodeQuery(EncodeQuery(query), &again); err != nil || !reflect.DeepEqual(query, again) || query.Limit < 0 || query.Limit > MaxPageSize {
			t.Fatalf("%+v, then %+v, %v", query, again, err)
		}
	})
}
