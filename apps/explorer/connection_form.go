package explorer

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

// A connectionForm is the state of the form that adds or changes a connection.
type connectionForm struct {
	connection.Listing
	NewHeader string
	// DroppedHeaders has the secret headers whose "Stop sending" is checked.
	DroppedHeaders map[string]bool
	// Resubmit has the secret and file fields of a rejected form. The page cannot contain their values, so the next
	// submission must supply each again or list it under "omit".
	Resubmit map[string]bool
}

// parseConnectionForm returns the edit that r asks for, and the form to render if that edit is rejected.
func parseConnectionForm(r *http.Request) (form connectionForm, edit connection.Edit, err error) {
	const maxMemoryBytes = 1 << 20 // a larger file is buffered on disk
	err = r.ParseMultipartForm(maxMemoryBytes)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return form, edit, app.Errorf("The form is over the limit of %d MiB.", tooLarge.Limit>>20)
	}
	getField := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	form = connectionForm{NewHeader: getField("header"), DroppedHeaders: map[string]bool{},
		Resubmit: map[string]bool{}}
	form.Name, form.BaseURL = getField("name"), getField("url")
	form.Writes, form.Users = connection.WriteRule(getField("writes")), getField("users")
	edit = connection.Edit{Writes: form.Writes, Approvers: &form.Approvers, Users: &form.Users,
		DroppedSecrets: r.PostForm["drop"]}
	for _, name := range edit.DroppedSecrets {
		form.DroppedHeaders[name] = true
	}

	edit.OpenAPI, err = readFormFile(r, "openapi")
	if err != nil {
		return form, edit, err
	}
	form.Resubmit["openapi"] = edit.OpenAPI != nil
	form.Resubmit["secret"] = getField("secret") != ""
	for _, key := range slices.Sorted(maps.Keys(r.PostForm)) {
		name, isRotation := strings.CutPrefix(key, "rotate:")
		if isRotation && getField(key) != "" {
			edit.Secrets = append(edit.Secrets, httpmsg.Header{Name: name, Value: getField(key)})
			form.Resubmit[key] = true
		}
	}
	omitted := r.PostForm["omit"]
	if form.Resubmit["secret"] || form.NewHeader != "" && !slices.Contains(omitted, "secret") {
		edit.Secrets = append(edit.Secrets, httpmsg.Header{Name: form.NewHeader, Value: getField("secret")})
	}
	for _, key := range r.PostForm["resubmit"] {
		if !form.Resubmit[key] && !slices.Contains(omitted, key) {
			form.Resubmit[key] = true
			err = app.Errorf("A secret or document from the rejected form is missing. " +
				"Supply each marked field again, or check “Continue without it”.")
		}
	}
	if form.Writes == connection.Review {
		var parseErr error
		form.Approvers, parseErr = strconv.Atoi(cmp.Or(getField("approvers"), "0"))
		if parseErr != nil {
			return form, edit, app.Errorf("Approvers must be a whole number.")
		}
	}
	return form, edit, err
}

// readFormFile returns the content of the file in field, or nil if r has none.
func readFormFile(r *http.Request, field string) ([]byte, error) {
	if r.MultipartForm == nil || len(r.MultipartForm.File[field]) == 0 {
		return nil, nil
	}
	defer r.MultipartForm.RemoveAll() //nolint:errcheck // net/http does so only for the request that it made
	file, _, err := r.FormFile(field)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
