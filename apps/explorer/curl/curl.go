// Package curl turns a curl command into the request that curl would send, and
// a request into a command. It runs nothing, reads no file and expands no
// variable.
package curl

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A Header is one header line.
type Header struct{ Name, Value string }

// A Request is what a command sends.
type Request struct {
	Method, URL string
	Headers     []Header
	Body        string
}

func (r Request) hasHeader(name string) bool {
	return slices.ContainsFunc(r.Headers, func(h Header) bool { return strings.EqualFold(h.Name, name) })
}

// A Command is an imported request, with the parts of the command that it omits.
type Command struct {
	Request
	Missing []string // without these, the request is not the one that curl would send
	Ignored []string // these affect only the transport or the output

	stdin *string // from a here-document or here-string; nil without one
}

var (
	prompt      = regexp.MustCompile(`^[\s\x{FEFF}]*(?:[$%>] +)?`)
	curlProgram = regexp.MustCompile(`(?i)(?:^|[/\\])curl(?:\.exe)?$`)
	cmdSyntax   = regexp.MustCompile(`^[^'\n]*\s\^(?:"|\r?\n)`)
)

// Import reads a command written for a POSIX shell or, if it has carets, for
// cmd.exe. Its errors are clauses for the user.
func Import(text string) (Command, error) {
	var c Command
	text = prompt.ReplaceAllString(text, "")
	split := c.splitBash
	if cmdSyntax.MatchString(text) {
		split = c.splitCmd
	}
	args, err := split(text)
	if err != nil {
		return Command{}, err
	}
	if len(args) == 0 || !curlProgram.MatchString(args[0]) {
		return Command{}, errors.New("it must start with curl")
	}
	o := options{Command: &c, lastValues: map[string]string{}}
	if err := o.parse(args[1:]); err != nil {
		return Command{}, err
	}
	if err := o.build(); err != nil {
		return Command{}, err
	}
	return c, nil
}

// addNote appends text to list, unless it is a duplicate or list has maxNotes items.
func addNote(list *[]string, text string) {
	const maxNotes, maxChars = 10, 80
	text = strings.ToValidUTF8(textutil.Truncate(text, maxChars), "")
	if len(*list) < maxNotes && !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}
