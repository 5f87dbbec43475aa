package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
)

// ReadText returns the contents of a regular file of at most 1 MiB.
func ReadText(path string) (text string, ok bool) {
	data, ok := readFile(path, maxTextBytes)
	return string(data), ok
}

// RecordScript adds the contents of a file that the call runs to [Workspace.ScriptDigest].
// A file too large to read, such as a compiled program, counts by its size and modification time.
func (p *Workspace) RecordScript(dir, name string) {
	path := p.Resolve(dir, name)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	text, ok := "", false
	if p.scriptBytes < maxScriptBytes {
		text, ok = ReadText(path)
		p.scriptBytes += len(text)
	}
	if !ok {
		text = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	p.ScriptDigest = fmt.Sprintf("%x", sha256.Sum256([]byte(p.ScriptDigest+path+"\x00"+text)))
}

// maxScriptBytes bounds what NoteScript reads for one call.
const maxScriptBytes = 8 << 20
