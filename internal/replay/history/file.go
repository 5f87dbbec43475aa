package history

import (
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// A file is a cursor over one file's calls.
type file struct {
	history *History
	order   int
	// source is what was named, path is where the file is, and identity is the same however it is reached.
	source, path, identity string
	size                   int64
	// named is false for a file that was found in a directory.
	named bool
	// regular files can be opened again. stream is set for stdin.
	regular bool
	stream  io.Reader

	// head is the next call, while the file is open, and due is its time.
	head *Entry
	due  time.Time
	next func() (Entry, error, bool)
	stop func()
}

func newFile(source, path string, info fs.FileInfo) *file {
	f := &file{source: source, path: path, identity: path, named: source == path, regular: info.Mode().IsRegular()}
	if f.regular {
		f.size = info.Size()
	}
	if absolute, err := filepath.Abs(path); err == nil {
		f.identity = absolute
	}
	if resolved, err := filepath.EvalSymlinks(f.identity); err == nil {
		f.identity = resolved
	}
	return f
}

// project is what the file's calls are remembered for where their directories are missing. A
// transcript is one conversation of many, so its directory says more than its name.
func (f *file) project() string {
	if f.head.id != "" {
		return ""
	}
	return "history " + f.identity
}

// peek reads the time of the first call, then closes the file to limit open descriptors.
func (f *file) peek() (ok bool, err error) {
	read, skipped := f.history.read.Load(), f.history.Skipped
	ok, err = f.advance()
	if ok && f.regular {
		f.close()
		f.history.read.Store(read)
		f.history.Skipped = skipped
	}
	return ok, err
}

// advance moves head to the next call, and reports whether there is one.
func (f *file) advance() (bool, error) {
	if f.next == nil {
		f.next, f.stop = iter.Pull2(f.entries)
	}
	e, err, ok := f.next()
	if err != nil || !ok {
		f.close()
		return false, err
	}
	e.Source = f.source
	e.File = f.path
	f.head = &e
	if !e.Time.IsZero() {
		f.due = e.Time
	}
	return true, nil
}

func (f *file) close() {
	if f.stop != nil {
		f.stop()
	}
	f.head = nil
	f.next = nil
	f.stop = nil
}

func (f *file) entries(yield func(Entry, error) bool) {
	r := f.stream
	if r == nil {
		opened, err := os.Open(f.path)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer opened.Close()
		r = opened
	}
	f.decode(countingReader{r, &f.history.read})(yield)
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}
