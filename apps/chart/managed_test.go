//go:build unix

package chart

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// createManagedOwner returns the URL of a login like a managed service's: it owns the database at adminURL and
// creates roles, but is no superuser.
func createManagedOwner(t *testing.T, adminURL string) string {
	t.Helper()
	return createLogin(t, adminURL, "owner", "ALTER ROLE ROLE_ CREATEROLE; ALTER DATABASE DATABASE_ OWNER TO ROLE_")
}

func startTeamWith(t *testing.T, settings map[string]string) *apptest.Server {
	t.Helper()
	settings["PORTHOLE_URL"] = apptest.OwnURL
	return apptest.StartWith(t, settings, App)
}

func assertSamplesAreReadable(t *testing.T, s *apptest.Server) {
	t.Helper()
	s.Call("query_data", newQueryInput(datasource.BuiltinName, "SELECT count(*) FROM penguins")).Says("344")
}

func assertFinding(t *testing.T, finding diagnostic.Finding, verdict diagnostic.Status, substrings ...string) {
	t.Helper()
	if finding.Status != verdict {
		t.Errorf("expected the verdict %q, got %v", verdict, finding)
	}
	for _, expected := range substrings {
		if !strings.Contains(finding.Text, expected) {
			t.Errorf("expected %q in %v", expected, finding)
		}
	}
}

func assertNoSuperuserSolution(t *testing.T, findings []diagnostic.Finding) {
	t.Helper()
	for _, finding := range findings {
		if strings.Contains(finding.Text, "superuser") || strings.Contains(finding.Text, datasource.IsolationSQL) {
			t.Errorf("the solution needs a superuser: %v", finding)
		}
	}
}

// runSolution runs the SQL of finding at databaseURL, on one line as `porthole doctor` prints it.
func runSolution(t *testing.T, databaseURL string, finding diagnostic.Finding) {
	t.Helper()
	_, script, ok := strings.Cut(finding.Text, "\n\n")
	if !ok {
		t.Fatalf("no SQL in %v", finding)
	}
	execScript(t, databaseURL, strings.ReplaceAll(script, "\n", " "))
}

// getSolutionURL returns the URL of the login that a solution creates in the database at adminURL.
func getSolutionURL(adminURL string) string {
	u, _ := url.Parse(adminURL)
	u.User = url.UserPassword(u.Path[1:]+"_porthole", "choose one")
	return u.String()
}

func TestTeamModeOnAManagedLogin(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	s := startTeamWith(t, map[string]string{"DATABASE_URL": createManagedOwner(t, admin)})
	assertSamplesAreReadable(t, s)
	assertFinding(t, s.Check()[0], diagnostic.Warn, "If you have a superuser", datasource.IsolationSQL)
	execScript(t, admin, datasource.IsolationSQL)
	assertFinding(t, s.Check()[0], diagnostic.Pass)
}

var plainPasswordClause = regexp.MustCompile(`PASSWORD '[0-9a-f]+'`)

func TestPlainPasswordIsNotSentByDefault(t *testing.T) {
	t.Parallel()
	var verifierCount atomic.Int32
	inspect := func(sql string) string {
		if plainPasswordClause.MatchString(sql) {
			t.Errorf("the password is in %q", sql)
		}
		if strings.Contains(sql, "PASSWORD 'SCRAM-SHA-256$") {
			verifierCount.Add(1)
		}
		return sql
	}
	proxy := wireProxy{newQueryRewriter: func() func(string) string { return inspect }}
	s := startTeamWith(t, map[string]string{"DATABASE_URL": proxy.start(t, pgtest.URL(t)).String()})
	assertSamplesAreReadable(t, s)
	if verifierCount.Load() != 1 {
		t.Errorf("expected 1 verifier, got %d", verifierCount.Load())
	}
}

// newNeonRewriter fails the COMMIT of a transaction that set a hashed password, as Neon's control plane does.
func newNeonRewriter() func(string) string {
	hasVerifier := false
	return func(sql string) string {
		hasVerifier = hasVerifier || strings.Contains(sql, "PASSWORD 'SCRAM-SHA-256$")
		if !hasVerifier || !strings.EqualFold(sql, "commit") {
			return sql
		}
		hasVerifier = false
		return `ROLLBACK; DO $$ BEGIN RAISE 'Received HTTP code 400 from control plane' USING ERRCODE = 'XX000'; END $$`
	}
}

