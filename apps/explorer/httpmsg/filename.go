package httpmsg

import (
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
)

const maxFilenameBytes = 200

var (
	// inertMediaType matches the types whose usual extension no browser runs as a page.
	inertMediaType = regexp.MustCompile(`\b(json|csv|pdf|png|jpeg|gif|webp|avif|zip)$`)
	// activeExtension matches files that a browser or an operating system runs when they are opened.
	activeExtension = regexp.MustCompile(`(?i)\.(?:[sx]?html?|xht|mht(?:ml)?|svgz?|hta|chm|` +
		`exe|com|scr|pif|cpl|ms[cip]|` +
		`bat|cmd|ps1|vb[es]|jse?|ws[fh]|jar|lnk|url|scf|reg|sh|command|desktop)$`)
	unsafeFilenameChar = regexp.MustCompile(`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}<>:"|?*]`)
	windowsDeviceName  = regexp.MustCompile(`(?i)^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)`)
	// extendedFilename matches the charset and value of filename* (RFC 8187). Package mime reads only UTF-8 ones.
	extendedFilename = regexp.MustCompile(`(?i)(?:^|;)\s*filename\*\s*=\s*"?([\w-]+)'[\w-]*'([^;"]+)`)
)

// GetFilename returns the sanitized name from r's Content-Disposition, or else "response-ID.EXTENSION".
// A name with an active extension gets ".txt" or ".bin" appended.
func (r *Response) GetFilename(id string) string {
	inertExtension := ".txt"
	if r.Binary {
		inertExtension = ".bin"
	}
	var name string
	index := slices.IndexFunc(r.Headers, func(h Header) bool { return h.Name == "Content-Disposition" })
	if index >= 0 {
		name = sanitizeFilename(parseFilename(r.Headers[index].Value))
	}
	switch extension := inertMediaType.FindString(r.MediaType); {
	case activeExtension.MatchString(name):
		return name + inertExtension
	case name != "":
		return name
	case extension != "":
		return "response-" + id + "." + extension
	}
	return "response-" + id + inertExtension
}

// parseFilename returns the filename* parameter of a Content-Disposition value, or else filename, in UTF-8.
func parseFilename(disposition string) string {
	if match := extendedFilename.FindStringSubmatch(disposition); match != nil {
		encoding, _ := charset.Lookup(match[1])
		encoded, err := url.PathUnescape(match[2])
		if encoding != nil && err == nil {
			name, _ := encoding.NewDecoder().String(encoded) // replaces invalid bytes
			return name
		}
	}
	_, parameters := ParseHeaderParameters(disposition)
	name := parameters["filename"]
	if !utf8.ValidString(name) {
		name, _ = charmap.Windows1252.NewDecoder().String(name)
	}
	return name
}

// sanitizeFilename returns a base name that is valid and not hidden on Linux, macOS and Windows, or "".
func sanitizeFilename(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = unsafeFilenameChar.ReplaceAllString(name, "_")
	if len(name) > maxFilenameBytes {
		const suffixBytes = 20 // keeps the extension
		name = strings.ToValidUTF8(name[:maxFilenameBytes-suffixBytes]+name[len(name)-suffixBytes:], "")
	}
	name = strings.Trim(name, ". ")
	if windowsDeviceName.MatchString(name) {
		return "_" + name
	}
	return name
}

// ParseHeaderParameters splits a Content-Type or Content-Disposition value. If it is malformed, the parameters are
// parsed one by one, and an unquoted value may contain spaces, as in browsers.
func ParseHeaderParameters(value string) (mainValue string, parameters map[string]string) {
	mainValue, parameters, err := mime.ParseMediaType(value)
	if err == nil {
		return mainValue, parameters
	}
	parameters = map[string]string{}
	for part := range strings.SplitSeq(value, ";") {
		name, text, _ := strings.Cut(part, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		_, parsed, _ := mime.ParseMediaType("attachment;" + part)
		extendedName, isExtended := strings.CutSuffix(name, "*")
		if isExtended && parsed[extendedName] != "" {
			parameters[extendedName] = parsed[extendedName]
		} else if parameters[name] == "" {
			parameters[name] = strings.Trim(text, "\" \t")
		}
	}
	return mainValue, parameters
}
