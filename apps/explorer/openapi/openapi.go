// Package openapi parses an OpenAPI 2.0, 3.0 or 3.1 document, in JSON or YAML,
// into operations that are ready to show. It opens no file and no URL.
//
// It reads the document as a plain tree. A typed model would refuse a whole
// document for one misplaced keyword, and round the numbers in its examples.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// MaxSize is the limit on a document, in bytes.
const MaxSize = 32 << 20

const (
	maxOperations = 20_000

	// References let a small document cause unbounded work, so work is counted in steps.
	// Retained memory counts too, at about three bytes a step.
	maxWork   = 40_000_000
	valueCost = 50
	keyCost   = 10

	maxYAMLIndicators = 350_000
)

var errTooComplex = errors.New("it has too many values, once its references are followed: remove the paths that " +
	"you do not need")

// An Operation is one method at one path.
type Operation struct {
	Method, Path string
	Server       string // the URL that Path is relative to, which may itself be relative
	ID, Summary  string
	Keywords     string // additional search terms
	Detail       string // its parameters, body and responses, in a few thousand characters
	Start        Start
}

// A Start is the minimal request for an operation. A value that the
// document has no example for is written as {name}.
type Start struct {
	Query   string      `json:"query"` // empty, or from the "?" on
	Headers [][2]string `json:"headers"`
	Body    string      `json:"body"`
}

type parser struct {
	root    *node
	work    int
	schemas map[*node]*node // see [parser.mergeSchema]
	labels  map[labelKey]typeLabel
}

// chargeWork adds steps to the work done, and reports whether the total is within maxWork.
func (d *parser) chargeWork(steps int) bool {
	d.work += steps
	return d.work <= maxWork
}

var methods = []string{"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY"}

// Parse returns a document's operations, in its order. An error is a clause
// about the document that its author can act on.
func Parse(document []byte) (operations []Operation, err error) {
	if len(document) > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)
	}
	d := &parser{schemas: map[*node]*node{}, labels: map[labelKey]typeLabel{}}
	d.root, err = d.parse(document)
	if err != nil {
		return nil, err
	}
	version := strings.TrimSpace(cmp.Or(d.root.getString("openapi"), d.root.getString("swagger")))
	switch major, _, _ := strings.Cut(version, "."); {
	case !d.chargeWork(0):
		return nil, errTooComplex
	case version == "":
		return nil, errors.New(`it has no "openapi" or "swagger" version at its top level`)
	case major != "2" && major != "3":
		return nil, fmt.Errorf("its version is %.20q, and not 2.0, 3.0 or 3.1", version)
	}
	for path, item := range d.root.get("paths").all() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item = d.resolve(item)
		if item.get("$ref") != nil {
			return nil, fmt.Errorf("the path %.200s refers to %.200q, which is not in it: bundle it into one file",
				path, item.getString("$ref"))
		}
		for method, op := range item.all() {
			method = strings.ToUpper(method)
			if d.chargeWork(1) && slices.Contains(methods, method) {
				o := d.buildOperation(method, path, item, d.resolve(op))
				d.chargeWork((len(o.Keywords) + len(o.Detail) + len(o.Start.Query) + len(o.Start.Body)) / 3)
				operations = append(operations, o)
			}
		}
		if len(operations) > maxOperations {
			return nil, fmt.Errorf("it has more than the limit of %d operations", maxOperations)
		}
		if !d.chargeWork(0) {
			return nil, errTooComplex
		}
	}
	if len(operations) == 0 {
		return nil, errors.New(`it has no operations under "paths"`)
	}
	return operations, nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolve returns the target of n's $ref, or n. An external, dangling or circular reference stays unresolved.
func (d *parser) resolve(n *node) *node {
	for range 20 {
		pointer, inside := strings.CutPrefix(n.getString("$ref"), "#/")
		if !inside || !d.chargeWork(1+len(pointer)/64) {
			break
		}
		target := d.root
		for key := range strings.SplitSeq(pointer, "/") {
			if plain, err := url.PathUnescape(key); err == nil {
				key = plain
			}
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(target.list()) {
				target = target.items[i]
			} else {
				target = target.get(pointerEscapes.Replace(key))
			}
		}
		if target == nil {
			break
		}
		n = target
	}
	return n
}

// truncateLine returns up to maxChars characters of s, on one line.
func truncateLine(s string, maxChars int) string {
	return textutil.ToSafeLine(textutil.Truncate(s, maxChars))
}