func TestNeonRejectsAVerifier(t *testing.T) {
	t.Parallel()
	neon := wireProxy{newQueryRewriter: newNeonRewriter}.start(t, createManagedOwner(t, pgtest.URL(t))).String()
	// The first key creates the reader, and the second changes its password.
	for _, keyByte := range []string{"5a", "6b"} {
		settings := map[string]string{"DATABASE_URL": neon, "PORTHOLE_SECRET_KEY": strings.Repeat(keyByte, 32)}
		assertSamplesAreReadable(t, apptest.StartWith(t, settings, App))
	}
}

func TestSupabasePoolerRoutesByUserSuffix(t *testing.T) {
	t.Parallel()
	const suffix = ".abcdefghijklmnopqrst"
	proxy := wireProxy{rewriteUser: func(user string) (string, bool) { return strings.CutSuffix(user, suffix) }}
	pooler := proxy.start(t, createManagedOwner(t, pgtest.URL(t)))
	pooler.User = url.UserPassword(pooler.User.Username()+suffix, "secret")
	assertSamplesAreReadable(t, startTeamWith(t, map[string]string{"DATABASE_URL": pooler.String()}))
}

func TestDotInARoleNameIsNoSuffix(t *testing.T) {
	t.Parallel()
	u, _ := url.Parse(pgtest.URL(t))
	role := u.Path[1:] + ".admin"
	execScript(t, u.String(), `CREATE ROLE "`+role+`" LOGIN SUPERUSER PASSWORD 'secret'`)
	u.User = url.UserPassword(role, "secret")
	assertSamplesAreReadable(t, startTeamWith(t, map[string]string{"DATABASE_URL": u.String()}))
}

// The tables and grants of the two extensions' installation scripts.
const (
	pgCronSchema = `CREATE SCHEMA cron; CREATE TABLE cron.job (jobid bigint);
		CREATE TABLE cron.job_run_details (runid bigint);
		GRANT SELECT ON cron.job TO PUBLIC; GRANT SELECT, DELETE ON cron.job_run_details TO PUBLIC;`
	pgNetSchema = `CREATE SCHEMA net; CREATE TABLE net.http_request_queue (url text);
		CREATE TABLE net._http_response (id bigint);
		GRANT USAGE ON SCHEMA net TO PUBLIC; GRANT ALL ON ALL TABLES IN SCHEMA net TO PUBLIC;`
)

func TestOnlyReachableWritesCount(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script   string
		expected string // in the solution; empty if the login is accepted
	}{
		"pg_cron":       {pgCronSchema, ""},
		"no usage":      {pgCronSchema + "GRANT INSERT ON cron.job TO ROLE_", ""},
		"pg_cron usage": {pgCronSchema + "GRANT USAGE ON SCHEMA cron TO ROLE_", "cron.job_run_details FROM PUBLIC;"},
		"usage of a role to switch to": {
			pgCronSchema + `CREATE ROLE ROLE__group; GRANT USAGE ON SCHEMA cron TO ROLE__group;
				ALTER ROLE ROLE_ NOINHERIT; GRANT ROLE__group TO ROLE_`,
			"ON cron.job_run_details FROM PUBLIC;",
		},
		"pg_net":          {pgCronSchema + pgNetSchema, "REVOKE USAGE ON SCHEMA net FROM PUBLIC;"},
		"pg_net usage":    {pgNetSchema + "GRANT USAGE ON SCHEMA net TO ROLE_", "_reader;"},
		"pg_net read all": {pgNetSchema + "GRANT pg_read_all_data TO ROLE_", "net.http_request_queue FROM PUBLIC;"},
		"column": {`CREATE TABLE "A b" (n int); GRANT UPDATE (n) ON "A b" TO PUBLIC`,
			`public."A b" FROM PUBLIC;`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			admin := pgtest.URL(t)
			reader := createLogin(t, admin, "reader", test.script)
			s := apptest.StartWith(t, map[string]string{"PORTHOLE_SOURCE_SHOP": reader}, App)
			if test.expected != "" {
				s.Refuses("query_data", newQueryInput("shop", "SELECT 7"), "a grant to PUBLIC", test.expected)
				runSolution(t, admin, s.Check()[1])
			}
			s.Call("query_data", newQueryInput("shop", "SELECT 7")).Says("7")
		})
	}
}

