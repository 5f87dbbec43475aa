package store

import "slices"

// A Citation ties an automatic decision to one answer that it cited. It is
// the handle by which decisions are revoked wholesale.
type Citation struct {
	AnswerID int64
	// EventID is the automatic decision, and CallEventID the decision of the whole call.
	EventID, CallEventID int64
	Stream               Stream
	// RefusedQuestionID is set where the decision was a refusal.
	RefusedQuestionID int64
	DecidedAt         Time
}

// AddCitation records a citation.
func (tx *Tx) AddCitation(c Citation) error {
	return tx.bufferInsert("citations", c.AnswerID, c.EventID, c.CallEventID, c.Stream.Namespace, c.Stream.Matcher, c.Stream.ID(), c.RefusedQuestionID, int64(c.DecidedAt), int64(0))
}

// CitationRevokedAt returns when a citation was revoked, or zero.
func (tx *Tx) CitationRevokedAt(answerID, eventID int64) (Time, error) {
	at, err := tx.queryOne(scalar[Time], "SELECT revoked_at FROM citations WHERE answer_id = ? AND event_id = ?", answerID, eventID)
	if err != nil {
		return 0, err
	}
	return *at, nil
}

// A CitationFilter picks the citations of a namespace that are not yet revoked: those
// of one answer, of one matcher, or all.
type CitationFilter struct {
	Namespace string
	AnswerID  int64
	Matcher   string
	Since     Time
	// Limit, if set, makes [Tx.Cited] stop after that many citations.
	Limit int
}

func (f CitationFilter) where() (string, []any) {
	var s selection
	s.where("namespace = ? AND revoked_at = 0", f.Namespace)
	s.whereSet("matcher", f.Matcher)
	s.where("decided_at >= ?", f.Since)
	if f.AnswerID != 0 {
		s.where("answer_id = ?", f.AnswerID)
	}
	return s.text(), s.args
}

// Cited is what a set of citations decided.
type Cited struct {
	// The ids are in order, without repeats.
	Decisions, CallsRun, QuestionsRefused []int64
	// Stopped means that the limit was reached.
	Stopped bool
}

func (f CitationFilter) limited() (string, []any) {
	where, args := f.where()
	if f.Limit == 0 {
		return where, args
	}
	limit, more := f.firstFew()
	return where + limit, append(args, more...)
}

// firstFew narrows a query so that it need not read every citation to find a few.
func (f CitationFilter) firstFew() (string, []any) {
	if f.AnswerID != 0 {
		return " ORDER BY event_id DESC LIMIT ?", []any{f.Limit}
	}
	day := int64(f.Since / MicrosPerDay)
	return ` AND stream IN (SELECT stream FROM tallies WHERE namespace = ? AND matcher = ? AND day >= ?)
		AND event_id > (SELECT COALESCE(MAX(last_event), 0) FROM tallies WHERE namespace = ? AND day < ?) LIMIT ?`,
		[]any{f.Namespace, f.Matcher, day, f.Namespace, day, f.Limit}
}

// Cited sums up the citations that match.
func (tx *Tx) Cited(f CitationFilter) (*Cited, error) {
	where, args := f.limited()
	rows, err := tx.queryAll(func(c *[3]int64) []any { return []any{&c[0], &c[1], &c[2]} },
		"SELECT event_id, call_event_id, refused_question_id FROM citations"+where, args...)
	decisions := make([]int64, 0, len(rows))
	cited := Cited{Stopped: f.Limit > 0 && len(rows) == f.Limit}
	for _, row := range rows {
		decisions = append(decisions, row[0])
		if row[2] == 0 {
			cited.CallsRun = append(cited.CallsRun, row[1])
		} else {
			cited.QuestionsRefused = append(cited.QuestionsRefused, row[2])
		}
	}
	cited.Decisions, cited.CallsRun, cited.QuestionsRefused = Distinct(decisions), Distinct(cited.CallsRun), Distinct(cited.QuestionsRefused)
	return &cited, err
}

// DecisionsCiting returns the ids of the latest automatic decisions before an event that cited an answer.
func (tx *Tx) DecisionsCiting(answerID, before int64, limit int) ([]int64, error) {
	return tx.queryAll(scalar[int64], "SELECT event_id FROM citations WHERE answer_id = ? AND event_id < ? ORDER BY event_id DESC LIMIT ?",
		answerID, before, limit)
}

// Distinct sorts ids in place, and drops the repeats.
func Distinct(ids []int64) []int64 {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// RevokeCitations revokes the decisions that match.
func (tx *Tx) RevokeCitations(f CitationFilter, now Time) error {
	where, args := f.where()
	return tx.exec("UPDATE citations SET revoked_at = ?"+where, append([]any{now}, args...)...)
}
