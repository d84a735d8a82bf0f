package grid

import "testing"

func TestFormatUnits(t *testing.T) {
	for code, expected := range map[string]string{
		`[$$-1009]#,##0.00`:    "5 CAD",
		`#,##0.00\ [$$-C0C]`:   "5 CAD",
		`[$$-en-CA]#,##0.00`:   "5 CAD",
		`[$$-409]#,##0.00`:     "5 USD",
		`[$$-2009]#,##0.00`:    "5 $ (locale 2009)",
		`"$"#,##0.00`:          "5 $",
		`"$"#,##0.00" CAD"`:    "5 CAD",
		`[$¥-804]0`:            "5 CNY",
		`0\ [$kr.-406]`:        "5 DKK",
		`[$R-1C09]\ 0`:         "5 R",
		`0.00\ "TRY"`:          "5 TRY",
		`0.0"%"`:               "5 %",
		`0.0\%`:                "5 %",
		`0 "kg"`:               "5 kg",
		`#,##0.0\ \l\b`:        "5 lb",
		`General" sq ft"`:      "5 sq ft",
		`0.0"°C"`:              "5 °C",
		`"$"0.00" per hour"`:   "5 $ per hour",
		`0.0,,"M"`:             "5",
		`"$"#,##0,"K"`:         "5 $",
		`[=1]0" day";0" days"`: "5",
		`"Week "0`:             "5",
		`0.0%`:                 "500%",
		`[$-409]#,##0.00`:      "5",
		`#,##0.00\ [$€-de-DE]`: "5 €",
	} {
		actual := parseFormat(code).toCell("5", false)
		if actual.Text != expected || !actual.Number {
			t.Errorf("format %s gives %+v, expected the number %q", code, actual, expected)
		}
	}
}
