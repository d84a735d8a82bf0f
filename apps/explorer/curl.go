package explorer

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/curl"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

// curlTools are the curl tools that need a store.
type curlTools struct{ services }

// secretMarker replaces each credential in an exported command.
const secretMarker = "YOUR_SECRET"

// A requestForm is a request that is not yet validated.
type requestForm struct {
	Method  string           `json:"method,omitzero" max:"30" doc:"Default POST."`
	URL     string           `json:"url" nonempty:"true"`
	Headers []httpmsg.Header `json:"headers,omitzero" max:"100"`
	Body    string           `json:"body,omitzero" max:"1000000"`
}

func (f requestForm) toRequest() (httpmsg.Request, error) {
	return httpmsg.NewRequest(cmp.Or(f.Method, http.MethodPost), f.URL, f.Headers, f.Body)
}

type importInput struct {
	Curl string `json:"curl" max:"1000000" nonempty:"true"`
}

type importResult struct {
	Missing []string    `json:"missing,omitzero"`
	Ignored []string    `json:"ignored,omitzero"`
	Form    requestForm `json:"-" view:"form"`
}

func (imported importResult) Text() string {
	if omitted := slices.Concat(imported.Missing, imported.Ignored); len(omitted) > 0 {
		return "Left out of the curl command: " + strings.Join(omitted, "; ") + "."
	}
	return ""
}

func parseCurl(command string) (importResult, error) {
	parsed, err := curl.Import(command)
	if err != nil {
		return importResult{}, app.Errorf("The curl command was not imported: %v.", err)
	}
	form := requestForm{Method: parsed.Method, URL: parsed.URL, Body: parsed.Body}
	for _, h := range parsed.Headers {
		form.Headers = append(form.Headers, httpmsg.Header(h))
	}
	return importResult{parsed.Missing, parsed.Ignored, form}, nil
}

// importCurl does not validate the request, so that the user can correct it in the card.
func importCurl(_ context.Context, _ app.Caller, in importInput) (importResult, error) {
	imported, err := parseCurl(in.Curl)
	if !utf8.ValidString(imported.Form.Body) {
		return importResult{}, app.Errorf("The curl command was not imported: its body is binary, and the card " +
			"edits only text.")
	}
	return imported, cmp.Or(err, checkResultSize(imported.Form))
}

// checkResultSize returns a user error if v is too large for one tool result.
func checkResultSize(v any) error {
	const maxChars = app.MaxResult - 9000
	encoded, err := json.Marshal(v)
	if charCount := utf8.RuneCount(encoded); charCount > maxChars {
		return app.Errorf("The request comes to %d characters. The card imports and exports curl commands of up "+
			"to %d.", charCount, maxChars)
	}
	return err
}

// parseModelRequest returns the request in f or in a curl command, and a note on what the command lost. It returns
// a user error if both are given, or if the command needs a file or variable.
func parseModelRequest(f requestForm, defaultMethod, command string) (r httpmsg.Request, note string, err error) {
	if command == "" {
		f.Method = cmp.Or(f.Method, defaultMethod)
		r, err = f.toRequest()
		return r, "", err
	}
	if f.Method+f.URL+f.Body != "" || len(f.Headers) > 0 {
		return r, "", app.Errorf("Give curl alone, or url with the other fields. Nothing was sent.")
	}
	imported, err := parseCurl(command)
	if err != nil {
		return r, "", err
	}
	if len(imported.Missing) > 0 {
		return r, "", app.Errorf("Nothing was sent. %s Porthole reads no file and expands nothing: write the "+
			"values into the command, or drop a header that its connection adds (see describe_api).", imported.Text())
	}
	r, err = imported.Form.toRequest()
	return r, imported.Text(), err
}

type exportResult struct {
	Note    string `json:"note,omitzero"`
	Command string `json:"-" view:"command"`
}

func (result exportResult) Text() string {
	return strings.TrimSpace("The curl command is for the card. " + result.Note)
}

func (s curlTools) exportCurl(
	ctx context.Context, caller app.Caller, in requestForm,
) (result exportResult, err error) {
	r, err := in.toRequest()
	if err != nil {
		return result, err
	}
	target, err := s.connections.ResolveTarget(ctx, caller, r.URL)
	if err != nil {
		return result, err
	}
	masked := s.exchanges.MaskForExport(caller, r)
	r.Headers = masked.Headers
	for _, name := range target.SecretNames {
		r.Headers = httpmsg.RemoveHeader(r.Headers, name)
		r.Headers = append(r.Headers, httpmsg.Header{Name: name, Value: secretMarker})
	}
	out := curl.Request{Method: r.Method, URL: masked.URL, Body: string(masked.Body)}
	for _, h := range r.Headers {
		out.Headers = append(out.Headers, curl.Header(h))
	}
	result.Command, err = curl.Export(out)
	if err != nil {
		return result, app.Errorf("This request cannot be a curl command: %v.", err)
	}
	result.Command = credential.ReplacePlaceholders(result.Command, secretMarker)
	if strings.Contains(result.Command, secretMarker) {
		result.Note = "Put your own credential in place of each " + secretMarker + "."
	}
	return result, checkResultSize(result.Command)
}