func TestNewLoginIsAcceptedWithExtensions(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	execScript(t, admin, pgCronSchema+pgNetSchema+"CREATE TABLE orders AS SELECT 7 AS n")
	settings := map[string]string{"PORTHOLE_SOURCE_ADMIN": admin, "PORTHOLE_SOURCE_SHOP": getSolutionURL(admin)}
	s := apptest.StartWith(t, settings, App)
	runSolution(t, admin, s.Check()[1])
	s.Call("query_data", newQueryInput("shop", "TABLE orders")).Says("7")
}

// The next tests create a service's roles, which belong to the whole cluster.

func TestSupabaseSolutionsNeedNoSuperuser(t *testing.T) {
	t.Parallel()
	admin := startPrivateCluster(t).URL()
	owner := createManagedOwner(t, admin)
	execScript(t, admin, `CREATE ROLE supabase_admin SUPERUSER; CREATE ROLE supabase_auth_admin;
		CREATE SCHEMA auth; CREATE TABLE auth.users (id int); ALTER TABLE auth.users OWNER TO supabase_auth_admin;
		GRANT USAGE ON SCHEMA auth TO PUBLIC;`+pgCronSchema)
	execScript(t, owner, "CREATE TABLE orders AS SELECT 7 AS n")
	settings := map[string]string{"PORTHOLE_SOURCE_OWNER": owner, "PORTHOLE_SOURCE_SHOP": getSolutionURL(admin)}
	s := startTeamWith(t, settings)
	runSolution(t, owner, s.Check()[1])
	s.Call("query_data", newQueryInput("shop", "TABLE orders")).Says("7")
	findings := s.Check()
	assertFinding(t, findings[2], diagnostic.Warn, "Supabase does not let you revoke")
	assertNoSuperuserSolution(t, findings)
}

func TestFlyManagedPostgresRoles(t *testing.T) {
	t.Parallel()
	admin := startPrivateCluster(t).URL()
	execScript(t, admin, `CREATE ROLE reader IN ROLE pg_read_all_data;
		CREATE ROLE writer IN ROLE reader, pg_write_all_data;
		CREATE ROLE schema_admin IN ROLE writer`)
	execScript(t, admin, "CREATE DATABASE shop")
	flyUser := createLogin(t, admin, "fly", `GRANT schema_admin TO ROLE_; ALTER ROLE ROLE_ SET role = schema_admin;
		GRANT CREATE ON DATABASE DATABASE_ TO schema_admin`)
	ownReader := createLogin(t, admin, "analyst", "GRANT reader TO ROLE_")
	shopReader, _ := url.Parse(ownReader)
	shopReader.Path = "/shop"

	s := startTeamWith(t, map[string]string{
		"DATABASE_URL":           flyUser,
		"PORTHOLE_SOURCE_ADMIN":  flyUser,
		"PORTHOLE_SOURCE_READER": ownReader,
		"PORTHOLE_SOURCE_SHOP":   shopReader.String(),
	})
	s.Call("query_data", newQueryInput("shop", "SELECT 7")).Says("7")
	findings := s.Check()
	assertFinding(t, findings[0], diagnostic.Fail, "samples and imported tables", "reads every schema", "DATABASE_URL")
	assertFinding(t, findings[1], diagnostic.Fail, "can write", "--role reader")
	assertFinding(t, findings[2], diagnostic.Fail, "can read Porthole's own")
	assertFinding(t, findings[3], diagnostic.Warn, "The source works")
	assertNoSuperuserSolution(t, findings)
}

func TestSourceKeepsToPoolMaxConns(t *testing.T) {
	t.Parallel()
	reader := createLogin(t, pgtest.URL(t), "reader", "ALTER ROLE ROLE_ CONNECTION LIMIT 2")
	s := startTeamWith(t, map[string]string{"PORTHOLE_SOURCE_SHOP": reader + "&pool_max_conns=2"})
	var calls sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		client := s.Person(name+"@example.com", app.Member)
		calls.Go(func() {
			client.Call("query_data", newQueryInput("shop", "SELECT 'done', pg_sleep(0.2)")).
				Says("done")
		})
	}
	calls.Wait()
}
