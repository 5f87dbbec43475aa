package shell

// IsKnownProgram reports whether the table of programs has an entry for name.
func (r *Analyzer) IsKnownProgram(name string) bool { return r.table.Find(name) != nil }
