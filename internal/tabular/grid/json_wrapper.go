package grid

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A wrapper is the state of a file that is a single object, such as {"data": [...], "count": 3}. Its only
// list of objects is the rows if the list's key matches rowsKey, or if all other keys match metadataKey.
// Otherwise the file is rejected as ambiguous: it may be one record, such as an order with its items.
type wrapper struct {
	list  string // the key of the list of objects
	found bool
	other string // the first key that is not metadata
}

var (
	rowsKey     = regexp.MustCompile(`(?i)^(data|results?|rows|records|features|hits|docs)$`)
	metadataKey = regexp.MustCompile(`(?i)^[_@$]|^(` +
		`(total|num)[_-]?(count|results|items|rows|records|entries|elements|hits|size|found)?|` +
		`(row|result|item|record)?[_-]?count|` +
		`.*(pag(e|es|ing|ination)|cursor|token).*|(next|prev|meta|request|response_meta|generated|incomplete).*|` +
		`has[_-]?(more|next)|` +
		`limit|offset|skip|start|size|first|last|more|done|links|href|url|self|info|schema|` +
		`(api[_-]?)?version|kind|object|etag|took|` +
		`ok|success|status([_-]?code)?|code|message|msg|errors?|warnings?|timestamp)$`)
)

// isWrapper reports whether the file is a single object with nested values. It looks ahead by at most
// MaxRowBytes, and then rewinds.
func (j *JSON) isWrapper() bool {
	seen := &recordingReader{r: j.in.r}
	seen.record(j.in.buffer.Bytes())
	j.restart(io.MultiReader(bytes.NewReader(j.in.buffer.Bytes()), seen))
	defer func() { j.restart(io.MultiReader(append(seen.pieces, seen.r)...)) }()
	nested := false
	for {
		if _, err := j.readToken(); err != nil || j.in.offset > MaxRowBytes {
			// The second read reports any error.
			return err == nil
		}
		if j.dec.StackDepth() == 0 {
			return nested && j.dec.PeekKind() == 0
		}
		nested = nested || j.dec.StackDepth() > 1
	}
}

func (j *JSON) seekInWrapper() error {
	if j.inList && j.dec.PeekKind() != ']' {
		return nil
	}
	j.inList = false
	for !j.inList {
		token, err := j.readToken()
		switch {
		case err != nil:
			return err
		case j.dec.StackDepth() == 0:
			return j.endWrapper()
		case token.Kind() == '"':
			if err := j.readWrapperMember(token.String()); err != nil {
				return err
			}
		}
	}
	return nil
}

// readWrapperMember enters the value of key if it is or may contain the list, and skips it otherwise.
func (j *JSON) readWrapperMember(key string) error {
	w, depth := &j.wrapper, j.dec.StackDepth()
	token, err := j.readToken()
	if err != nil {
		return err
	}
	kind, isMetadata := token.Kind(), metadataKey.MatchString(key)
	switch {
	case kind == '[' && j.dec.PeekKind() == '{':
		if w.found {
			return usererr.Errorf("The JSON has more than one list of objects: %.60q, and %.60q at line %d. "+
				"Save the one to import as a file of its own.", w.list, key, j.in.line)
		}
		w.list, w.found, j.inList = key, true, true
		return nil
	case kind == '{' && (!isMetadata || strings.EqualFold(key, "_embedded")):
		return nil
	case !isMetadata && w.other == "":
		w.other = key
	}
	for err == nil && j.dec.StackDepth() > depth {
		_, err = j.readToken()
	}
	return err
}

func (j *JSON) endWrapper() error {
	w := j.wrapper
	_, err := j.readToken()
	switch {
	case err == nil: // isWrapper stopped at MaxRowBytes, before this second value
		return usererr.Errorf("The JSON object before line %d has more than %d MiB, which is the limit for a row.",
			j.in.line, MaxRowBytes>>20)
	case !errors.Is(err, io.EOF):
		return err
	case !w.found:
		return usererr.Errorf(`The JSON is a single object with no list of objects in it. Save it as [{"name": ` +
			`"tea"}, {"name": "milk"}], with an object for each row, or put it in [ ] to import it as one row.`)
	case w.other != "" && !rowsKey.MatchString(w.list):
		return usererr.Errorf("The JSON is a single object with the list %.60q beside %.60q, "+
			"so it may be one row or many. Save only the list to import its rows, "+
			"or put the object in [ ] to import it as one row.", w.list, w.other)
	}
	return io.EOF
}

// A recordingReader keeps what it reads as separate pieces, as a growing buffer would take several times
// the memory.
type recordingReader struct {
	r      io.Reader
	pieces []io.Reader
}

func (r *recordingReader) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	r.record(p[:n])
	return n, err
}

func (r *recordingReader) record(p []byte) { r.pieces = append(r.pieces, strings.NewReader(string(p))) }
