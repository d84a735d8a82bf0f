package grid

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// sharedStrings is the table of strings that cells refer to by index. It can be most of a workbook, so only
// its start stays in memory.
type sharedStrings struct {
	texts spool
	ends  spool // each string's end offset in 8 bytes, after an initial 0
	count int
}

func (s *sharedStrings) load(a *archive, name string) error {
	p, err := a.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = p.Close() }()
	var text []byte
	var end [8]byte
	s.ends.write(end[:])
	for p.nextDescendant(0) {
		if p.name == "si" {
			text = p.appendRichText(text[:0])
			s.texts.write(text)
			s.ends.write(binary.LittleEndian.AppendUint64(end[:0], s.texts.size))
			s.count++
		}
	}
	return errors.Join(p.err, s.texts.flush(), s.ends.flush())
}

func (s *sharedStrings) get(index string) (string, error) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= s.count {
		return "", newCorruptError("a cell's text is missing")
	}
	ends, err := s.ends.read(uint64(i)*8, uint64(i)*8+16)
	if err != nil {
		return "", err
	}
	text, err := s.texts.read(binary.LittleEndian.Uint64(ends), binary.LittleEndian.Uint64(ends[8:]))
	return unescape(string(text)), err
}

func (s *sharedStrings) close() error { return errors.Join(s.texts.close(), s.ends.close()) }

// appendRichText appends the text runs of the open element, except for Japanese phonetic guides.
func (p *part) appendRichText(b []byte) []byte {
	for depth := p.depth; p.nextDescendant(depth); {
		switch p.name {
		case "t":
			b = p.appendText(b)
		case "rPh":
			p.appendText(nil)
		}
	}
	return b
}

var escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

// unescape decodes _x000D_, OOXML's escape for a UTF-16 code unit that is invalid in XML.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern has checked it
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// spoolMemory is the number of bytes of a spool that stay in memory.
const spoolMemory = 4 << 20

// A spool is a buffer that is written, flushed and then read at any offset. Bytes beyond spoolMemory go to
// a temporary file.
type spool struct {
	head []byte
	file *os.File
	tail *bufio.Writer
	size uint64
	err  error
}

// write appends b. flush returns any error.
func (s *spool) write(b []byte) {
	s.size += uint64(len(b))
	n := min(len(b), spoolMemory-len(s.head))
	s.head = append(s.head, b[:n]...)
	if n == len(b) || s.err != nil {
		return
	}
	if s.file == nil {
		s.file, s.err = os.CreateTemp("", "porthole-strings-")
		if s.err != nil {
			return
		}
		// Unlink it now where the OS allows, so that a killed process leaves no file.
		_ = os.Remove(s.file.Name())
		s.tail = bufio.NewWriter(s.file)
	}
	_, s.err = s.tail.Write(b[n:])
}

func (s *spool) flush() error {
	if s.err != nil || s.tail == nil {
		return s.err
	}
	return s.tail.Flush()
}

func (s *spool) read(from, to uint64) ([]byte, error) {
	if to <= spoolMemory {
		return s.head[from:to], nil
	}
	b := make([]byte, to-from)
	n := copy(b, s.head[min(from, spoolMemory):])
	_, err := s.file.ReadAt(b[n:], int64(max(from, spoolMemory)-spoolMemory))
	return b, err
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	s.file = nil
	return err
}
