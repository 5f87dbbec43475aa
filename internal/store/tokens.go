package store

// A Token is a credential for the server. Only its hash is kept.
type Token struct {
	ID   int64
	Hash []byte
	// ParentID is the token that a sign-in came from, if any.
	ParentID  int64
	Namespace string
	// Body says whose it is and what it may do, as JSON. It never changes.
	Body                 string
	ExpiresAt, RevokedAt Time
}

const selectTokens = "SELECT t.id, t.hash, t.parent_id, t.namespace, t.body, t.expires_at, t.revoked_at FROM tokens t"

func tokenColumns(t *Token) []any {
	return []any{&t.ID, &t.Hash, &t.ParentID, &t.Namespace, &t.Body, &t.ExpiresAt, &t.RevokedAt}
}

// AddToken stores a new token.
func (tx *Tx) AddToken(t *Token) error {
	return tx.exec("INSERT INTO tokens VALUES (?,?,?,?,?,?,0)", t.ID, t.Hash, t.ParentID, t.Namespace, t.Body, t.ExpiresAt)
}

// Token returns one token, live or not.
func (tx *Tx) Token(id int64) (*Token, error) {
	if token := tx.tokens[id]; token != nil {
		return token, nil
	}
	token, err := tx.queryOne(tokenColumns, selectTokens+" WHERE t.id = ?", id)
	if tx.tokens == nil {
		tx.tokens = map[int64]*Token{}
	}
	tx.tokens[id] = token
	return token, err
}

// TokenByHash returns the token whose secret has that hash.
func (tx *Tx) TokenByHash(hash []byte) (*Token, error) {
	return tx.queryOne(tokenColumns, selectTokens+" WHERE t.hash = ?", hash)
}

// Tokens returns a namespace's live tokens. Of the filter, only the namespace and the paging count.
func (tx *Tx) Tokens(f Filter, now Time) ([]Token, error) {
	var s selection
	s.where("t.revoked_at = 0 AND t.expires_at > ?", now)
	f.Owners = nil
	f.Agent = ""
	f.Purpose = ""
	clause, args := s.clause("t", f)
	return tx.queryAll(tokenColumns, selectTokens+clause, args...)
}

// RevokeToken ends a token, and the sessions that came from it.
func (tx *Tx) RevokeToken(id int64, now Time) error {
	tx.tokens = nil
	return tx.exec("UPDATE tokens SET revoked_at = ? WHERE revoked_at = 0 AND (id = ? OR parent_id = ?)", now, id, id)
}
