package explorer

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestDescribeOperations(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	_, err := s.Run("Bearer sesame\n", "connection", "add", "shop", "https://api.example.test", "--secret-header",
		"Authorization",
		"--openapi", "openapi/testdata/shop.yaml", "--users", "admin")
	if err != nil {
		t.Fatal(err)
	}
	admin, member := s.Person("ada@example.test", app.Admin), s.Person("max@example.test", app.Member)
	admin.Call("describe_api", nil).Says("shop: https://api.example.test (writes: confirm), 2 documented "+
		"operations. Porthole adds Authorization\n", "7 documented")
	admin.Call("describe_api", args{"search": "Orders"}).
		Says("3 of 3", "shop: GET /orders - List", "sample: POST /post", "outside content")
	for _, in := range []args{{"search": "create a new order"}, {"operation": "createOrder"},
		{"connection": "shop", "operation": "POST /orders"}} {
		admin.Call("describe_api", in).
			Says("URL: https://api.example.test/v1/orders\n", "query limit*", "parent: Order (as above)", "End of ")
	}
	admin.Call("describe_api", args{"search": "100%_"}).Says("No operation")

	member.Refuses("describe_api", args{"connection": "shop"}, "no connection named")
	member.Refuses("describe_api", args{"operation": "createOrder"}, "no operation")
	member.Refuses("start_operation", args{"connection": "shop", "operation": "createOrder"}, "no connection named")
	member.Refuses("start_operation", args{"connection": "", "operation": "createOrder"})
	if list := apptest.As[operationList](member.Call("search_operations", args{"search": "order"})); list.Total != 1 {
		t.Errorf("a member found %d operations, expected only the sample's", list.Total)
	}
}

func TestBadDocumentAddsNoConnection(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	_, err := s.Run("", "connection", "add", "shop", "https://api.example.test", "--openapi", "describe.go")
	if err == nil || !strings.Contains(err.Error(), "The OpenAPI document cannot be used") {
		t.Errorf("got %v", err)
	}
	s.Refuses("describe_api", args{"connection": "shop"}, "no connection named")
}
