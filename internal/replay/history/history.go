package history

import (
	"cmp"
	"container/heap"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// A History is the calls of some files and directories. It can be read once.
type History struct {
	// Skipped counts the lines of transcripts that could not be read, once the entries have been.
	Skipped Skipped

	files []*file
	// size and read count bytes.
	size int64
	read atomic.Int64
}

// Skipped counts lines, and says what was wrong with the first.
type Skipped struct {
	Count int
	First error
}

func (s *Skipped) add(lineErr error) {
	if lineErr != nil {
		s.Count, s.First = s.Count+1, cmp.Or(s.First, lineErr)
	}
}

// Open finds the files that paths name. A directory is searched for .jsonl files, and "-" is
// stdin. A file that is named twice is read once.
func Open(paths []string, stdin io.Reader) (*History, error) {
	h := &History{}
	seen := map[string]bool{}
	add := func(f *file) {
		if !seen[f.identity] {
			seen[f.identity] = true
			f.history = h
			f.order = len(h.files)
			h.files = append(h.files, f)
			h.size += f.size
		}
	}
	for _, source := range paths {
		if source == "-" {
			add(&file{source: source, path: "stdin", identity: source, named: true, stream: stdin})
			continue
		}
		found, err := findFiles(source)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			add(f)
		}
	}
	return h, nil
}

func findFiles(source string) (files []*file, err error) {
	info, err := os.Stat(source)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []*file{newFile(source, source, info)}, nil
	}
	// The separator makes the walk enter a source that is a symbolic link.
	err = filepath.WalkDir(source+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(filepath.Ext(path), ".jsonl") {
			return err
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, newFile(source, path, info))
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("there is no .jsonl file in %s", source)
	}
	return files, err
}

// Progress returns the share of the files that has been read, or 0 if their size is not known.
// It may be called while another goroutine reads.
func (h *History) Progress() float64 {
	if h.size == 0 {
		return 0
	}
	return min(float64(h.read.Load())/float64(h.size), 1)
}

// Entries merges the files by time, and keeps the order within each. It ends at the first error.
func (h *History) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		defer func() {
			for _, f := range h.files {
				f.close()
			}
		}()
		if err := h.merge(yield); err != nil {
			yield(Entry{}, err)
		}
	}
}

func (h *History) merge(yield func(Entry, error) bool) error {
	var waiting fileHeap
	for _, f := range h.files {
		if ok, err := f.peek(); err != nil {
			return err
		} else if ok {
			heap.Push(&waiting, f)
		}
	}
	directories, played := newLocator(), map[string]bool{}
	for len(waiting) > 0 {
		f := waiting[0]
		// A resumed session begins with a copy of the one before.
		if e := f.head; e != nil && !played[e.id] {
			if e.id != "" {
				played[e.id] = true
			}
			directories.locate(e, f.project())
			if !yield(*e, nil) {
				return nil
			}
		}
		if ok, err := f.advance(); err != nil {
			return err
		} else if ok {
			heap.Fix(&waiting, 0)
		} else {
			heap.Pop(&waiting)
		}
	}
	return nil
}

// A fileHeap is a heap of files, by the time of their next call.
type fileHeap []*file

func (q fileHeap) Len() int      { return len(q) }
func (q fileHeap) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *fileHeap) Push(f any)   { *q = append(*q, f.(*file)) }

func (q fileHeap) Less(i, j int) bool {
	return cmp.Or(time.Time.Compare(q[i].due, q[j].due), cmp.Compare(q[i].order, q[j].order)) < 0
}

func (q *fileHeap) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
