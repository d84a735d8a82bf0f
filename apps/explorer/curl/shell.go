package curl

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// depthLimitedReader is a reader that fails when the call stack is deep. The shell parser recurses without a limit,
// and a stack overflow would end the process.
type depthLimitedReader struct{ io.Reader }

func (s depthLimitedReader) Read(p []byte) (int, error) {
	const maxFrames = 1000
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("it is nested too deeply")
	}
	return s.Reader.Read(p)
}

// splitBash returns the words of the first command in text.
func (c *Command) splitBash(text string) (args []string, err error) {
	file, err := syntax.NewParser().Parse(depthLimitedReader{strings.NewReader(text)}, "")
	if err != nil {
		return nil, fmt.Errorf("a shell could not read it: %.200w", err)
	}
	if len(file.Stmts) == 0 {
		return nil, nil
	}
	first := file.Stmts[0]
	if first.Background {
		addNote(&c.Missing, "what follows an & outside quotes")
	} else if len(file.Stmts) > 1 {
		addNote(&c.Missing, `what follows the first command (a line goes on only if it ends in \)`)
	}
	for {
		pair, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok {
			break
		}
		if pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll {
			addNote(&c.Ignored, "the pipe")
		} else {
			addNote(&c.Ignored, "the command after "+pair.Op.String())
		}
		first = pair.X
	}
	c.applyRedirects(text, first.Redirs)
	if call, ok := first.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			args = append(args, c.unquote(text, word.Parts, escapedBare))
		}
	}
	return args, nil
}

var (
	escapedBare   = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// unquote returns the text of a word. An expansion stays as written, so that the user can see where its value belongs.
func (c *Command) unquote(text string, parts []syntax.WordPart, escaped *regexp.Regexp) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(escaped.ReplaceAllString(part.Value, "$1"))
		case *syntax.DblQuoted:
			b.WriteString(c.unquote(text, part.Parts, escapedQuoted))
		case *syntax.SglQuoted:
			value := part.Value
			if part.Dollar {
				value, _, _ = expand.Format(&expand.Config{}, value, nil) // only a % directive can fail, and nil turns those off
			}
			value, _, cut := strings.Cut(value, "\x00")
			if cut {
				addNote(&c.Missing, "what follows a NUL byte, which no argument can hold")
			}
			b.WriteString(value)
		default:
			end := min(part.End().Offset(), uint(len(text)))
			source := text[min(part.Pos().Offset(), end):end]
			b.WriteString(source)
			if _, ok := part.(*syntax.CmdSubst); ok {
				addNote(&c.Missing, "the output of $(…)") // its text may hold a password
			} else {
				addNote(&c.Missing, "the value of "+source)
			}
		}
	}
	return b.String()
}

var (
	cmdVariable = regexp.MustCompile(`%[A-Za-z_]\w{2,}%`)
	cmdToken    = regexp.MustCompile(`(?s)"[^"\n]*"?|\^\n?.?|[^"^\n|&<>]+|.`)
	argToken    = regexp.MustCompile(`\\*"|\\+|[ \t]+|[^\\" \t]+`)
)

// splitCmd returns the arguments of the first command in text, after cmd.exe's processing of carets.
func (c *Command) splitCmd(text string) ([]string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	for _, name := range cmdVariable.FindAllString(text, -1) {
		addNote(&c.Missing, "the value of "+name)
	}
	var line strings.Builder
	for _, token := range cmdToken.FindAllString(text, -1) {
		switch token[0] {
		case '^':
			line.WriteString(strings.TrimPrefix(token[1:], "\n"))
		case '|', '>':
			addNote(&c.Ignored, "the pipe or redirection")
			return splitWindows(line.String())
		case '&', '<', '\n':
			addNote(&c.Missing, "what follows the first command (a line goes on only if it ends in ^)")
			return splitWindows(line.String())
		default:
			line.WriteString(token)
		}
	}
	return splitWindows(line.String())
}

// splitWindows follows Microsoft's C runtime, where backslashes are special
// only before a quote, and two quotes inside quotes make one.
func splitWindows(line string) (args []string, err error) {
	var arg strings.Builder
	var quoted, begun, closed bool
	for _, token := range argToken.FindAllString(line+" ", -1) {
		reopens := closed && token == `"`
		closed = false
		switch slashes := len(token) - 1; {
		case !quoted && strings.Trim(token, " \t") == "":
			if begun {
				args = append(args, arg.String())
			}
			arg.Reset()
			begun = false
			continue
		case token[slashes] == '"':
			arg.WriteString(token[:slashes/2])
			if slashes%2 == 1 || reopens {
				arg.WriteByte('"')
			}
			if slashes%2 == 0 {
				closed, quoted = quoted, !quoted
			}
		default:
			arg.WriteString(token)
		}
		begun = true
	}
	if quoted {
		return nil, errors.New("a quote is never closed")
	}
	return args, nil
}
