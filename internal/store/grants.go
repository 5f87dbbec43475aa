package store

// A Grant is a standing or delegated grant.
type Grant struct {
	ID                      int64
	Namespace, Owner, Agent string
	ParentID                int64
	// Person made the grant, or the root of its chain.
	Person string
	// Body is the kernel's grant, as JSON.
	Body      string
	ExpiresAt Time
	Uses      int
	RevokedAt Time
}

const (
	grantFields  = "g.id, g.namespace, g.owner, g.agent, g.parent_id, g.person, g.body, g.expires_at, g.uses, g.revoked_at"
	selectGrants = "SELECT " + grantFields + " FROM grants g"
)

func grantColumns(g *Grant) []any {
	return []any{&g.ID, &g.Namespace, &g.Owner, &g.Agent, &g.ParentID, &g.Person, &g.Body, &g.ExpiresAt, &g.Uses, &g.RevokedAt}
}

// AddGrant stores a grant under the keys of its capabilities.
func (tx *Tx) AddGrant(g *Grant, keys []PathKey) error {
	if err := tx.revise(g.Namespace); err != nil {
		return err
	}
	for _, key := range keys {
		if err := tx.exec("INSERT INTO grant_paths VALUES (?,?) ON CONFLICT DO NOTHING", []byte(key), g.ID); err != nil {
			return err
		}
	}
	return tx.exec("INSERT INTO grants VALUES (?,?,?,?,?,?,?,?,0,0)", g.ID, g.Namespace, g.Owner, g.Agent, g.ParentID, g.Person, g.Body, g.ExpiresAt)
}

// Grant returns one grant, live or not.
func (tx *Tx) Grant(id int64) (*Grant, error) {
	return tx.queryOne(grantColumns, selectGrants+" WHERE g.id = ?", id)
}

const liveByPath = " JOIN grant_paths p ON p.grant_id = g.id WHERE g.revoked_at = 0 AND g.expires_at > ? AND p.path_key"

// GrantsAbove returns the live grants indexed at or above any of keys, in any order and maybe more than once.
func (tx *Tx) GrantsAbove(keys []PathKey, now Time) ([]Grant, error) {
	return tx.queryAllIn(grantColumns, selectGrants+liveByPath+" IN ", withAncestors(keys), int64(now))
}

// GrantsIn returns the live grants indexed in a tree, in the order of their keys.
func (tx *Tx) GrantsIn(root PathKey, now Time) ([]PathKey, []Grant, error) {
	return tx.queryTree(grantColumns, "SELECT "+grantFields+", p.path_key FROM grants g"+liveByPath, root, now)
}

// CountGrantsIn counts what was ever indexed in a tree, up to limit.
func (tx *Tx) CountGrantsIn(root PathKey, limit int) (int, error) {
	return tx.countTreeRows("grant_paths", root, limit)
}

// Grants returns the live grants that match. A grant has no one purpose, so the filter's is ignored.
func (tx *Tx) Grants(f Filter, now Time) ([]Grant, error) {
	var s selection
	s.where("g.revoked_at = 0 AND g.expires_at > ?", now)
	f.Purpose = ""
	clause, args, err := tx.buildSizeLimitedClause(&s, "grants", "g", "octet_length(g.body)", f)
	if err != nil {
		return nil, err
	}
	return tx.queryAll(grantColumns, selectGrants+clause, args...)
}

// SpendGrant adds to a grant's spent uses.
func (tx *Tx) SpendGrant(id int64, uses int) error {
	return tx.exec("UPDATE grants SET uses = uses + ? WHERE id = ?", uses, id)
}

// ListGrantDescendants returns, for each of a namespace's grants, its id and those of the unrevoked grants that stem from it.
func (tx *Tx) ListGrantDescendants(namespace string, heads []Grant) ([][]int64, error) {
	if len(heads) == 0 {
		return nil, nil
	}
	delegated, err := tx.queryAll(func(g *Grant) []any { return []any{&g.ID, &g.ParentID, &g.RevokedAt} },
		"SELECT id, parent_id, revoked_at FROM grants WHERE namespace = ? AND parent_id <> 0", namespace)
	children := map[int64][]Grant{}
	for _, g := range delegated {
		// A child is younger than its parent, so not even a damaged row can make a cycle.
		if g.ID > g.ParentID {
			children[g.ParentID] = append(children[g.ParentID], g)
		}
	}
	families := make([][]int64, len(heads))
	for i, head := range heads {
		for queue := []Grant{head}; len(queue) > 0; queue = append(queue[1:], children[queue[0].ID]...) {
			if queue[0].RevokedAt == 0 {
				families[i] = append(families[i], queue[0].ID)
			}
		}
	}
	return families, err
}

// RevokeGrants revokes some of a namespace's grants.
func (tx *Tx) RevokeGrants(namespace string, ids []int64, now Time) error {
	if err := tx.revise(namespace); err != nil {
		return err
	}
	return tx.execIn("UPDATE grants SET revoked_at = ? WHERE id IN ", ids, int64(now))
}
