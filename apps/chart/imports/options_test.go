package imports

import (
	"encoding/json/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/porthole-mcp/porthole/internal/schema"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

func TestEveryOptionHasAFlag(t *testing.T) {
	set := pflag.NewFlagSet("import", pflag.ContinueOnError)
	new(importFlags).register(set)
	flagNames := map[string]string{"columns": "", "column": "", "name": "rename"} // "" for a field without a flag
	for _, optionsType := range []reflect.Type{
		reflect.TypeFor[tabular.Options](), reflect.TypeFor[tabular.ColumnOptions](),
	} {
		for _, field := range schema.Fields(optionsType) {
			name, isSpecial := flagNames[field.Name]
			if !isSpecial {
				name = strings.ReplaceAll(field.Name, "_", "-")
			}
			if name != "" && set.Lookup(name) == nil {
				t.Errorf("the option %q has no flag --%s", field.Name, name)
			}
		}
	}
}

func TestStoredOptionsEqualTheirFlags(t *testing.T) {
	const stored = `{"sheet":"Q1","encoding":"big5","separator":";","header_row":0,"first_row":2,"last_row":9,
		"footer":"omit","subtotals":"keep","hidden":"omit","merged":"once",
		"columns":[{"column":"a=b","name":"n","type":"date","decimal":"point","date_order":"mdy","invalid":"null"}],
		"decimal":"comma","date_order":"dmy"}`
	var expected tabular.Options
	if err := json.Unmarshal([]byte(stored), &expected, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}

	var flags importFlags
	set := pflag.NewFlagSet("import", pflag.ContinueOnError)
	flags.register(set)
	err := set.Parse(strings.Fields(`--sheet Q1 --encoding big5 --separator ; --header-row 0 --first-row 2
		--last-row 9 --footer OMIT --subtotals keep --hidden omit --merged once --decimal comma --date-order dmy
		--rename a=b=n --type a=b=date --decimal a=b=point --date-order a=b=mdy --invalid a=b=null`))
	if err != nil || len(flags.errs) > 0 {
		t.Fatal(err, flags.errs)
	}
	if !reflect.DeepEqual(flags.options, expected) {
		t.Errorf("got %+v, expected %+v", flags.options, expected)
	}
}
