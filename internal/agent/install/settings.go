package install

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/strictjson"
)

const hooksKey = "hooks"

// Settings is the part of a settings file that concerns hooks. Every supported agent uses this shape.
type Settings struct {
	Hooks           map[string][]group `json:"hooks"`
	DisableAllHooks *bool              `json:"disableAllHooks"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// A Handler is one hook command in a settings file.
type Handler struct {
	Type      string  `json:"type"`
	Command   string  `json:"command"`
	Timeout   float64 `json:"timeout,omitzero"`
	OnFailure string  `json:"onFailure,omitempty"`
	// These keep a handler from seeing or stopping a call, so ours never has them.
	If    string `json:"if,omitempty"`
	Async bool   `json:"async,omitzero"`
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, byteOrderMark+whitespace)) == 0 }

func parseSettings(text []byte) (s Settings, err error) {
	if !isBlank(text) {
		err = strictjson.DecodeOpen(text, &s)
	}
	return s, err
}

// An Entry is one handler of Precedent's in a settings file.
type Entry struct {
	Event, Matcher string
	// GroupIndex and HandlerIndex are its position in the event's list, and in the group's.
	GroupIndex, HandlerIndex int
	Handler
}

func (s Settings) findEntries(w HookConfig) (found []Entry) {
	for event, groups := range s.Hooks {
		for i, g := range groups {
			for j, h := range g.Hooks {
				if _, isOwn := w.parseCommand(h.Command); isOwn {
					found = append(found, Entry{event, g.Matcher, i, j, h})
				}
			}
		}
	}
	return found
}

// updateHooks returns the text with Precedent's hook on these events, once each, and on no other.
func updateHooks(text []byte, w HookConfig, events []hook.Event) ([]byte, error) {
	s, err := parseSettings(text)
	if err != nil {
		return nil, err
	}
	entries := s.findEntries(w)
	if len(entries)+len(events) == 0 {
		return text, nil
	}
	if isBlank(text) {
		text = slices.Concat(bytes.TrimRight(text, whitespace), []byte("{}\n"))
	}
	d := newDocument(text)
	if err := d.rejectNulls(events); err != nil {
		return nil, err
	}
	// Last first, so that removing an entry moves none that is still to come.
	slices.Reverse(entries)
	missing := slices.Clone(events)
	for _, e := range entries {
		at := d.children(d.member(d.children(d.member(d.member(d.root(), hooksKey), e.Event))[e.GroupIndex], hooksKey))[e.HandlerIndex]
		i := slices.IndexFunc(missing, func(want hook.Event) bool { return want.Name == e.Event && want.Matcher == e.Matcher })
		if i < 0 {
			d.prune(at)
			continue
		}
		if want := w.buildHandler(missing[i]); e.Handler != want {
			d.replace(at, encode(want))
		}
		missing = slices.Delete(missing, i, i+1)
	}
	for _, event := range missing {
		if d.member(d.root(), hooksKey) == nil {
			d.add(d.root(), hooksKey, jsontext.Value("{}"))
		}
		hooks, g := d.member(d.root(), hooksKey), group{event.Matcher, []Handler{w.buildHandler(event)}}
		if groups := d.member(hooks, event.Name); groups != nil {
			d.add(groups, "", encode(g))
		} else {
			d.add(hooks, event.Name, encode([]group{g}))
		}
	}
	return d.text, nil
}

// rejectNulls catches what decodes like an absent value, but cannot be added to.
func (d *document) rejectNulls(events []hook.Event) error {
	hooks := d.member(d.root(), hooksKey)
	containers := []*node{d.root(), hooks}
	for _, event := range events {
		containers = append(containers, d.member(hooks, event.Name))
	}
	for _, n := range containers {
		if n != nil && d.text[n.start] == 'n' {
			return fmt.Errorf("the value of %s is null", cmp.Or(n.name, "the whole file"))
		}
	}
	return nil
}

// prune removes a handler, with the group, event and hooks object that it leaves empty.
func (d *document) prune(n *node) {
	if len(d.children(n.parent)) == 1 {
		n = n.parent.parent
		for n.parent.parent != nil && len(d.children(n.parent)) == 1 {
			n = n.parent
		}
	}
	d.remove(n)
}

func encode[T Handler | group | []group | probeCall](value T) jsontext.Value {
	text, _ := json.Marshal(value) // Only invalid UTF-8 fails, and HookConfig.validate refuses that.
	return text
}
