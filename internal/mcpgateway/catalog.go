package mcpgateway

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Limits on reading the server's list of tools.
const (
	maxListPages = 1000
	maxListBytes = 32 << 20
	listTimeout  = 30 * time.Second
	// maxListAge caps the lifetime that a server gives its list.
	maxListAge = time.Minute
)

// A catalog is how the server defines its tools.
type catalog struct {
	mu sync.Mutex
	// servedTools is the list as the gateway last read it, or nil if it may have changed since.
	servedTools object
	freshUntil  time.Time
	generation  int
	// clientTools is what the client was last told of each tool.
	clientTools object
	// subscriptionID is the client's subscription to changes of the list, if it has one.
	subscriptionID jsonrpc.ID
}

func (c *catalog) invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.servedTools = nil
	c.generation++
}

func (c *catalog) removeSubscription(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscriptionID == id {
		c.subscriptionID = jsonrpc.ID{}
	}
}

func (s *session) recordSubscription(acknowledged *jsonrpc.Request) {
	params := decodeLenient[object](acknowledged.Params)
	id := parseID(decodeLenient[object](params["_meta"])["io.modelcontextprotocol/subscriptionId"])
	if f, _ := s.pending.find(id); f != nil && decodeLenient[bool](decodeLenient[object](params["notifications"])["toolsListChanged"]) {
		s.catalog.invalidate()
		s.catalog.mu.Lock()
		defer s.catalog.mu.Unlock()
		s.catalog.subscriptionID = id
	}
}

// getDefinitions returns a tool's definition as the server gives it now, and as the client last saw it.
// Each is nil where the tool was not listed.
func (s *session) getDefinitions(ctx context.Context, tool string, meta requestMeta) (served, shown jsontext.Value, err error) {
	c := &s.catalog
	c.mu.Lock()
	served = c.servedTools[tool]
	shown = c.clientTools[tool]
	// A stateless server tells only subscribers of a change.
	fresh := !meta.isStateless() || c.subscriptionID.IsValid() || time.Now().Before(c.freshUntil)
	changes := c.generation
	c.mu.Unlock()
	if served != nil && fresh {
		return served, shown, nil
	}
	tools, lifetime, err := s.fetchList(ctx, meta)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the server's list of tools: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.generation == changes {
		c.servedTools, c.freshUntil = tools, time.Now().Add(lifetime)
	}
	return tools[tool], shown, nil
}

type listParams struct {
	Meta   requestMeta `json:"_meta,omitzero"`
	Cursor *string     `json:"cursor,omitzero"`
}

type listPage struct {
	Tools      []jsontext.Value `json:"tools"`
	NextCursor *string          `json:"nextCursor"`
	TTLMillis  float64          `json:"ttlMs"`
}

func (s *session) fetchList(ctx context.Context, meta requestMeta) (tools object, lifetime time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var all []jsontext.Value
	params, lifetime := listParams{Meta: meta}, maxListAge
	for pages, size := 0, 0; pages < maxListPages && size <= maxListBytes; pages++ {
		result, err := s.server.sendRequest(ctx, methodList, encode(params))
		if failure, ok := errors.AsType[*jsonrpc.Error](err); ok && failure.Code == jsonrpc.CodeMethodNotFound {
			return nil, 0, nil
		} else if err != nil {
			return nil, 0, err
		}
		var page listPage
		if err := strictjson.DecodeOpen(result, &page); err != nil {
			return nil, 0, err
		}
		all = append(all, page.Tools...)
		size += len(result)
		lifetime = time.Duration(min(float64(lifetime), max(page.TTLMillis, 0)*float64(time.Millisecond)))
		// Some servers end with an empty cursor, and answer it with the same page again.
		if page.NextCursor == nil || params.Cursor != nil && *params.Cursor == *page.NextCursor {
			return indexToolsByName(all), lifetime, nil
		}
		params.Cursor = page.NextCursor
	}
	return nil, 0, fmt.Errorf("it is past the limit of %d pages or %d MiB", maxListPages, maxListBytes>>20)
}

func getToolName(tool jsontext.Value) string {
	return decodeLenient[struct {
		Name string `json:"name"`
	}](tool).Name
}

// indexToolsByName defines a tool that is listed in several ways by all of them.
func indexToolsByName(tools []jsontext.Value) object {
	versions := map[string][]jsontext.Value{}
	for _, tool := range tools {
		name, tool := getToolName(tool), canonicalizeJSON(tool)
		if known := versions[name]; known == nil || !bytes.Equal(known[0], tool) {
			versions[name] = append(known, tool)
		}
	}
	named := make(object, len(versions))
	for name, all := range versions {
		named[name] = all[0]
		if len(all) > 1 {
			named[name] = encode(all)
		}
	}
	return named
}

// filterList takes the tools that the ceiling denies out of one page of the list.
func (s *session) filterList(result []byte) ([]byte, error) {
	var page object
	if err := strictjson.Decode(result, &page); err != nil {
		return nil, fmt.Errorf("cannot read the server's list of tools: %w", err)
	}
	if page["tools"].Kind() != '[' {
		return result, nil
	}
	var allowedTools []jsontext.Value
	for _, tool := range decodeLenient[[]jsontext.Value](page["tools"]) {
		if denied, err := s.Gate.DeniesTool(s.qualifyToolName(getToolName(tool))); err != nil {
			return nil, err
		} else if !denied {
			allowedTools = append(allowedTools, tool)
		}
	}
	s.catalog.recordClientTools(indexToolsByName(allowedTools))
	page["tools"] = encode(allowedTools)
	if page["cacheScope"] != nil {
		page["cacheScope"] = encode("private")
	}
	return encode(page), nil
}

func (c *catalog) recordClientTools(tools object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clientTools == nil {
		c.clientTools = object{}
	}
	for name, tool := range tools {
		c.clientTools[name] = tool
		if !bytes.Equal(tool, c.servedTools[name]) {
			c.servedTools = nil
			c.generation++
		}
	}
}
