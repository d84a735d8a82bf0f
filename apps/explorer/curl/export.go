package curl

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// Export returns a command for bash or zsh that sends r, or an error if its body has a NUL byte.
func Export(r Request) (string, error) {
	if strings.Contains(r.Body, "\x00") {
		return "", errors.New("its body has a NUL byte, which no command's argument can hold")
	}
	first, implied := "curl", http.MethodGet
	if r.Body != "" {
		implied = http.MethodPost
	}
	switch {
	case r.Method == http.MethodHead && r.Body == "":
		first += " --head" // with -X HEAD, curl would wait for a body
	case r.Method != implied:
		first += " -X " + quote(r.Method)
	}
	if strings.ContainsAny(r.URL, "[]{}") {
		first += " --globoff"
	}
	if strings.Contains(r.URL, "/.") {
		first += " --path-as-is"
	}
	if r.hasHeader("Accept-Encoding") {
		first += " --compressed"
	}
	lines := []string{first + " " + quote(r.URL)}
	for _, h := range r.Headers {
		line := h.Name + ": " + h.Value
		if h.Value == "" {
			line = h.Name + ";"
		}
		lines = append(lines, "-H "+quote(line))
	}
	// An empty value keeps curl from adding its own.
	if !r.hasHeader("Accept") {
		lines = append(lines, "-H 'Accept:'")
	}
	if r.Body != "" {
		if !r.hasHeader("Content-Type") {
			lines = append(lines, "-H 'Content-Type:'")
		}
		lines = append(lines, "--data-raw "+quote(r.Body))
	}
	return strings.Join(lines, " \\\n  "), nil
}

var (
	bareWord = regexp.MustCompile(`^[A-Z]+$`)
	// control matches characters that a terminal interprets or a clipboard changes.
	control = regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x9f]`)
	escapes = regexp.MustCompile(`[\x00-\x1f\x7f-\x9f\\'!]`)
)

// quote returns s as one shell word. Unlike syntax.Quote it never uses double quotes, in which an interactive shell
// expands "!".
func quote(s string) string {
	switch {
	case bareWord.MatchString(s):
		return s
	case !control.MatchString(s):
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	named := map[string]string{"\r": `\r`, "\n": `\n`, "\t": `\t`, `\`: `\\`}
	return "$'" + escapes.ReplaceAllStringFunc(s, func(c string) string {
		code := named[c]
		if code == "" {
			for _, b := range []byte(c) {
				code += fmt.Sprintf(`\x%02x`, b)
			}
		}
		return code
	}) + "'"
}
