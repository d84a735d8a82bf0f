package tabular

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// maxNotes is the number of notes after which the rest are only counted.
const maxNotes = 12

// InferSchema reads all of f and returns the plan of its table. Ambiguities are returned in
// [Plan.Questions]. An invalid file or option is a *usererr.Error.
func InferSchema(ctx context.Context, f File, options Options) (*Plan, error) {
	s := schemaScanner{Plan: &Plan{file: f, options: options}}
	err := s.inferPlan(ctx)
	if isBadQuote(err) { // retry with backslash escapes, which only a full pass can detect
		escaped := schemaScanner{Plan: &Plan{file: f, options: options, backslashes: true}}
		if escapedErr := escaped.inferPlan(ctx); !isBadQuote(escapedErr) {
			s, err = escaped, escapedErr
		}
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = s.askEncoding()
	}
	if q, ok := errors.AsType[*Question](err); ok {
		s.Questions, s.Notes, s.Rows = []Question{*q}, nil, 0
	} else if err != nil {
		return nil, err
	}
	if more := len(s.Notes) - maxNotes; more > 1 {
		s.Notes = s.Notes[:maxNotes]
		s.addNote("There are %d more notes like these.", more)
	}
	// After the truncation, so that the note about hidden cells is never dropped.
	if q := s.reportHidden(); q != nil && (len(s.Questions) == 0 || s.Questions[0].Argument != q.Argument) {
		s.Questions = slices.Insert(s.Questions, 0, *q)
	}
	return s.Plan, nil
}

func isBadQuote(err error) bool {
	e, ok := errors.AsType[*usererr.Error](err)
	return ok && e.Code == grid.CodeQuote
}

// A schemaScanner is the state of [InferSchema].
type schemaScanner struct {
	*Plan
	profiles []cell.Profile
	sample   []row

	head      *head // without rows or types for JSON
	lastIndex int   // of the last row added

	merged    map[int]*mergedColumn
	subtotals subtotals
	trailing  trailingNotes

	shortRows, repeatedHeaders, totalLabelRows, rowsAfterGap, omittedTotals rowCounter
}

// A rowCounter counts the rows of one kind, for a note.
type rowCounter struct{ count, firstLine int }

func (counter *rowCounter) add(r row) {
	if counter.count == 0 {
		counter.firstLine = r.Line
	}
	counter.count++
}

func (s *schemaScanner) inferPlan(ctx context.Context) (err error) {
	release, err := s.chooseFormat()
	defer func() { err = errors.Join(err, release()) }()
	if err != nil {
		return err
	}
	if err := s.validateRange(); err != nil {
		return err
	}
	// Unless Options.Hidden is Keep, no hidden value reaches a sample, note, question or error.
	s.layout.omitHidden = s.options.Hidden != Keep
	s.layout.end = s.options.LastRow
	s.head = &head{}
	if s.Format != "JSON" {
		s.head, err = s.findHeader(ctx)
		if err != nil {
			return err
		}
	}
	if err := s.selectRows(ctx); err != nil {
		return err
	}
	if s.Rows == 0 {
		return s.explainNoRows()
	}
	if s.layout.end > 0 {
		s.addNote("Left out any rows below line %d, the last row of data.", s.layout.end)
	}
	if s.hasTrailingNotes() {
		s.askLastRow()
	}
	s.reportSubtotals()
	s.reportMerged()
	s.noteRows(s.shortRows, "Filled up %s with fewer values than the header with NULL, from line %d.")
	s.noteRows(s.repeatedHeaders, "Left out %s in which the header is repeated, from line %d.")
	if s.omittedTotals.count > 0 || len(s.subtotals.rows) == 0 { // otherwise reportSubtotals has said so
		s.noteRows(s.totalLabelRows, "Kept %s with the label of a total, from line %d. A sum may count values twice.")
	}
	if s.rowsAfterGap.count == 1 {
		s.addNote("Kept the rows after an empty one, from line %d. If they are another table, import it by itself.",
			s.rowsAfterGap.firstLine)
	}
	return s.planColumns(ctx)
}

// selectRows profiles the table's rows. Subtotals and long notes are known only at the end of a pass, so
// omitting them takes a second one.
func (s *schemaScanner) selectRows(ctx context.Context) error {
	initialPlan := *s.Plan
	err := s.profileRows(ctx)
	omitsSubtotals := s.options.Subtotals == Omit && len(s.subtotals.rows) > 0
	omitsNotes := s.options.Footer == Omit && s.hasTrailingNotes()
	if err != nil || !omitsSubtotals && !omitsNotes {
		return err
	}
	if omitsSubtotals {
		initialPlan.layout.omittedRows = s.subtotals.rows
	}
	if omitsNotes {
		initialPlan.layout.end = s.trailing.lastDataLine
	}
	*s.Plan = initialPlan
	*s = schemaScanner{Plan: s.Plan, head: s.head, subtotals: s.subtotals}
	return s.profileRows(ctx)
}

