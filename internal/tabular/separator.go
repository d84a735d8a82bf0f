package tabular

import (
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// separators are the detectable separators, each with its value of Options.Separator.
var separators = []struct {
	char byte
	Choice
}{
	{'\t', Choice{"tab", "Tabs"}},
	{';', Choice{";", "Semicolons"}},
	{'|', Choice{"|", "Vertical bars"}},
	{',', Choice{",", "Commas"}},
	{grid.NoSeparator, Choice{"none", "Nothing: it is one column"}},
}

// sepLine matches the first line by which a file declares its separator to Excel.
var sepLine = regexp.MustCompile(`(?i)^"?sep=([[:ascii:]])"?[\r\n]`)

var commaOutsideNumber = regexp.MustCompile(`\D,|,\D`)

// paddingTab matches a tab at the start or end of a value, where exports put one to protect the value as text.
var paddingTab = regexp.MustCompile(`(?m)(^|[,;|])\t|(^|[,;|])"\t[^"]|\t"?([,;|]|\r?$)`)

// sampleLineCount is the number of rows from which a separator is detected.
const sampleLineCount = 200

// hasSeparatingTab reports whether the first lines of head have a tab that is not padding.
func hasSeparatingTab(head string) bool {
	lineCount := 0
	for line := range strings.Lines(head) {
		if strings.Contains(line, "\t") && strings.Contains(paddingTab.ReplaceAllString(line, ""), "\t") {
			return true
		}
		lineCount++
		if lineCount == sampleLineCount {
			break
		}
	}
	return false
}

// chooseSeparator sets p.Format, p.Separator and p.open for delimited text.
func (p *Plan) chooseSeparator(head string, text func() io.Reader) (err error) {
	var separator byte
	declared := sepLine.FindStringSubmatch(head)
	switch {
	case p.options.Separator != "":
		separator, err = parseSeparator(p.options.Separator)
	case declared != nil:
		separator, err = parseSeparator(declared[1])
	default:
		separator, err = p.findSeparator(head)
	}
	p.Format, p.Separator = "CSV", getSeparatorChoice(separator).Value
	if separator == '\t' {
		p.Format = "TSV"
	}
	hasQuotedLines := p.hasQuotedLines(sepLine.ReplaceAllString(head, ""), separator)
	p.open = func() (grid.Reader, error) {
		rows := p.openDelimited(text(), separator, hasQuotedLines)
		if declared != nil {
			_, err := rows.Next()
			return rows, err
		}
		return rows, nil
	}
	return err
}

func (p *Plan) openDelimited(text io.Reader, separator byte, hasQuotedLines bool) *exportRows {
	rows := grid.NewDelimited(text, separator)
	rows.Backslashes = p.backslashes
	return &exportRows{Delimited: rows, hasQuotedLines: hasQuotedLines}
}

func getSeparatorChoice(char byte) Choice {
	for _, s := range separators {
		if s.char == char {
			return s.Choice
		}
	}
	return Choice{Value: string(rune(char))}
}

func parseSeparator(name string) (byte, error) {
	for _, s := range separators {
		if strings.EqualFold(s.Value, strings.Replace(name, `\t`, "tab", 1)) {
			return s.char, nil
		}
	}
	if len(name) != 1 || name[0] >= utf8.RuneSelf || strings.ContainsAny(name, "\" \r\n") {
		return 0, usererr.Errorf("%q cannot be the separator. Give tab, "+
			"none or one ASCII character that is not a quote or a space.", name)
	}
	return name[0], nil
}

// findSeparator returns the separator that gives the most rows of equal width, or a *Question on a tie.
func (p *Plan) findSeparator(head string) (byte, error) {
	var best []byte
	most := 0
	for _, s := range separators {
		if s.char == '\t' && !hasSeparatingTab(head) {
			continue
		}
		switch score := scoreSeparator(p.openDelimited(strings.NewReader(head), s.char,
			p.hasQuotedLines(head, s.char))); {
		case score > most:
			best, most = []byte{s.char}, score
		case score == most && score > 0:
			best = append(best, s.char)
		}
	}
	switch {
	case len(best) == 0:
		// Choose a separator, so that a line with too many columns is an error and not one value.
		first, _, _ := strings.Cut(head, "\n")
		for _, s := range separators {
			if strings.Count(first, string(s.char)) >= grid.MaxColumns {
				return s.char, nil
			}
		}
		return grid.NoSeparator, nil
	case p.hasQuotedLines(head, best[0]):
		return best[0], askSeparator("Each line is one value in quotes, which may contain several columns.",
			append(best, grid.NoSeparator)...)
	case len(best) == 1 || best[0] == '\t': // values rarely contain a tab
		return best[0], nil
	case len(best) == 2 && best[1] == ',' && !commaOutsideNumber.MatchString(head):
		return best[0], nil
	}
	return best[0], askSeparator("The lines can be split in more than one way.", best...)
}

func askSeparator(reason string, chars ...byte) *Question {
	q := &Question{Text: reason + " What separates the columns?", Argument: "separator"}
	for _, char := range chars {
		q.Choices = append(q.Choices, getSeparatorChoice(char))
	}
	return q
}

// scoreSeparator returns the number of rows that have the most common width. Unsplit rows above them may be
// a title, but then the score is 0 unless split rows outnumber the unsplit ones below.
func scoreSeparator(rows grid.Reader) (score int) {
	widths := map[int]int{}
	above, below := 0, 0
	for range sampleLineCount {
		row, err := rows.Next()
		if isBadQuote(err) && score > 0 { // prefer the quote error to a one-column table
			score++
		}
		if err != nil {
			break
		}
		switch width := len(row.Cells); {
		case width > 1:
			widths[width]++
			score = max(score, widths[width])
		case strings.TrimSpace(row.Cells[0].Text) == "" || isBorder(row.Cells[0].Text):
		case score == 0:
			above++
		default:
			below++
		}
	}
	if above > 0 && (score < 2 || score <= below) {
		return 0
	}
	return score
}
