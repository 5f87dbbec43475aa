package store

// SaveCreatedFile records that an agent was allowed, at writtenAt, to write a file that it created. key names the agent and the file.
func (tx *Tx) SaveCreatedFile(key []byte, writtenAt Time) error {
	return tx.exec("INSERT INTO created_files VALUES (?,?) ON CONFLICT (file_key) DO UPDATE SET written_at = excluded.written_at",
		key, int64(writtenAt))
}

// FindCreatedFile returns the last writtenAt of key, or zero if the agent did not create the file.
func (tx *Tx) FindCreatedFile(key []byte) (Time, error) {
	found, err := tx.queryAll(scalar[Time], "SELECT written_at FROM created_files WHERE file_key = ?", key)
	if len(found) == 0 {
		return 0, err
	}
	return found[0], err
}

// DeleteCreatedFile removes the record of key.
func (tx *Tx) DeleteCreatedFile(key []byte) error {
	return tx.exec("DELETE FROM created_files WHERE file_key = ?", key)
}
