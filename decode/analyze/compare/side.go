package compare

import (
	"context"
	"slices"

	"pqfs/decode/format/schema"
)

// Table is one side of a comparison of records.
type Table struct {
	// Next returns the next file, in the order of their rows, or one without a File after the last. Records
	// releases each when it has done with it, and has only a few at a time.
	Next func(context.Context) (Part, error)
	// Schemas is asked, once, only if some file lacks a column. It is nil for a table of one file.
	Schemas func(context.Context) (*Schemas, error)
	// Fields, if set, are the top-level columns. Its files may still store others that have been dropped.
	Fields []string
}

// stretch is some of a file's rows.
type stretch struct {
	Part
	first, end int64
	deleted    []int64 // those among them that do not count
}

func (s stretch) rows() int64 { return s.end - s.first - int64(len(s.deleted)) }

// split cuts a stretch after so many of the rows that count.
func (s stretch) split(rows int64) (head, tail stretch) {
	end := s.first + rows
	passed := 0
	for passed < len(s.deleted) && s.deleted[passed] < end {
		passed++
		end++
	}
	head = stretch{Part: s.Part, first: s.first, end: end, deleted: s.deleted[:passed]}
	tail = stretch{Part: s.Part, first: end, end: s.end, deleted: s.deleted[passed:]}
	return head, tail
}

// only returns the nth of the rows that count.
func (s stretch) only(n int64) stretch {
	head, _ := s.split(n + 1)
	return stretch{Part: s.Part, first: head.end - 1, end: head.end}
}

// wholeOf passes over deletions that repeat, or name no row.
func wholeOf(p Part) stretch {
	s := stretch{Part: p, end: p.Rows()}
	last := int64(-1)
	for _, row := range p.Deleted {
		if row > last && row < s.end {
			s.deleted = append(s.deleted, row)
			last = row
		}
	}
	s.Deleted = nil
	return s
}

// side is how far one table has been handed out in windows.
type side struct {
	Table
	which  Side
	ended  bool
	left   stretch // of the current file
	weight int64   // of that file
	isUsed bool    // some window has it
	leaves []leaf
	rows   int64 // of all files so far

	done       []Part // earlier files, which windows may still refer to
	doneWeight int64

	last            *schema.Schema
	stored          []leaf          // of that schema
	columns, fields map[string]bool // of all files, once that has been asked
}

// advance opens files until one has rows left. After the last file it stays there, so that a table with no
// rows still has a schema.
func (s *side) advance(ctx context.Context) error {
	for s.left.rows() == 0 && !s.ended {
		p, err := s.Next(ctx)
		if err != nil {
			return inSide(s.which, err)
		}
		if p.File == nil {
			s.ended = true
			break
		}
		if s.isUsed {
			s.done = append(s.done, s.left.Part)
			s.doneWeight += s.weight
		} else if s.left.File != nil {
			s.left.Release()
		}
		const deletionBytes = 8
		s.left = wholeOf(p)
		s.weight = p.Weight() + deletionBytes*int64(len(p.Deleted))
		s.isUsed = false
		s.leaves = s.leavesOf(p)
		s.rows += s.left.rows()
	}
	return nil
}

// take hands out so many of the current file's rows.
func (s *side) take(rows int64) (taken stretch) {
	taken, s.left = s.left.split(rows)
	s.isUsed = true
	return taken
}

// leavesOf returns a file's columns as a reader of the table has them: a key hides a column of its name.
func (s *side) leavesOf(p Part) []leaf {
	if !sameSchema(s.last, p.Schema) {
		s.last = p.Schema
		s.stored = slices.DeleteFunc(recordLeaves(p.Schema), func(l leaf) bool { return s.hasDropped(l.field().Name) })
	}
	var leaves []leaf
	for _, l := range s.stored {
		isHidden := slices.ContainsFunc(p.Keys, func(k Key) bool { return k.Name == l.name })
		// A folder that mixes tables with plain files has no Fields of its own.
		if !isHidden && !p.member.HasDropped(l.field().Name) {
			l.Column = p.Schema.Columns[l.Index]
			leaves = append(leaves, l)
		}
	}
	for i := range p.Keys {
		leaves = append(leaves, leaf{name: p.Keys[i].Name, key: &p.Keys[i]})
	}
	return leaves
}

func (s *side) hasDropped(field string) bool {
	return s.Fields != nil && !slices.Contains(s.Fields, field)
}

// nullFor returns a null in place of the other side's column, which the current file lacks. It is false if
// the whole table lacks it.
func (s *side) nullFor(ctx context.Context, other leaf) (null leaf, found bool, err error) {
	var field string
	if other.key != nil {
		field = other.key.Field
	} else {
		field = other.field().Name
	}
	if s.Schemas == nil || s.left.File == nil || s.hasDropped(field) {
		return null, false, nil
	}
	if err := s.learnColumns(ctx); err != nil {
		return null, false, inSide(s.which, err)
	}
	null = leaf{name: other.name, key: &Key{}, lacksField: s.left.Schema.Root.Child(field) == nil}
	isInNoFileYet := s.Fields != nil && !s.fields[field]
	return null, s.columns[other.name] || isInNoFileYet, nil
}

func (s *side) learnColumns(ctx context.Context) error {
	if s.columns != nil {
		return nil
	}
	all, err := s.Schemas(ctx)
	if err != nil {
		return err
	}
	s.columns = map[string]bool{}
	s.fields = map[string]bool{}
	for _, c := range all.Columns {
		s.columns[c.Name] = true
		s.fields[c.Field] = true
	}
	return nil
}

func (s *side) releaseDone() {
	for _, p := range s.done {
		p.Release()
	}
	s.done = nil
	s.doneWeight = 0
}

// countRest reads the footers of the files that the other side has no rows for.
func (s *side) countRest(ctx context.Context) error {
	for !s.ended {
		s.take(s.left.rows())
		if err := s.advance(ctx); err != nil {
			return err
		}
		s.releaseDone()
	}
	return nil
}

func (s *side) close() {
	s.releaseDone()
	if s.left.File != nil {
		s.left.Release()
	}
}
