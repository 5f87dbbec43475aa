package store

// A Shadow is what became of a shadow matcher's proposal for one need of a question.
type Shadow struct {
	Namespace, Matcher string
	QuestionID         int64
	Need               int
	Version            string
	// OpenNeeds is how many needs the question had for a matcher to cover.
	OpenNeeds int
	Result    string
	// Outcome and Kind are those of the person's answer, or empty. They are only read.
	Outcome, Kind string
}

// SetShadow records a matcher's latest proposal for a need.
func (tx *Tx) SetShadow(s Shadow) error {
	return tx.exec(`INSERT INTO shadows VALUES (?,?,?,?,?,?,?) ON CONFLICT (namespace, matcher, question_id, need)
		DO UPDATE SET version = excluded.version, open_needs = excluded.open_needs, result = excluded.result`,
		s.Namespace, s.Matcher, s.QuestionID, s.Need, s.Version, s.OpenNeeds, s.Result)
}

// Shadows returns a matcher's records in the order of their questions. An empty version is any.
func (tx *Tx) Shadows(f Filter, matcher, version string) ([]Shadow, error) {
	var s selection
	s.where("s.namespace = ? AND s.matcher = ?", f.Namespace, matcher)
	s.whereSet("s.version", version)
	s.whereIn("q.owner", f.Owners)
	return tx.queryAll(func(s *Shadow) []any { return []any{&s.QuestionID, &s.OpenNeeds, &s.Result, &s.Outcome, &s.Kind} },
		`SELECT s.question_id, s.open_needs, s.result, COALESCE(a.outcome, ''), COALESCE(a.kind, '') FROM shadows s
		JOIN questions q ON q.id = s.question_id LEFT JOIN answers a ON a.question_id = s.question_id`+s.text()+" ORDER BY s.question_id", s.args...)
}
