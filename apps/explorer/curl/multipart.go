package curl

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var (
	// formWord is a value of -F or of one of its attributes, up to the next ";".
	formWord      = regexp.MustCompile(`(?s)^\s*(?:"((?:[^"\\]|\\.)*)"[^;]*|([^;]*))`)
	formAttribute = regexp.MustCompile(`^;\s*(type|filename|headers|encoder)=`)
	escapedInForm = regexp.MustCompile(`\\(["\\])`)
	partName      = strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A")
)

func cutWord(s string) (word, rest string) {
	m := formWord.FindStringSubmatch(s)
	return escapedInForm.ReplaceAllString(m[1], "$1") + strings.TrimSpace(m[2]), s[len(m[0]):]
}

// addPart adds the name=content of -F. Unless literal is true, attributes such as ;type= may follow the content.
func (o *options) addPart(value string, literal bool) {
	name, content, ok := strings.Cut(value, "=")
	if !ok {
		addNote(&o.Missing, "a -F that is not name=value")
		return
	}
	var rest string
	if !literal {
		switch {
		case o.stdin != nil && (content == "<-" || strings.HasPrefix(content, "<-;")):
			content, rest = o.readArgument("@-"), content[len("<-"):]
		case strings.IndexAny(content, "@<") == 0:
			file, _ := cutWord(content[1:])
			o.checkFileReference("@" + file)
			return
		default:
			content, rest = cutWord(content)
		}
	}
	var disposition, headers strings.Builder
	fmt.Fprintf(&disposition, `Content-Disposition: form-data; name="%s"`, partName.Replace(name))
	for previous := ""; rest != ""; {
		var attribute, word string
		if m := formAttribute.FindStringSubmatch(rest); m != nil {
			attribute, rest = m[1], rest[len(m[0])-1:]
		}
		before := rest
		word, rest = cutWord(rest[1:])
		switch {
		case attribute == "type":
			headers.WriteString("\r\nContent-Type: " + word)
		case attribute == "filename":
			fmt.Fprintf(&disposition, `; filename="%s"`, partName.Replace(word))
		case attribute != "":
			addNote(&o.Missing, "the ;"+attribute+"= of -F")
		case previous == "type": // a parameter of the type, such as its charset
			headers.WriteString(before[:len(before)-len(rest)])
			continue
		default:
			addNote(&o.Ignored, "what follows a ; in -F, which curl drops too")
		}
		previous = attribute
	}
	o.parts = append(o.parts, disposition.String()+headers.String()+"\r\n\r\n"+content)
}

// encodeMultipart returns the Content-Type and body for parts. The boundary is their hash, so no part contains it
// and equal commands give equal bodies.
func encodeMultipart(parts []string) (contentType, body string) {
	sum := sha256.Sum256([]byte(strings.Join(parts, "")))
	boundary := fmt.Sprintf("porthole-%x", sum[:12])
	var b strings.Builder
	for _, part := range parts {
		b.WriteString("--" + boundary + "\r\n" + part + "\r\n")
	}
	return "multipart/form-data; boundary=" + boundary, b.String() + "--" + boundary + "--\r\n"
}
