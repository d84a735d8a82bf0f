package httpmsg

import (
	"strings"
	"testing"
)

func TestDownloadFilename(t *testing.T) {
	for disposition, expected := range map[string]string{
		`attachment; filename="orders.csv"`:                            "orders.csv",
		`attachment; filename*=UTF-8''%E6%9D%B1.csv; filename="a.csv"`: "東.csv",
		`attachment; filename*=iso-8859-1'en'%A3.csv`:                  "£.csv",
		`attachment; FILENAME=Q1 report.xlsx`:                          "Q1 report.xlsx",
		`attachment; filename="../../.profile"`:                        "profile",
		`attachment; filename*=utf-8''a%E2%80%AE%0Ab.csv`:              "a__b.csv",
		`inline; filename="page.HTML. "`:                               "page.HTML.txt",
		`attachment; filename=nul.csv`:                                 "_nul.csv",
		`attachment; filename=".."`:                                    "response-ID.csv",
		`attachment; filename=` + strings.Repeat("a", 300) + ".csv":    strings.Repeat("a", 196) + ".csv",
	} {
		r := Response{Headers: []Header{{Name: "Content-Disposition", Value: disposition}}, MediaType: "text/csv"}
		if actual := r.GetFilename("ID"); actual != expected {
			t.Errorf("%s: got %q, expected %q", disposition, actual, expected)
		}
	}
}
