package script

import "strings"

// FindSedFiles returns the files that a sed program reads and writes by name. It is not ok
// if the program runs a command, or has anything that is not understood.
func FindSedFiles(program string) (reads, writes []string, ok bool) {
	s := sedParser{rest: program}
	for s.skip(" \t\n;}"); s.rest != ""; s.skip(" \t\n;}") {
		if !s.parseAddress() || !s.parseCommand() {
			return nil, nil, false
		}
	}
	return s.reads, s.writes, true
}

type sedParser struct {
	rest          string
	reads, writes []string
}

func (s *sedParser) skip(set string) { s.rest = strings.TrimLeft(s.rest, set) }

func (s *sedParser) nextByte() byte {
	if s.rest == "" {
		return 0
	}
	c := s.rest[0]
	s.rest = s.rest[1:]
	return c
}

func (s *sedParser) readLine() string {
	var line string
	line, s.rest, _ = strings.Cut(s.rest, "\n")
	return strings.TrimLeft(line, " \t")
}

func (s *sedParser) parseAddress() bool {
	for s.skip("0123456789$,~+! \t"); strings.HasPrefix(s.rest, "/") ||
		strings.HasPrefix(s.rest, `\`); s.skip("0123456789$,~+! \tIM") {
		delimiter := s.nextByte()
		if delimiter == '\\' {
			delimiter = s.nextByte()
		}
		if !s.parsePattern(delimiter) {
			return false
		}
	}
	return true
}

func (s *sedParser) parsePattern(delimiter byte) bool {
	end := findClosingDelimiter(s.rest, 0, delimiter)
	s.rest = s.rest[end+1:]
	return end >= 0 && delimiter < 0x80 && strings.IndexByte("\\[]\"", delimiter) < 0
}

func (s *sedParser) parseText(delimiter byte) bool {
	for s.rest != "" {
		switch s.nextByte() {
		case delimiter:
			return true
		case '\\':
			s.nextByte()
		}
	}
	return false
}

func (s *sedParser) parseCommand() bool {
	switch c := s.nextByte(); c {
	case '{', '=', 'd', 'D', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z', 'F':
	case 'l', 'q', 'Q':
		s.skip(" 0123456789")
	case '#':
		s.readLine()
	case ':', 'b', 't', 'T':
		s.skip(" ")
		s.skip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
		return s.rest == "" || strings.IndexByte(";\n}", s.rest[0]) >= 0
	case 'a', 'i', 'c':
		s.parseText('\n')
	case 'r', 'R':
		s.reads = append(s.reads, s.readLine())
	case 'w', 'W':
		s.writes = append(s.writes, s.readLine())
	case 'y':
		delimiter := s.nextByte()
		hasSourceList := s.parseText(delimiter)
		return hasSourceList && s.parseText(delimiter)
	case 's':
		if delimiter := s.nextByte(); !s.parsePattern(delimiter) || !s.parseText(delimiter) {
			return false
		}
		// A w or e flag is then read as the command of that name.
		s.skip("gpiImM0123456789 \t")
		return s.rest == "" || strings.IndexByte(";\n}#w", s.rest[0]) >= 0
	default:
		return false
	}
	return true
}
