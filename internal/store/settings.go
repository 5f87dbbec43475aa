package store

import "crypto/rand"

// Settings returns a namespace's switches by name. Do not change the map.
func (tx *Tx) Settings(namespace string) (map[string]string, error) {
	if settings, read := tx.settings[namespace]; read {
		return settings, nil
	}
	rows, err := tx.queryAll(func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		"SELECT name, value FROM settings WHERE namespace = ?", namespace)
	if err != nil {
		return nil, err
	}
	settings := make(map[string]string, len(rows))
	for _, row := range rows {
		settings[row[0]] = row[1]
	}
	if tx.settings == nil {
		tx.settings = map[string]map[string]string{}
	}
	tx.settings[namespace] = settings
	return settings, nil
}

// Set changes one switch.
func (tx *Tx) Set(namespace, name, value string) error {
	delete(tx.settings, namespace)
	return tx.exec("INSERT INTO settings VALUES (?,?,?) ON CONFLICT (namespace, name) DO UPDATE SET value = excluded.value", namespace, name, value)
}

const revisionSetting = "revision"

// Revision changes whenever a namespace's grants, answers or precedents do, other than by being used.
func (tx *Tx) Revision(namespace string) (string, error) {
	settings, err := tx.Settings(namespace)
	return settings[revisionSetting], err
}

// revise draws the revision at random: a count could repeat after a rollback.
func (tx *Tx) revise(namespace string) error { return tx.Set(namespace, revisionSetting, rand.Text()) }

func (tx *Tx) reviseAll() error {
	tx.settings = nil
	return tx.exec("UPDATE settings SET value = ? WHERE name = ?", rand.Text(), revisionSetting)
}
