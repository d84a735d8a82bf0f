package credential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A nameClass says how much evidence a field's value must add to its name to be a credential.
type nameClass int

const (
	ordinaryName  nameClass = iota
	passwordName            // any value, even a number
	secretName              // any string
	tokenName               // an opaque string: "token" is also a word of a text, or a currency
	sessionName             // a random string
	ambiguousName           // a generated string: "access" is also a permission, and "secret_id" a resource's name
	keyName                 // usually an identifier in a body, and often a credential in a query or header
	signatureName           // a credential only in a query or header
	cookieName              // a list of cookies
)

// nameRules match the end of a name, in lower case, with "_" between its words. The first match applies.
var nameRules = []struct {
	pattern *regexp.Regexp
	class   nameClass
}{
	{regexp.MustCompile(`(?:idempotency|page|paging|pagination|next|prev|previous|continuation|continue|cursor|` +
		`scroll|sync|delta|resume|forward|backward|sort|order|group|partition|row|cache|object|project|issue|` +
		`public|publishable|start|end|web_?socket|primary|foreign|routing|surrogate)_?(?:key|token)$`), ordinaryName},
	{regexp.MustCompile(`^(?:set_?)?cookie$`), cookieName},
	{regexp.MustCompile(`(?:pass_?(?:word|phrase|code)|passwd|(?:^|_)pwd)` +
		`(?:_?(?:confirm|confirmation|repeat|again))?$`), passwordName},
	{regexp.MustCompile(`secret$|(?:api|secret|private|access|auth|signing|encryption|master|subscription)_?key$|` +
		`(?:access|refresh|auth|api|bearer|session|[cx]srf|security|private|(?:^|_)id)_?token$|` +
		`client_?assertion$|code_?verifier$|secret_(?:string|value)$`), secretName},
	{regexp.MustCompile(`(?:token|jwt|authorization|authentication|credentials?|` +
		`(?:^|_)(?:o?auth|pass|bearer))$`), tokenName},
	{regexp.MustCompile(`(?:sess(?:ion)?(?:_?(?:id|key))?|^(?:connect_)?sid|[cx]srf|` +
		`(?:^|_)(?:app|application|admin|client|consumer|licen[cs]e)_?key)$`), sessionName},
	{regexp.MustCompile(`^(?:access|refresh)$|secret_?id$|(?:api|access)_?keys$|(?:access|refresh|auth|api)_?tokens$`),
		ambiguousName},
	{regexp.MustCompile(`(?:^|_)key$`), keyName},
	{regexp.MustCompile(`(?:signature|(?:^|_)sig)$`), signatureName},
}

// nameEndings are the last three letters of the names that nameRules match. Testing them first keeps
// a body with many distinct member names fast.
var nameEndings = strings.Fields("key ken kie ord ase ode swd pwd irm ion eat ain ret ier ing lue jwt ial als uth " +
	"ass rer ess sid nid _id srf ure sig esh tid eys ens")

func classifyName(name string) nameClass {
	const maxNameLength = 64
	var words []byte
	previous := '_'
	for _, c := range name[max(0, len(name)-maxNameLength):] {
		if !unicode.IsLetter(c) || c > unicode.MaxASCII {
			previous = '_'
			continue
		}
		if len(words) > 0 && (previous == '_' || unicode.IsLower(previous) && unicode.IsUpper(c)) {
			words = append(words, '_')
		}
		words = append(words, byte(unicode.ToLower(c)))
		previous = c
	}
	if !slices.Contains(nameEndings, string(words[max(0, len(words)-3):])) {
		return ordinaryName
	}
	for _, rule := range nameRules {
		if rule.pattern.Match(words) {
			return rule.class
		}
	}
	return ordinaryName
}

// minKeyLength is the length of the shortest credential in a body field that is named only "key".
const minKeyLength = 20

var (
	flagValues = strings.Fields("true false yes no on off none null nil undefined 0 1 " +
		"deleted redacted [redacted] [filtered]")
	schemes = strings.Fields("bearer basic token digest apikey api-key key bot oauth jwt ssws negotiate dpop")

	// labelOrMessage matches what translations and validation errors have under a name such as "password".
	labelOrMessage = regexp.MustCompile(`^Password$|(?i:^(?:is|must|can't|cannot|should|too|the|this|enter|invalid) )`)

	// contractAddress matches what blockchain APIs have under the name "token".
	contractAddress = regexp.MustCompile(`^0x[[:xdigit:]]{40}$`)

	// generatedKey matches a run of characters that is longer than any word of an identifier.
	generatedKey = regexp.MustCompile(fmt.Sprintf(`[[:alnum:]]{%d}`, minKeyLength))
)

