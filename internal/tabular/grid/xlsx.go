package grid

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// MaxUncompressedBytes is the maximum uncompressed size of an uploaded workbook. Reading that much takes
// about half of a tool call's timeout.
const MaxUncompressedBytes = 1 << 30

// A Sheet is a non-empty worksheet.
type Sheet struct {
	Name   string
	Hidden bool
}

// A Workbook is an open xlsx file.
//
// It parses the parts itself, because excelize streams cells without their type or number format, which
// distinguishes dates from numbers, and loads the whole sheet to provide either.
type Workbook struct {
	archive *archive
	sheets  []Sheet
	parts   map[string]string  // by sheet name
	merges  map[string][]merge // by sheet name, filled by Read
	strings sharedStrings
	formats []numberFormat // by style index

	date1904     bool
	uncalculated bool // fullCalcOnLoad: formula values may be missing
}

// OpenWorkbook opens an xlsx file whose uncompressed size is at most [MaxUncompressedBytes].
func OpenWorkbook(r io.ReaderAt, size int64) (*Workbook, error) {
	return OpenWorkbookWithLimit(r, size, MaxUncompressedBytes)
}

// OpenWorkbookWithLimit is [OpenWorkbook] with another size limit. With any limit, it rejects a file whose
// compression ratio indicates a zip bomb.
func OpenWorkbookWithLimit(r io.ReaderAt, size, maxUncompressedBytes int64) (*Workbook, error) {
	archive, err := openArchive(r, size, maxUncompressedBytes)
	if err != nil {
		return nil, err
	}
	w := &Workbook{archive: archive, parts: map[string]string{}, merges: map[string][]merge{}}
	if err := w.load(); err != nil {
		_ = w.Close()
		return nil, err
	}
	return w, nil
}

// Sheets returns the non-empty worksheets, in tab order.
func (w *Workbook) Sheets() []Sheet { return w.sheets }

// Read returns a reader of the non-empty rows of sheet. The caller must close it.
func (w *Workbook) Read(sheet string) (Reader, error) {
	name, ok := w.parts[sheet]
	if !ok {
		return nil, usererr.Errorf("The workbook has no sheet %q.", sheet)
	}
	if _, known := w.merges[sheet]; !known {
		found, err := readMerges(w.archive, name)
		if err != nil {
			return nil, err
		}
		w.merges[sheet] = found
	}
	part, err := w.archive.open(name)
	if err != nil {
		return nil, err
	}
	return &SheetReader{book: w, name: sheet, part: part, merges: merges{w.merges[sheet], map[int]openMerge{}}}, nil
}

// Close removes the workbook's temporary files. It does not close the underlying file.
func (w *Workbook) Close() error { return w.strings.close() }

func (w *Workbook) load() error {
	main, err := w.archive.findMainPart()
	if err != nil {
		return err
	}
	links, err := w.archive.readRelationships(main)
	if err != nil {
		return err
	}
	if name := links.find("styles"); name != "" {
		w.formats, err = readFormats(w.archive, name)
		if err != nil {
			return err
		}
	}
	if name := links.find("sharedStrings"); name != "" {
		if err := w.strings.load(w.archive, name); err != nil {
			return err
		}
	}
	seen := map[string]bool{}
	return w.archive.scan(main, func(p *part) error {
		switch p.name {
		case "workbookPr":
			w.date1904 = w.date1904 || p.isAttrTrue("date1904")
		case "calcPr":
			w.uncalculated = p.isAttrTrue("fullCalcOnLoad")
		case "sheet":
			link, ok := links[p.attr("id")]
			if !ok && p.attr("id") != "" || ok && seen[link.target] {
				return newCorruptError("its list of sheets is wrong")
			}
			seen[link.target] = true
			if link.kind == "worksheet" {
				return w.addSheet(Sheet{
					Name:   unescape(p.attr("name")),
					Hidden: slices.Contains([]string{"hidden", "veryHidden"}, p.attr("state")),
				}, link.target)
			}
		}
		return nil
	})
}

func (w *Workbook) addSheet(sheet Sheet, name string) error {
	if _, taken := w.parts[sheet.Name]; taken {
		return newCorruptError("two sheets have one name")
	}
	part, err := w.archive.open(name)
	if err != nil {
		return err
	}
	rows := &SheetReader{book: w, name: sheet.Name, part: part}
	// Read reports any other error, so that one invalid sheet does not block the others.
	if _, err := rows.Next(); !errors.Is(err, io.EOF) {
		w.sheets = append(w.sheets, sheet)
	}
	w.parts[sheet.Name] = name
	return rows.Close()
}

// findMainPart returns the name of the workbook part, or an error that says what kind of zip file this is.
func (a *archive) findMainPart() (string, error) {
	links, err := a.readRelationships("")
	if err != nil {
		return "", err
	}
	main := links.find("officeDocument")
	switch {
	case path.Ext(main) == ".bin":
		return "", usererr.Errorf("This is a binary workbook (xlsb). In Excel, save it as xlsx or CSV.")
	case strings.HasPrefix(main, "word/"), strings.HasPrefix(main, "ppt/"):
		return "", usererr.Errorf("This is a Word or PowerPoint file. Copy its table into a spreadsheet, " +
			"and save that as xlsx or CSV.")
	case main != "":
		return main, nil
	case a.files["content.xml"] != nil:
		return "", usererr.Errorf("This is an OpenDocument file, such as ods. Save it as xlsx or CSV.")
	case a.files["index/document.iwa"] != nil, a.files["index.zip"] != nil:
		return "", usererr.Errorf("This is an Apple Numbers file. Export it as Excel (xlsx) or CSV.")
	}
	return "", usererr.Errorf("This is a zip archive, not a workbook. Unpack it, and import the CSV, " +
		"xlsx or JSON file inside.")
}

// relationships are a part's OOXML relationships, by id.
type relationships map[string]relationship

type relationship struct {
	kind   string // the end of its type, which strict and transitional OOXML share
	target string // a part's name
}

func (l relationships) find(kind string) string {
	for _, link := range l {
		if link.kind == kind {
			return link.target
		}
	}
	return ""
}

// readRelationships returns the relationships of the part from, or of the package if from is empty.
func (a *archive) readRelationships(from string) (relationships, error) {
	dir, base := path.Split(from)
	name, found := dir+"_rels/"+base+".rels", relationships{}
	if from == "" && a.files[name] == nil {
		return found, nil
	}
	return found, a.scan(name, func(p *part) error {
		if p.name != "Relationship" {
			return nil
		}
		target := strings.ReplaceAll(p.attr("Target"), `\`, "/")
		if !path.IsAbs(target) {
			target = path.Join(dir, target)
		}
		found[p.attr("Id")] = relationship{path.Base(p.attr("Type")), normalizePartName(target)}
		if len(found) > maxDefinitions {
			return newCorruptError("it has too many parts")
		}
		return nil
	})
}
