package textutil

import "testing"

func TestEscapeFormula(t *testing.T) {
	for _, value := range []string{
		"", " ", "5", "-5", "-0.25", "-.5", "-1.5e-10", "-9007199254740993", "a=1", "2027-01-02", "é",
	} {
		if got := EscapeFormula(value); got != value {
			t.Errorf("%q became %q", value, got)
		}
	}
	for _, value := range []string{
		"=1+1", "+1 555 0100", "-1+1", "-5\n=1", "-", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "-- a comment",
	} {
		if got := EscapeFormula(value); got != "'"+value {
			t.Errorf("%q became %q", value, got)
		}
	}
}
