package settings

import (
	"fmt"
	"testing"
	"time"
)

type testSettings struct {
	Name     string `env:"NAME"`
	Untagged string
	Enabled  bool          `env:"ENABLED"`
	Count    int           `env:"COUNT" envDefault:"3" min:"1" expected:"a whole number from 1"`
	Timeout  time.Duration `env:"TIMEOUT" envDefault:"30s" min:"1ms" max:"1h" expected:"a duration of up to 1h"`
}

func TestParseTrimsValuesAndAppliesDefaults(t *testing.T) {
	var actual testSettings
	err := Parse(map[string]string{"NAME": " a b\n", "COUNT": " ", "TIMEOUT": "1h", "": "C:"}, &actual)
	expected := testSettings{Name: "a b", Count: 3, Timeout: time.Hour}
	if err != nil || actual != expected {
		t.Errorf("got %+v, %v; expected %+v", actual, err, expected)
	}
}

func TestParseIgnoresTheProcessEnvironment(t *testing.T) {
	t.Setenv("NAME", "process")
	var actual testSettings
	err := Parse(nil, &actual)
	if err != nil || actual.Name != "" {
		t.Errorf("got %+v, %v", actual, err)
	}
}

func TestErrorNamesTheVariableAndItsValidForm(t *testing.T) {
	for _, test := range []struct{ name, value, form string }{
		{"COUNT", "two", "a whole number from 1"},
		{"COUNT", "0", "a whole number from 1"},
		{"TIMEOUT", "45", "a duration of up to 1h"},
		{"TIMEOUT", "61m", "a duration of up to 1h"},
		{"ENABLED", "maybe", "a value of type bool"},
	} {
		err := Parse(map[string]string{test.name: test.value}, &testSettings{})
		expected := test.name + " is not valid: set it to " + test.form
		if fmt.Sprint(err) != expected {
			t.Errorf("%s=%s: got %v, expected %s", test.name, test.value, err, expected)
		}
	}
}
