package limits

import (
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
)

var approvalTrials = map[string]func(*trial){
	"approval-details-size": func(r *trial) {
		details := func(text string) args { return args{"title": "Refund", "details": text} }
		r.Call("request_approval", details(strings.Repeat("&", (r.limit-100)/len("&amp;"))))
		r.Refuses("request_approval", details(strings.Repeat(">", 9999)+"x"), "details")
		r.Refuses("request_approval",
			details(strings.Repeat("|a", 1000)+"\n"+strings.Repeat("|-", 1000)+strings.Repeat("\nb", 2900)), "details")
	},
	"approval-fields-size": func(r *trial) {
		r.Call("request_approval", makeFieldArgs("long_text", makeFiller(r.limit-r.figures[1]-50)))
		r.Refuses("request_approval", makeFieldArgs("long_text", makeFiller(farFactor*r.limit)), fmt.Sprint(r.limit))
	},
	"approval-decimal-digits": func(r *trial) {
		digits := strings.Repeat("9", r.limit)
		r.Call("request_approval", makeFieldArgs("decimal", digits+"."+digits)).Says(digits + "." + digits)
		r.Refuses("request_approval", makeFieldArgs("decimal", strings.Repeat(digits, farFactor)),
			fmt.Sprint(r.limit, " digits"))
	},
}

func makeFieldArgs(kind, value string) args {
	return args{"title": app.NewID(), "fields": []args{{"name": "amount", "type": kind, "value": value}}}
}
