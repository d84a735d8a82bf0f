package table

import (
	"encoding/json/v2"
	"strings"
	"testing"
)

// The tests of package source compare each type with Postgres. These cover what a test cluster cannot produce.

func TestMoneyInOtherLocales(t *testing.T) {
	for _, c := range []struct {
		text     string
		scale    int
		expected string
	}{
		{"-$1,234.50", 2, "-1234.50"}, {"($0.05)", 2, "-0.05"}, {"-1.234,50 €", 2, "-1234.50"},
		{"kr. 1.234,50-", 2, "-1234.50"}, {"−1\u202f234,50 kr", 2, "-1234.50"}, {"CHF 1’234.50", 2, "1234.50"},
		{"₹12,34,567.00", 2, "1234567.00"}, {"￥-1,234", 0, "-1234"}, {"د.ك. 0.005", 3, "0.005"},
	} {
		column := NewColumn("amount", ValueType{Base: BaseMoney, Scale: c.scale})
		if got := string(column.AppendDecimal(nil, []byte(c.text))); got != c.expected {
			t.Errorf("AppendDecimal(%q) = %s, expected %s", c.text, got, c.expected)
		}
	}
}

func TestFormatDuration(t *testing.T) {
	column := NewColumn("delay", ValueType{Base: BaseInterval})
	for decimal, expected := range map[string]string{
		"183600": "2 days 03:00:00", "86400": "1 day", "0": "00:00:00", "-0.0000001": "00:00:00",
		"-90000.25": "-1 days -01:00:00.25", "86399.9999999": "1 day", "1.5e+03": "00:25:00", "Infinity": "Infinity",
	} {
		if got := column.FormatDecimal(decimal); got != expected {
			t.Errorf("FormatDecimal(%s) = %q, expected %q", decimal, got, expected)
		}
	}
}

func TestKeyIsCanonicalAndDoesNotAllocate(t *testing.T) {
	for _, c := range []struct {
		base             Base
		value, canonical string
	}{
		{BaseNumber, "19.00", "19"}, {BaseNumber, "100", "100"}, {BaseNumber, "-0", "0"},
		{BaseText, "Ab ", "Ab "}, {BaseChar, "Ab ", "Ab"}, {BaseInterval, "1 day 00:00:01.5", "86401.5"},
		{BaseCIText, strings.Repeat("É", 50), strings.Repeat("é", 50)}, {BaseInterval, "-infinity", "-Infinity"},
	} {
		column, value := NewColumn("x", ValueType{Base: c.base}), []byte(c.value)
		if column.Key(value) != KeyOf([]byte(c.canonical)) || column.Key(nil) != 0 {
			t.Errorf("%s: Key(%q) is not KeyOf(%q), or Key(nil) is not 0", c.base, c.value, c.canonical)
		}
		buffer := make([]byte, 0, 128)
		count := testing.AllocsPerRun(10, func() {
			column.Key(value)
			column.AppendDecimal(buffer, value)
		})
		if count != 0 {
			t.Errorf("%s: %q took %v allocations", c.base, c.value, count)
		}
	}
}

func TestColumnWithoutType(t *testing.T) {
	var columns []Column
	const stored = `[{"name":"n","kind":"number"},{"name":"t","kind":"text"}]`
	if err := json.Unmarshal([]byte(stored), &columns); err != nil {
		t.Fatal(err)
	}
	number, text := columns[0], columns[1]
	if number.Key([]byte("19.0")) != KeyOf([]byte("19.0")) {
		t.Error("a stored key no longer matches its value")
	}
	if number.Compare([]byte("9"), []byte("10")) >= 0 || text.Compare([]byte("a"), []byte("B")) >= 0 {
		t.Error("expected 9 before 10, and a before B")
	}
	if !number.Accepts(NewColumn("n", ValueType{Base: BaseNumber})) ||
		!text.Accepts(NewColumn("t", ValueType{Base: BaseMoney})) {
		t.Error("a rerun of the same query is rejected")
	}
	if number.Accepts(NewColumn("n", ValueType{Base: BaseText})) {
		t.Error("a number column accepts text")
	}
}

func TestWindowSortsByType(t *testing.T) {
	columns := []Column{NewColumn("amount", ValueType{Base: BaseMoney, Scale: 2})}
	snapshot := &Snapshot{Columns: columns}
	for _, value := range [][]byte{[]byte("$900.00"), nil, []byte("$85.00"), []byte("$12,000.00"), []byte("-$5.00")} {
		snapshot.Data = appendRow(snapshot.Data, [][]byte{value})
	}
	for isDescending, expected := range map[bool][]int{false: {4, 2, 0, 3, 1}, true: {3, 0, 2, 4, 1}} {
		for offset, expectedRow := range expected {
			window := Window{Offset: offset, Limit: 1, Sort: "amount", Descending: isDescending}
			records, _, err := window.Read(columns, snapshot.Rows())
			if err != nil || records[0].Row != expectedRow {
				t.Errorf("%+v: got %v, %v, expected row %d", window, records, err, expectedRow)
			}
		}
	}
}
