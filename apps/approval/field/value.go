package field

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

var (
	newlineReplacer = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// A comma is rejected: it separates thousands in some locales and decimals in others.
	decimalPattern = regexp.MustCompile(`^-?(\d{1,40}(\.\d{1,40})?|\.\d{1,40})$`)
)

// parseValue validates text as a value of f, and returns it in canonical form.
func (f Field) parseValue(text string) (value string, err error) {
	value = NormalizeNewlines(text)
	if err := checkSafeText(value); err != nil {
		return "", err
	}
	if f.Type != LongText && f.Type != JSON && f.Type != Diff {
		value = strings.TrimSpace(value)
	}
	if value == "" {
		return "", nil
	}
	value, err = f.canonicalize(value)
	if err != nil {
		return "", err
	}
	return value, f.checkRange(value)
}

// canonicalize returns a non-empty value in the canonical form of f's type.
func (f Field) canonicalize(value string) (string, error) {
	switch f.Type {
	case Text:
		if strings.Contains(value, "\n") {
			return "", errors.New("takes one line; the type long_text takes more")
		}
	case JSON:
		return value, checkJSON(value)
	case Decimal:
		if parseDecimal(value) == nil {
			return "", fmt.Errorf("takes a number such as 1250.50, "+
				"with no commas or units and at most 40 digits on each side, not %.40q", value)
		}
		if integer, fraction, _ := strings.Cut(value, "."); integer == "" || integer == "-" {
			return integer + "0." + fraction, nil
		}
	case Date:
		if parseDate(value) == nil {
			return "", fmt.Errorf("takes a real date as YYYY-MM-DD, not %.40q", value)
		}
	case YesNo:
		switch strings.ToLower(value) {
		case "yes", "true":
			return "yes", nil
		case "no", "false":
			return "no", nil
		}
		return "", fmt.Errorf("takes yes or no, not %.40q", value)
	case Choice, Choices:
		return f.parseChoices(value)
	case LongText, Diff:
	}
	return value, nil
}

// parseChoices returns the distinct lines of value in the order of f's options, or an error if one is not an option.
func (f Field) parseChoices(value string) (string, error) {
	isSelected := map[string]bool{}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if !slices.Contains(f.Options, line) {
			return "", fmt.Errorf("has no option %.40q; its options, one to a line, are %q", line, f.Options)
		}
		isSelected[line] = true
	}
	if f.Type == Choice && len(isSelected) > 1 {
		return "", errors.New("takes only one option")
	}
	selected := slices.DeleteFunc(slices.Clone(f.Options), func(option string) bool { return !isSelected[option] })
	return strings.Join(selected, "\n"), nil
}

// A boundRule defines Min and Max for a type. Its functions return nil for invalid text.
type boundRule struct {
	parseBound, measureValue       func(string) *big.Rat
	exampleBound                   string
	belowMinFormat, aboveMaxFormat string // of the error message, with the bound
}

var (
	lengthRule = boundRule{
		parseCount, measureLength, "200", "needs at least %s characters", "takes at most %s characters",
	}

	boundRules = map[Type]boundRule{
		Text:     lengthRule,
		LongText: lengthRule,
		Decimal:  {parseDecimal, parseDecimal, "12.50", "must be at least %s", "must be at most %s"},
		Date:     {parseDate, parseDate, "2030-01-31", "must be %s or later", "must be %s or earlier"},
		Choices:  {parseCount, countLines, "2", "needs at least %s of its options", "takes at most %s of its options"},
	}
)

// checkBounds returns an error unless f's Min and Max are valid for its type and can be satisfied.
func (f Field) checkBounds() error {
	rule, hasBounds := boundRules[f.Type]
	for _, bound := range []string{f.Min, f.Max} {
		switch {
		case bound == "":
		case !hasBounds:
			return fmt.Errorf("is of the type %s, which has no min or max", f.Type)
		case rule.parseBound(bound) == nil:
			return fmt.Errorf("needs a bound such as %s, not %.40q", rule.exampleBound, bound)
		}
	}
	if f.Min != "" && f.Max != "" && rule.parseBound(f.Min).Cmp(rule.parseBound(f.Max)) > 0 {
		return errors.New("has a min above its max")
	}
	if f.Type == Choices && f.Min != "" && parseCount(f.Min).Cmp(toRat(len(f.Options))) > 0 {
		return errors.New("has fewer options than its min")
	}
	return nil
}

func (f Field) checkRange(value string) error {
	rule := boundRules[f.Type]
	if f.Min != "" && rule.measureValue(value).Cmp(rule.parseBound(f.Min)) < 0 {
		return fmt.Errorf(rule.belowMinFormat, f.Min)
	}
	if f.Max != "" && rule.measureValue(value).Cmp(rule.parseBound(f.Max)) > 0 {
		return fmt.Errorf(rule.aboveMaxFormat, f.Max)
	}
	return nil
}

func toRat(n int) *big.Rat            { return big.NewRat(int64(n), 1) }
func measureLength(s string) *big.Rat { return toRat(utf8.RuneCountInString(s)) }
func countLines(s string) *big.Rat    { return toRat(strings.Count(s, "\n") + 1) }

func parseCount(s string) *big.Rat {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 {
		return nil
	}
	return toRat(n)
}

func parseDecimal(s string) *big.Rat {
	if !decimalPattern.MatchString(s) {
		return nil
	}
	n, _ := new(big.Rat).SetString(s)
	return n
}

func parseDate(s string) *big.Rat {
	t, err := time.Parse(time.DateOnly, s)
	if err != nil {
		return nil
	}
	return big.NewRat(t.Unix(), 1)
}

func isSameNumber(a, b string) bool {
	x, y := parseDecimal(a), parseDecimal(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}

// checkSafeText returns an error if text has a character for which [textutil.IsUnsafe] is true.
func checkSafeText(text string) error {
	for _, r := range text {
		if textutil.IsUnsafe(r) {
			return fmt.Errorf("contains %U, a control character that could hide or reorder what the person reads", r)
		}
	}
	return nil
}

// NormalizeNewlines returns text with each CRLF and CR replaced by LF.
func NormalizeNewlines(text string) string { return newlineReplacer.Replace(text) }

// IsBlank reports whether text has only whitespace and invisible format characters.
func IsBlank(text string) bool {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }) == ""
}
