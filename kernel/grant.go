package kernel

import (
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"time"
)

// A Grant gives its Subject capabilities, on its Issuer's word.
type Grant struct {
	ID            string       `json:"id"`
	NamespaceID   string       `json:"namespaceId"`
	Subject       Address      `json:"subject"`
	Issuer        Address      `json:"issuer"`
	Capabilities  []Capability `json:"capabilities"`
	Constraints   Constraints  `json:"constraints"`
	IssuedAt      time.Time    `json:"issuedAt"`
	RevokedAt     *time.Time   `json:"revokedAt,omitzero"`
	ParentGrantID string       `json:"parentGrantId,omitempty"`
	Metadata      Metadata     `json:"metadata,omitzero"`
}

// Validate reports why the grant is malformed.
func (g *Grant) Validate() error {
	err := firstError(validateName("id", g.ID), validateName("namespaceId", g.NamespaceID), g.Subject.Validate(), g.Issuer.Validate(),
		validateCapabilities(g.Capabilities), g.Constraints.Validate(), validateTime("issuedAt", g.IssuedAt), g.validateMarker())
	if err != nil {
		return fmt.Errorf("grant %.40q: %w", g.ID, err)
	}
	return nil
}

func (g *Grant) validateMarker() error {
	marker := g.Metadata.AutoDecided
	switch _, hasReservedKey := g.Metadata.Host[markerKey]; {
	case hasReservedKey:
		return errors.New("metadata.autoDecided is reserved")
	case marker == nil:
		return nil
	case g.ParentGrantID != "" || g.Constraints.depth() > 0:
		return errors.New("an automatic grant has no parent and is not delegable")
	case marker.Match != MatchExact && marker.Match != MatchFuzzy:
		return errors.New("autoDecided.match is neither exact nor fuzzy")
	}
	return firstError(validateName("autoDecided.matcher", marker.Matcher), validateNames("autoDecided citation", marker.CitedRequestIDs))
}

func validateTime(field string, t time.Time) error {
	if t.IsZero() {
		return fmt.Errorf("%s is missing", field)
	}
	return nil
}

func (g *Grant) isRevoked(now time.Time) bool { return g.RevokedAt != nil && !now.Before(*g.RevokedAt) }

// isActive leaves out expiry, which is judged at each operation.
func (g *Grant) isActive(now time.Time) bool {
	start := g.Constraints.NotBefore
	return !now.Before(g.IssuedAt) && (start == nil || !now.Before(*start)) && !g.isRevoked(now)
}

// Metadata is the host's own data, beside the one key that the kernel reserves.
type Metadata struct {
	// AutoDecided marks what a matcher decided. Only [Kernel.Admit] makes one.
	AutoDecided *AutoDecided
	// Host holds every other key. The kernel never reads it.
	Host map[string]json.RawMessage
}

const markerKey = "autoDecided"

// AutoDecided is the handle by which all of a matcher's decisions can be found and revoked.
type AutoDecided struct {
	Matcher         string   `json:"matcher"`
	CitedRequestIDs []string `json:"citedRequestIds"`
	Match           Match    `json:"match"`
}

// MarshalJSON writes the marker and the host's keys as one object.
func (m Metadata) MarshalJSON() ([]byte, error) {
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, m.Host)
	if m.AutoDecided != nil {
		marker, err := json.Marshal(m.AutoDecided)
		if err != nil {
			return nil, err
		}
		fields[markerKey] = marker
	}
	return json.Marshal(fields)
}

// UnmarshalJSON keeps a marker that is present but empty, so that validation refuses it.
func (m *Metadata) UnmarshalJSON(data []byte) error {
	*m = Metadata{}
	if err := json.Unmarshal(data, &m.Host); err != nil {
		return err
	}
	marker, marked := m.Host[markerKey]
	if !marked {
		return nil
	}
	delete(m.Host, markerKey)
	m.AutoDecided = &AutoDecided{}
	return jsonv2.Unmarshal(marker, m.AutoDecided, jsonv2.RejectUnknownMembers(true))
}