func (s *schemaScanner) profileRows(ctx context.Context) error {
	s.merged = map[int]*mergedColumn{}
	detector := newSubtotalDetector()
	tail, err := s.scanRows(ctx, detector)
	if err != nil {
		return err
	}
	if s.layout.omittedRows == nil {
		s.subtotals = detector.finish()
	}
	return s.resolveFooter(ctx, tail)
}

// explainNoRows returns the error for a table without rows, or the question
// about hidden cells if they may be the cause.
func (p *Plan) explainNoRows() error {
	if q := p.reportHidden(); q != nil {
		return q
	}
	switch first, last := p.options.FirstRow, p.options.LastRow; {
	case last > 0:
		return usererr.Errorf("The file has no rows of data from line %d to line %d.", max(first, 1), last)
	case first > 0:
		return usererr.Errorf("The file has no rows of data from line %d.", first)
	case p.HeaderRow > 0:
		return usererr.Errorf("The file has no rows below its header, %q.", p.layout.header)
	case p.Format == "JSON" || p.Format == "JSON Lines":
		return usererr.Errorf("The file has no rows.")
	case p.hidden.String() != "":
		return usererr.Errorf("The sheet has no visible rows.")
	}
	return usererr.Errorf("The file is empty.")
}

func (s *schemaScanner) noteRows(counter rowCounter, format string) {
	if counter.count > 0 {
		s.addNote(format, textutil.Pluralize(counter.count, "row"), counter.firstLine)
	}
}

// scanRows adds every row but the last maxFooterRows, which it returns, as they may be a footer.
func (s *schemaScanner) scanRows(ctx context.Context, detector *subtotalDetector) (tail []row, err error) {
	var ring [maxFooterRows]row
	seen := 0
	listBuffered := func() []row { // oldest first
		tail = tail[:0]
		for i := max(0, seen-len(ring)); i < seen; i++ {
			tail = append(tail, ring[i%len(ring)])
		}
		return tail
	}
	err = s.forEachRow(ctx, func(r row) error {
		if r.Line < s.layout.start {
			return nil
		}
		if s.layout.isRepeatedHeader(r) {
			s.repeatedHeaders.add(r)
			ring[(seen+len(ring)-1)%len(ring)].aboveHeader = true
			return nil
		}
		if s.layout.omittedRows.contains(r.index) {
			s.omittedTotals.add(r)
			return nil
		}
		s.classifyMerged(r)
		s.layout.clearRepeatedQuantities(r)
		if s.layout.omittedRows == nil {
			detector.addRow(r)
		}
		oldest := &ring[seen%len(ring)]
		if seen >= len(ring) {
			if s.mayEndAbove(*oldest) && s.startsSecondTable(listBuffered()) {
				s.endTableAt(*oldest)
				seen = 0 // the buffered rows belong to the second table
				return errStopIteration
			}
			if err := s.addRow(*oldest); err != nil {
				return err
			}
		}
		r.Cells = append(oldest.Cells[:0], r.Cells...)
		*oldest = r
		seen++
		return nil
	})
	return listBuffered(), err
}

// addRow adds r to the profiles and the sample. It returns an error if r has more values than the header.
func (s *schemaScanner) addRow(r row) error {
	if l := &s.layout; l.maxFields > 0 {
		if len(r.Cells) > l.maxFields || l.header.Line > 0 && r.width() > len(l.names) {
			return s.newTooWideError(r)
		}
		if len(r.Cells) < l.header.width() {
			s.shortRows.add(r)
		}
	}
	s.lastIndex = r.index
	s.trailing.recordRow(s.head, r)
	if r.isTotal() || r.isSubtotal() {
		s.totalLabelRows.add(r)
	}
	if s.followsGap(r) && s.mayBeHeader(r) {
		s.rowsAfterGap.add(r)
	}
	s.Rows++
	if s.Rows <= SampleRows {
		s.sample = append(s.sample, r.clone())
	}
	for i, c := range r.Cells {
		s.getProfile(i).Add(c, r.Line)
	}
	return nil
}

func (s *schemaScanner) newTooWideError(r row) error {
	columns, solution := max(len(s.layout.names), s.layout.maxFields), ""
	if s.Rows == 0 && len(r.Cells) == columns+1 {
		solution = " If each row begins with a name that has no column, as R writes them, " +
			"begin the header with a separator."
	}
	return usererr.Errorf("Line %d has %d values, but the table has %s. "+
		"A value that holds the separator (%s) must be in double quotes.%s",
		r.Line, len(r.Cells), textutil.Pluralize(columns, "column"), s.Separator, solution)
}

func (s *schemaScanner) getProfile(column int) *cell.Profile {
	if more := column + 1 - len(s.profiles); more > 0 {
		s.profiles = slices.Grow(s.profiles, more)[:column+1]
	}
	return &s.profiles[column]
}
