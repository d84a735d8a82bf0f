package chart

import (
	"net/http"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestExportKeepsQuantitiesAndProtectsText(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	id := s.Call("visualize_data", apptest.Args{"type": "table", "sql": `
		SELECT 'Köln' AS city, (-1200.5)::money AS refund, interval '-1 day 2 hours' AS delay,
			interval '-90 minutes' AS lag, '-Infinity'::float8 AS low, '-$5+A1' AS "=note"`}).ID()
	const expected = "city,refund,delay,lag,low,'=note\n" +
		`Köln,"-$1,200.50",-1 days +02:00:00,-01:30:00,-Infinity,'-$5+A1` + "\n"
	if got := apptest.As[export](s.Call("export_chart", exportInput{ID: id})).CSV; got != expected {
		t.Errorf("export_chart returned %q, expected %q", got, expected)
	}
	if got := s.Get("/chart/" + id + "/export.csv").Is(http.StatusOK).Body; got != "\xef\xbb\xbf"+expected {
		t.Errorf("the download is %q, expected a BOM and %q", got, expected)
	}
}
