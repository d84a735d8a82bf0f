package main

import "strings"

// edgeValues replace an argument of any type.
var edgeValues = []string{
	`null`, `true`, `0`, `-1`, `1.5`, `""`, `"1"`, `[]`, `[null]`, `[[]]`, `[{}]`, `[""]`, `{}`, `{"a":1,"a":2}`,
	`"\ud800"`, `"\udc00\ud800"`, `"a\u0000b"`, "\"\xff\xfe\"", "\"\xed\xa0\x80\"",
	strings.Repeat("[", 900) + strings.Repeat("]", 900),
}

var edgeNumbers = []string{
	"-1", "-0", "-2147483649", "2147483647", "2147483648", "9007199254740993", "9223372036854775807",
	"-9223372036854775808",
	"9223372036854775808", "1e3", "1e400", "0.5", "1.0", strings.Repeat("9", 400),
}

var edgeStrings = []string{
	"", " ", "a", "x", "n", "0", "1", "-1", "12.50", "1e999", "NaN", "-Infinity", "99999999999999999999",
	"yes", "null", "AAAA",
	"2026-03-14", "0000-00-00", "9999-12-31T23:59:60Z", "294277-01-01", "\x00", "\xff", "\x01", "\x7f", "\u0085",
	"\n", "\r\n", "\t",
	"\u202e", "\ufeff", "\u200b", "\ufffd", "\uffff", "e\u0301", "İ", "ß", "ﷺ", "😀", "東京", "'", `"`, `\`,
	`\u0000`, "`", "%", "%00", "%ff", "%zz",
	"%s%d", "_", "*", "(", "[", "{", "$1", ".", "..", "../..", "a.b.c.d", `"a"."`, ",", ";", "|", ":", "&",
	"!a & (b", "<b>", "=1+1", "--", "/*",
	"__secret_0123456789abcdef__", "__proto__", "pg_class", "ctid", "select",
}

// plausibleStrings maps an argument's name to values that get further into a handler than edgeStrings do. Each § is
// replaced by one of edgeStrings.
var plausibleStrings = map[string][]string{
	"sql": {
		"§", "SELECT §", "SELECT $q$§$q$ AS x, 1 AS n", `SELECT 1 AS "§", 2 AS n`, "SELECT",
		"SELECT FROM generate_series(1, 3)", "SELECT $1",
		"SELECT 1 AS x, 2 AS n WHERE false", "SELECT NULL::int AS x, NULL::numeric AS n", "SELECT 1 AS x, 2 AS x",
		"SELECT 1/0", "SELECT 1; SELECT 2",
		"SELECT n AS x, n % 3 AS a, n FROM generate_series(1, 300) n",
		"SELECT 'v' || n % 40 AS x, 'w' || n % 11 AS a, -n AS n FROM generate_series(1, 300) n",
		"SELECT now() + n * interval '9 hours' AS x, n % 2 = 0 AS a, n FROM generate_series(1, 300) n",
		"SELECT x, n FROM unnest('{infinity,-infinity,4713-01-01 BC,294276-01-01,2026-01-01}'::timestamptz[], " +
			"'{NaN,Infinity,1e308,-1e308,5e-324}'::float8[]) t (x, n)",
		"SELECT x, n FROM unnest('{0001-01-01,5874897-12-31,NULL}'::date[], " +
			"'{1e1000,-1e-1000,NaN}'::numeric[]) t (x, n)",
		"SELECT x, x AS n FROM unnest('{1.7e308,-1.7e308,0}'::float8[]) x",
		"SELECT x, x AS n FROM unnest('{9223372036854775807,-9223372036854775808}'::int8[]) x",
		`SELECT '\x00ff'::bytea AS x, '{"a":"\u0000"}'::json AS a, ARRAY[1] AS n, interval '1 day', 1::money`,
		"SELECT repeat(chr(1), 30000) || n AS x, repeat('😀', 9000) || n AS a, n FROM generate_series(1, 12) n",
	},
	"x": columnNames, "y": columnNames, "series": columnNames, "size": columnNames, "sort": columnNames,
	"column": columnNames,
	"from":   {"1", "2014-01-01", "-1e308", "0001-01-01T00:00:00Z"}, "to": {"5", "2015-01-01", "1e308", "9999-12-31"},
	"source":    {"builtin"},
	"time_zone": {"UTC", "Pacific/Apia", "Local", "Asia/Kathmandu", "../UTC", "posixrules", "Europe"},
	"table":     {"imported", "chart_data.§", "pg_catalog.pg_class"},
	"text": {"x,n\n§,1\nb,2", "§,n\n1,2\n3,4", `[{"x":"§","\u0000":"\u0000"}]`, `{"x":1e999999}`,
		"x;a\n1,5;03/04/2026", "x\n§", "xmin,ctid\n1,2", "x,n\n0000-01-01,1e400"},
	"separator": {",", ";", "tab", "none"}, "encoding": {"windows-1252", "utf-16le", "replacement"},
	"name": {"a", "amount", "Accept", "Authorization", "Cookie", "Content-Type", "Content-Length",
		"Accept-Encoding"},
	"method": {"GET", "POST", "HEAD", "CONNECT", "get"},
	"url":    {"http://sample.test/§", "http://§", "http://§@sample.test", "http://sample.test:§", "http://[§]/"},
	"curl": {"curl §", "curl http://sample.test/ §",
		"curl 'http://sample.test/§' -H $'a: \\x00\\xff' -d $'\\xff'"},
	"jq": {".", ".§", "keys", `"\u0000"`, `error("\u0000")`, "error(null)", "halt_error", `[55296] | implode`,
		"nan, infinite", "$__loc__", "input", `import "a" as a; .`, `test("(")`, `"x" | tonumber`, `"x" | fromjson`,
		`"x" | todate, fromdate`},
	"data":       {"YQ==", "YQo=", "YSxiCjEsMg=="},
	"connection": {"sample"},
	"operation":  {"GET /get", "POST /post", "GET §"},
	"title":      {"A title", "A §"},
}

var columnNames = []string{"x", "n", "a"}
