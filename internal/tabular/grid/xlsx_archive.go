package grid

import (
	"archive/zip"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// Limits on time and memory, each well above what spreadsheets write.
const (
	// Sheets compress about 10 to 1, and a zip bomb 1,000 to 1. maxRatio does not apply below
	// ratioExemptBytes.
	maxRatio         = 200
	ratioExemptBytes = 64 << 20

	maxDirectoryBytes = 4 << 20  // the zip's central directory
	maxTokenBytes     = 1 << 20  // a tag or a text; an Excel cell holds 32,767 characters
	maxMetadataBytes  = 32 << 20 // a part other than a sheet or the shared strings
	maxDefinitions    = 1 << 17  // parts, styles or number formats; Excel allows 65,490 styles
)

var errReadLimit = errors.New("read limit exceeded")

func newCorruptError(cause string) error {
	return usererr.Errorf("The workbook is damaged: %s. Open it in a spreadsheet and save it again, as xlsx or CSV.",
		cause)
}

// An archive is a workbook's zip file.
type archive struct {
	files map[string]*zip.File // by normalizePartName
	limit int64                // of uncompressed bytes
}

func normalizePartName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func openArchive(r io.ReaderAt, size, maxUncompressedBytes int64) (*archive, error) {
	file := &limitedReaderAt{r: r, remaining: maxDirectoryBytes}
	z, err := zip.NewReader(file, size)
	switch {
	case errors.Is(err, errReadLimit):
		return nil, usererr.Errorf("This zip archive has too many files to be a workbook.")
	case err != nil:
		return nil, translateZipError(err)
	}
	file.unlimited = true
	z.RegisterDecompressor(zip.Deflate, flate.NewReader) // faster than compress/flate

	a := &archive{files: map[string]*zip.File{},
		limit: min(maxUncompressedBytes, max(ratioExemptBytes, size*maxRatio))}
	// The stated sizes can be trusted, as archive/zip reads no further.
	left := uint64(max(a.limit, 0))
	for _, f := range z.File {
		if f.UncompressedSize64 > left {
			return nil, a.newTooLargeError()
		}
		left -= f.UncompressedSize64
		a.files[normalizePartName(f.Name)] = f
	}
	return a, nil
}

func (a *archive) newTooLargeError() error {
	return usererr.Errorf("The file unpacks to more than %d MiB, which is the limit for this workbook. "+
		"Save the sheet as CSV.", a.limit>>20)
}

// translateZipError converts a format or size error to a *usererr.Error, and returns other errors
// unchanged.
func translateZipError(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, errReadLimit):
		return usererr.Errorf("The workbook has a value of more than %d MiB, which no spreadsheet allows. "+
			"Save the data as CSV.", maxTokenBytes>>20)
	case errors.Is(err, zip.ErrAlgorithm):
		return newCorruptError("it is packed or encrypted in an unusual way")
	case corrupt, errors.Is(err, zip.ErrFormat), errors.Is(err, zip.ErrChecksum), errors.Is(err, io.ErrUnexpectedEOF),
		errors.Is(err, io.EOF):
		return newCorruptError("it is cut short or cannot be unpacked")
	}
	return err
}

func (a *archive) openFile(name string) (io.ReadCloser, error) {
	f := a.files[name]
	if f == nil {
		return nil, newCorruptError("a part of it is missing")
	}
	r, err := f.Open()
	return r, translateZipError(err)
}

func (a *archive) open(name string) (*part, error) {
	r, err := a.openFile(name)
	if err != nil {
		return nil, err
	}
	return newPart(r, r), nil
}

// scan calls visit for each start tag of a part of at most maxMetadataBytes.
func (a *archive) scan(name string, visit func(*part) error) error {
	if f := a.files[name]; f != nil && f.UncompressedSize64 > maxMetadataBytes {
		return usererr.Errorf("The workbook has more than %d MiB of styles or settings. Save the sheet as CSV.",
			maxMetadataBytes>>20)
	}
	p, err := a.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = p.Close() }()
	for p.nextDescendant(0) {
		if err := visit(p); err != nil {
			return err
		}
	}
	return p.err
}

// A part iterates over XML by local names, so that prefixes and strict OOXML's namespaces are ignored. It
// stops at the first error, and stores it in err.
type part struct {
	io.Closer
	scanner
	err   error
	depth int // of the open element; the root's is 1
}

func newPart(r io.Reader, c io.Closer) *part { return &part{Closer: c, r: r} }

func (p *part) nextToken() token {
	if p.err != nil {
		return noToken
	}
	t, err := p.next()
	switch {
	case t == startTag:
		p.depth++
	case t == endTag:
		p.depth--
	case err == nil:
	case !errors.Is(err, io.EOF):
		p.err = translateZipError(err)
	case p.depth > 0:
		p.err = errInvalidXML
	}
	return t
}

// nextDescendant advances to the next start tag inside the element that is open at depth, and reports
// whether there is one. Depth 0 is the whole part.
func (p *part) nextDescendant(depth int) bool {
	for depth == 0 || p.depth >= depth {
		if t := p.nextToken(); t == startTag || t == noToken {
			return t == startTag
		}
	}
	return false
}

// appendText reads the rest of the open element, and appends its text to b.
func (p *part) appendText(b []byte) []byte {
	for depth := p.depth; p.depth >= depth; {
		if t := p.nextToken(); t == noToken {
			break
		} else if t == charData {
			b = append(b, p.text...)
			if len(b) > maxTokenBytes {
				p.err = translateZipError(errReadLimit)
			}
		}
	}
	return b
}

func (p *part) attr(name string) string {
	for _, a := range p.attrs {
		if a.name == name {
			return a.value
		}
	}
	return ""
}

func (p *part) isAttrTrue(name string) bool { return p.attr(name) == "1" || p.attr(name) == "true" }

// A limitedReaderAt returns errReadLimit once it has read its remaining bytes, unless it is unlimited.
type limitedReaderAt struct {
	r         io.ReaderAt
	remaining int
	unlimited bool
}

func (a *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, zip.ErrFormat
	}
	if !a.unlimited {
		a.remaining -= len(p)
		if a.remaining < 0 {
			return 0, errReadLimit
		}
	}
	return a.r.ReadAt(p, offset)
}