// cutScheme returns value without a leading authentication scheme, such as "Bearer ".
func cutScheme(value string) (token string, found bool) {
	scheme, token, spaced := strings.Cut(value, " ")
	if spaced && slices.Contains(schemes, strings.ToLower(scheme)) {
		return strings.TrimLeft(token, " "), true
	}
	return value, false
}

// isCredential reports whether value is a credential in the field f, whose name has that class.
func isCredential(f field, class nameClass, value string, isRequest bool) bool {
	isKeyMaterial := strings.Contains(value, "PRIVATE KEY-----")
	switch {
	case strings.Trim(value, "* ") == "", slices.Contains(flagValues, strings.ToLower(value)):
		return false
	case f.isIndirect && !isRequest && f.location == inBody:
		return (class == passwordName || class == secretName || class == tokenName || class == ambiguousName) &&
			isGenerated(value)
	case f.isNumber:
		return class == passwordName
	case f.location == inCookie:
		return class != ordinaryName || len(value) >= 8 // a shorter one, such as lang=en, is a setting
	case class == ambiguousName:
		return isGenerated(value)
	case f.location == inHeader, isKeyMaterial:
		return class != ordinaryName
	case f.isMessage && !isRequest:
		return class != ordinaryName && isRandom(value)
	}
	switch class {
	case passwordName, secretName:
		return isRequest || !labelOrMessage.MatchString(value)
	case tokenName:
		if f.location == inBody && strings.EqualFold(string(f.name), "token") && contractAddress.MatchString(value) {
			return false
		}
		return isOpaque(value) || isRequest && len(value) >= 6 && isAll(value, isVisibleASCII)
	case sessionName:
		return isRandom(value) || f.location == inQuery && isOpaque(value)
	case keyName:
		if f.location == inQuery {
			return len(value) >= 16 && isRandom(value)
		}
		isMixedCase := value != strings.ToLower(value) && value != strings.ToUpper(value)
		return len(f.name) == len("key") && isMixedCase && isRandom(value) && generatedKey.MatchString(value) &&
			!strings.ContainsAny(value, "/.")
	case signatureName:
		return f.location == inQuery && isOpaque(value)
	}
	return false
}

func isAll(value string, matches func(rune) bool) bool {
	return !strings.ContainsFunc(value, func(c rune) bool { return !matches(c) })
}

// isVisibleASCII excludes the characters of prose: spaces, and the scripts that are written without them.
func isVisibleASCII(c rune) bool { return '!' <= c && c <= '~' }

// isOpaque reports whether value is neither a word, a phrase nor an everyday number.
func isOpaque(value string) bool {
	isWordOrNumber := isAll(value, unicode.IsLetter) || isAll(value, unicode.IsDigit)
	return isAll(value, isVisibleASCII) && (len(value) >= 16 || len(value) >= 6 && !isWordOrNumber)
}

// isRandom reports whether value is too long and irregular to occur in ordinary data by chance.
func isRandom(value string) bool {
	if len(value) < 12 {
		return false
	}
	transitions := 0 // between a letter and a digit, or from lower to upper case
	var previous rune
	for _, c := range value {
		if unicode.IsLetter(previous) && unicode.IsDigit(c) || unicode.IsDigit(previous) && unicode.IsLetter(c) ||
			unicode.IsLower(previous) && unicode.IsUpper(c) {
			transitions++
		}
		previous = c
	}
	isLong := len(value) >= 24 || len(value) >= 20 && strings.ContainsFunc(value, unicode.IsDigit)
	return transitions >= 4 || isLong && isAll(value, isVisibleASCII) && !strings.ContainsAny(value, "/@:")
}

// isGenerated is [isRandom] without long identifiers, such as "read_write_all_repositories", and contract addresses.
func isGenerated(value string) bool {
	return isRandom(value) && isAll(value, isVisibleASCII) && strings.ContainsFunc(value, unicode.IsDigit) &&
		!contractAddress.MatchString(value)
}

// isData reports whether the value of a cookie with an ordinary name, such as user_id or consent, is also data.
// It is masked in the cookie, and nowhere else.
func isData(name, value string) bool {
	return classifyName(name) == ordinaryName && (strings.HasSuffix(strings.ToLower(name), "id") || !isRandom(value))
}
