package store

// An Answer is what a person said to a question.
type Answer struct {
	ID, QuestionID                   int64
	Namespace, Owner, Agent, Purpose string
	Outcome, Kind                    string
	Person, Channel, Reason          string
	// Ceiling is the rules that were in force, as JSON.
	Ceiling              string
	DecidedAt, ExpiresAt Time
	// PassExpiresAt ends the one run that an approval gives the call that asked. It is zero once spent.
	PassExpiresAt Time
	// MaxUses is zero when any number of calls may cite the answer.
	MaxUses, Uses int
	ForgottenAt   Time
}

const answerFields = `a.id, a.question_id, a.namespace, a.owner, a.agent, a.purpose, a.outcome, a.kind, a.person, a.channel,
	a.reason, a.ceiling, a.decided_at, a.expires_at, a.pass_expires_at, a.max_uses, a.uses, a.forgotten_at`

const selectAnswers = "SELECT " + answerFields + " FROM answers a"

func answerColumns(a *Answer) []any {
	return []any{&a.ID, &a.QuestionID, &a.Namespace, &a.Owner, &a.Agent, &a.Purpose, &a.Outcome, &a.Kind, &a.Person, &a.Channel,
		&a.Reason, &a.Ceiling, &a.DecidedAt, &a.ExpiresAt, &a.PassExpiresAt, &a.MaxUses, &a.Uses, &a.ForgottenAt}
}

// AddAnswer stores a new answer. A question has at most one.
func (tx *Tx) AddAnswer(a *Answer) error {
	return tx.exec("INSERT INTO answers VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
		a.ID, a.QuestionID, a.Namespace, a.Owner, a.Agent, a.Purpose, a.Outcome, a.Kind, a.Person, a.Channel,
		a.Reason, a.Ceiling, a.DecidedAt, a.ExpiresAt, a.PassExpiresAt, a.MaxUses, a.Uses, a.ForgottenAt)
}

// SaveAnswer writes back an answer's lifetime.
func (tx *Tx) SaveAnswer(a *Answer) error {
	if err := tx.revise(a.Namespace); err != nil {
		return err
	}
	return tx.exec("UPDATE answers SET expires_at = ?, pass_expires_at = ?, forgotten_at = ? WHERE id = ?",
		a.ExpiresAt, a.PassExpiresAt, a.ForgottenAt, a.ID)
}

// ForgetAnswers marks some of a namespace's answers as taken back.
func (tx *Tx) ForgetAnswers(namespace string, ids []int64, now Time) error {
	if err := tx.revise(namespace); err != nil {
		return err
	}
	return tx.execIn("UPDATE answers SET forgotten_at = ? WHERE id IN ", ids, int64(now))
}

// SpendOneTimeGrant ends the one run that an approval gave the call that asked.
func (tx *Tx) SpendOneTimeGrant(answerID int64) error {
	return tx.exec("UPDATE answers SET pass_expires_at = 0 WHERE id = ?", answerID)
}

// CountUse notes one more call that cited an answer.
func (tx *Tx) CountUse(answerID int64) error {
	tx.tainted = true
	if tx.uses == nil {
		tx.uses = map[int64]int{}
	}
	tx.uses[answerID]++
	if len(tx.uses) < maxListed {
		return nil
	}
	return tx.flushBefore("answers")
}

func (tx *Tx) addUses(uses map[int64]int) error {
	byCount := map[int][]int64{}
	for id, count := range uses {
		byCount[count] = append(byCount[count], id)
	}
	for count, ids := range byCount {
		if err := tx.execIn("UPDATE answers SET uses = uses + ? WHERE id IN ", ids, count); err != nil {
			return err
		}
	}
	return nil
}

// Answer returns one answer.
func (tx *Tx) Answer(id int64) (*Answer, error) {
	return tx.queryOne(answerColumns, selectAnswers+" WHERE a.id = ?", id)
}

// AnswerTo returns the answer to a question.
func (tx *Tx) AnswerTo(questionID int64) (*Answer, error) {
	return tx.queryOne(answerColumns, selectAnswers+" WHERE a.question_id = ?", questionID)
}

// An AnswerFilter picks answers.
type AnswerFilter struct {
	Filter
	Person, Outcome string
	// Words must all be in the answer's text.
	Words string
	// Unforgotten leaves out answers that were taken back.
	Unforgotten bool
	// RememberedAt, if set, keeps only answers that are a precedent at that time.
	RememberedAt Time
}

// Answers returns the answers that match.
func (tx *Tx) Answers(f AnswerFilter) ([]Answer, error) {
	var s selection
	s.whereSet("a.person", f.Person)
	s.whereSet("a.outcome", f.Outcome)
	s.whereWords(f.Words)
	if f.Unforgotten || f.RememberedAt != 0 {
		s.where("a.forgotten_at = 0")
	}
	if f.RememberedAt != 0 {
		s.where("a.expires_at > ? AND EXISTS (SELECT 1 FROM precedents p WHERE p.answer_id = a.id AND p.superseded_at = 0)", f.RememberedAt)
	}
	clause, args, err := tx.buildSizeLimitedClause(&s, "answers", "a", "COALESCE((SELECT octet_length(body) FROM questions WHERE id = a.question_id), 0)", f.Filter)
	if err != nil {
		return nil, err
	}
	return tx.queryAll(answerColumns, selectAnswers+clause, args...)
}
