package store

import (
	"strings"

	"github.com/precedent/precedent/internal/normalize"
)

// SetWords sets the text that an answer is found by.
func (tx *Tx) SetWords(answerID int64, words string) error {
	return tx.exec("INSERT INTO answer_words VALUES (?,?) ON CONFLICT (answer_id) DO UPDATE SET words = excluded.words",
		answerID, strings.ReplaceAll(normalize.ToLower(words), "\x00", ""))
}

// whereWords keeps the answers that have every word of text, in any letter case.
func (s *selection) whereWords(text string) {
	const mostWords = 8
	words := strings.Fields(normalize.ToLower(text))
	for _, word := range words[:min(len(words), mostWords)] {
		s.where(`a.id IN (SELECT answer_id FROM answer_words WHERE words LIKE ? ESCAPE '!')`,
			"%"+strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(word)+"%")
	}
}

// AddSimilarityKey files an answer with others to similar needs.
func (tx *Tx) AddSimilarityKey(key PathKey, answerID int64) error {
	return tx.exec("INSERT INTO answer_kin VALUES (?,?) ON CONFLICT DO NOTHING", []byte(key), answerID)
}

// ListSimilarAnswers returns the latest answers indexed under a key.
func (tx *Tx) ListSimilarAnswers(key PathKey, limit int) ([]Answer, error) {
	return tx.queryAll(answerColumns, "SELECT "+answerFields+
		" FROM answer_kin k JOIN answers a ON a.id = k.answer_id WHERE k.kin_key = ? ORDER BY k.answer_id DESC LIMIT ?", []byte(key), limit)
}
