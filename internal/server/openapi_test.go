package server

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/kernel"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

func TestOpenAPIDocumentIsCurrent(t *testing.T) {
	document := jsontext.Value(mustValue(New(nil, Options{}).buildOpenAPI().MarshalJSON()))
	if err := document.Indent(jsontext.WithIndent("  ")); err != nil {
		t.Fatal(err)
	}
	document = append(document, '\n')
	if *update {
		if err := os.WriteFile("openapi.json", document, 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(document) != strings.ReplaceAll(openAPI, "\r\n", "\n") {
		t.Error("openapi.json is stale; run: go test ./internal/server -run TestOpenAPIDocumentIsCurrent -update")
	}
}

func TestOpenAPIDocumentContainsVersion(t *testing.T) {
	var document map[string]jsontext.Value
	var info map[string]string
	const version = `v1.2.3 "quoted"`
	body := newFixture(t, Options{Version: version}).expectStatus(200, "", "GET /openapi.json", "").body
	if err := cmp.Or(json.Unmarshal([]byte(body), &document), json.Unmarshal(document["info"], &info)); err != nil || info["version"] != version {
		t.Errorf("info is %q: %v", info, err)
	}
}

// wireAddress is a kernel.Address as it marshals itself.
type wireAddress struct {
	Kind           string `json:"kind" enum:"human,agent,group,service"`
	UserID         string `json:"userId,omitempty"`
	AgentID        string `json:"agentId,omitempty"`
	ConversationID string `json:"conversationId,omitempty"`
	ServiceID      string `json:"serviceId,omitempty"`
}

// getSchemaName sets the kernel's and the reader's types apart from the gate's, which share some names.
func getSchemaName(t reflect.Type, hint string) string {
	name := strings.TrimPrefix(huma.DefaultSchemaNamer(t, hint), "Wire")
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return map[string]string{"kernel": "Kernel", "need": "Reading"}[path.Base(t.PkgPath())] + name
}

// buildOpenAPI derives the document from the types that the handlers decode and encode.
func (s *Server) buildOpenAPI() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", getSchemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[kernel.Address](), reflect.TypeFor[wireAddress]())
	schemas.RegisterTypeAlias(reflect.TypeFor[kernel.Metadata](), reflect.TypeFor[map[string]any]())
	document := &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Precedent", Version: defaultVersion, Description: "Run a call only on a 200 whose allowed is true."},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, rt := range s.routes {
		document.AddOperation(rt.buildOperation(schemas))
	}
	// huma takes every list and pointer for nullable, but replies have no nulls and requests may have none.
	for _, schema := range schemas.Map() {
		for _, property := range schema.Properties {
			property.Nullable = false
		}
	}
	return document
}

func (rt *route) buildOperation(schemas huma.Registry) *huma.Operation {
	content := func(contentType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{contentType: {Schema: schemas.Schema(t, true, "")}}
	}
	text, explode := &huma.Schema{Type: huma.TypeString}, true
	op := &huma.Operation{
		OperationID: rt.name, Method: rt.method, Path: rt.path, Summary: rt.summary, Description: fmt.Sprintf("Roles: %v.", rt.roles),
		Parameters: []*huma.Param{{
			Name: httpapi.OwnerParameter, In: "query", Explode: &explode, Schema: &huma.Schema{Type: huma.TypeArray, Items: text},
			Description: "Act for, and see, only these owners. It never widens a token.",
		}},
		Responses: map[string]*huma.Response{
			"200":     {Description: "OK", Content: content("application/json", rt.out)},
			"default": {Description: "An error, which allows nothing", Content: content(httpapi.ProblemType, reflect.TypeFor[httpapi.Problem]())},
		},
	}
	if strings.Contains(rt.path, "{id}") {
		op.Parameters = append(op.Parameters, &huma.Param{Name: "id", In: "path", Required: true, Schema: text})
	}
	if rt.isStream {
		op.Responses["200"] = &huma.Response{Description: "Each message's data is one event", Content: content("text/event-stream", rt.out)}
		op.Parameters = append(op.Parameters, &huma.Param{Name: "Last-Event-ID", In: "header", Schema: text})
	}
	if rt.method == http.MethodGet {
		for _, field := range httpapi.Parameters(rt.in) {
			schema := huma.SchemaFromField(schemas, field, "")
			op.Parameters = append(op.Parameters, &huma.Param{
				Name: field.Tag.Get("query"), In: "query", Required: field.Tag.Get("required") != "", Description: schema.Description, Schema: schema,
			})
		}
		return op
	}
	op.Parameters = append(op.Parameters,
		&huma.Param{Name: httpapi.KeyHeader, In: "header", Schema: text, Description: "For a day, the same request under this key gets the first reply again."},
		&huma.Param{Name: httpapi.ChannelHeader, In: "header", Schema: text, Description: "Through what a person acted, for the audit log."})
	if rt.in != reflect.TypeFor[httpapi.None]() {
		body := schemas.Schema(rt.in, false, "")
		if slices.Contains(rt.roles, gate.RoleAgent) && rt.in != reflect.TypeFor[httpapi.CardRequest]() {
			// An agent's token supplies the name.
			body.Required = slices.DeleteFunc(body.Required, func(name string) bool { return name == "agent" })
		}
		op.RequestBody = &huma.RequestBody{Required: len(body.Required) > 0, Content: content("application/json", rt.in)}
	}
	return op
}
