package client

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"

	"github.com/precedent/precedent/api"
)

// findMissingMember keeps some other service's "{}" from passing for a reply whose fields are all false.
func findMissingMember[Out any](body []byte) string {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(body, &members); err != nil {
		return "it is not a JSON object"
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Out]()) {
		name, _, optional := strings.Cut(field.Tag.Get("json"), ",")
		if value := members[name]; name != "" && name != "-" && !optional && (value == nil || value.Kind() == 'n') {
			return fmt.Sprintf("it has no %q", name)
		}
	}
	return ""
}

// findInconsistency finds a verdict that no gate would give.
func findInconsistency[Out any](out *Out) string {
	var v *api.Verdict
	switch out := any(out).(type) {
	case *api.Verdict:
		v = out
	case *api.Explanation:
		v = &out.Verdict
	default:
		return ""
	}
	if v.Reason == "" || v.Allowed != v.Reason.Allows() || (v.Allowed && v.Pending != "") {
		return "its verdict contradicts itself"
	}
	return ""
}
