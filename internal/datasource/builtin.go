package datasource

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/secret"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// BuiltinName is the name of the source that reads one schema of Porthole's own database.
const BuiltinName = "builtin"

// BuiltinOptions describe the built-in source.
type BuiltinOptions struct {
	DB     *postgres.DB // as Porthole's own login
	Key    secret.Key   // derives the reader's password
	Schema string

	// ReaderURL is the value of PORTHOLE_READER_URL. If it is empty, Porthole creates the login.
	ReaderURL string

	// LockSchema acquires a transaction-level lock, which whatever adds a table to Schema must hold too.
	LockSchema func(context.Context, pgx.Tx) error
}

// NewBuiltinConfig returns the built-in source's configuration.
// The login is created at the first query, which keeps startup fast.
func NewBuiltinConfig(ctx context.Context, options BuiltinOptions) (Config, error) {
	if options.ReaderURL != "" {
		config := NewConfig(BuiltinName, "PORTHOLE_READER_URL", options.ReaderURL)
		config.Schema = options.Schema
		return config, nil
	}
	reader, err := newReaderLogin(ctx, options)
	if err != nil {
		return Config{}, err
	}
	return Config{Name: BuiltinName, Pool: reader.config, Schema: options.Schema, EnsureLogin: reader.ensureRole}, nil
}

// A readerLogin is the login that Porthole creates for the built-in source.
type readerLogin struct {
	BuiltinOptions
	name     string
	password string
	salt     []byte
	config   *pgxpool.Config // connects as this login
}

// newReaderLogin derives the login from Porthole's own connection and key. It creates nothing in Postgres.
func newReaderLogin(ctx context.Context, options BuiltinOptions) (*readerLogin, error) {
	r := &readerLogin{BuiltinOptions: options, config: options.DB.Config()}
	// Logins belong to the whole cluster, so each database names its own.
	var owner string
	const namesSQL = `SELECT current_database()::varchar(56) || '_reader', session_user`
	err := r.DB.QueryRow(ctx, namesSQL).Scan(&r.name, &owner)
	if err != nil {
		return nil, err
	}
	r.password = hex.EncodeToString(r.Key.Sign("chart reader", r.name))
	r.salt = r.Key.Sign("chart reader salt", r.name)[:16]

	r.config.MaxConns = min(r.config.MaxConns, defaultMaxConns)
	conn := r.config.ConnConfig
	conn.Database = cmp.Or(conn.Database, conn.User)
	conn.User = r.name + getTenantSuffix(conn.User, owner)
	conn.Password = r.password
	return r, nil
}

// getTenantSuffix returns the ".tenant" that urlUser has after sessionUser, or "".
// Supabase's pooler routes by that suffix, and removes it before Postgres sees the name.
func getTenantSuffix(urlUser, sessionUser string) string {
	if !strings.HasPrefix(urlUser, sessionUser+".") {
		return ""
	}
	return urlUser[len(sessionUser):]
}

// errVerifierRejected means that the server hashes passwords itself. Neon reports that as an internal error at
// COMMIT, when it forwards role changes to its control plane.
var errVerifierRejected = errors.New("the server rejected the reader's password at COMMIT")

// ensureRole creates the login, or resets its password and grants, as is needed after a restore or with a new key.
// It sends a SCRAM verifier, which keeps the password out of the server's log, unless the server rejects that.
func (r *readerLogin) ensureRole(ctx context.Context) error {
	verifier, err := buildSCRAMVerifier(r.password, r.salt)
	if err != nil {
		return err
	}
	err = r.upsertRole(ctx, verifier)
	if errors.Is(err, errVerifierRejected) {
		err = r.upsertRole(ctx, r.password)
	}
	if postgres.SQLState(err) == postgres.InsufficientPrivilege {
		return r.explainPermissionError(ctx)
	}
	return err
}

// upsertRole creates or alters the login in one transaction. password must need no escaping in an SQL literal.
func (r *readerLogin) upsertRole(ctx context.Context, password string) error {
	tx, err := r.DB.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // fails after Commit

	// Postgres fails concurrent changes to one role, so replicas serialize on a lock.
	// An import takes the same lock to commit, and so cannot miss the grants.
	err = r.LockSchema(ctx, tx)
	if err != nil {
		return err
	}
	var verb, database string
	var isSuperuser bool
	err = tx.QueryRow(ctx, `
		SELECT CASE WHEN EXISTS (SELECT FROM pg_roles WHERE rolname = $1) THEN 'ALTER' ELSE 'CREATE' END,
			quote_ident(current_database()), rolsuper
		FROM pg_roles WHERE rolname = current_user`, r.name).Scan(&verb, &database, &isSuperuser)
	if err != nil {
		return err
	}
	role := pgx.Identifier{r.name}.Sanitize()
	script := fmt.Sprintf("%s ROLE %s LOGIN PASSWORD '%s'; GRANT CONNECT ON DATABASE %s TO %[2]s;",
		verb, role, password, database) + Grants(r.name, r.Schema)
	if isSuperuser {
		script += IsolationSQL + "ALTER ROLE " + role + " SET temp_file_limit = '2GB'"
	}
	_, err = tx.Exec(ctx, script)
	if err != nil {
		return err
	}
	err = tx.Commit(ctx)
	if postgres.SQLState(err) == postgres.InternalError {
		return fmt.Errorf("%w: %w", errVerifierRejected, err)
	}
	return err
}

// explainPermissionError returns the [usererr.Error] that says what is off, why, and which solutions the server allows.
func (r *readerLogin) explainPermissionError(ctx context.Context) error {
	const summary = "The built-in source is off, so the samples and imported tables cannot be queried. " +
		"Other sources are not affected."
	service, err := detectManagedService(ctx, r.DB)
	if err != nil {
		return err
	}
	if service == flyManagedPostgres {
		return usererr.Errorf("%s It needs a login that reads only the schema %s. %s lets Porthole create none, "+
			"and its "+
			"Reader role reads every schema. To turn it on, set DATABASE_URL to another Postgres: "+
			"apps/chart/README.md lists them.", summary, r.Schema, service)
	}
	var owner string
	var isForeignRole bool // from Postgres 16, CREATEROLE covers only the roles that a login created or was granted
	err = r.DB.QueryRow(ctx, `
		SELECT quote_ident(rolname), rolcreaterole AND EXISTS (SELECT FROM pg_roles WHERE rolname = $1)
		FROM pg_roles WHERE rolname = current_user`, r.name).Scan(&owner, &isForeignRole)
	if err != nil {
		return err
	}
	if isForeignRole {
		return usererr.Errorf("%s Its login %s was made by somebody else, and Porthole may not change it. "+
			"Set PORTHOLE_READER_URL to another or, if it is left from a database that this one replaces, "+
			"have the role that created it run:\n\nGRANT %s TO %s WITH ADMIN OPTION;",
			summary, r.name, pgx.Identifier{r.name}.Sanitize(), owner)
	}
	return usererr.Errorf("%s It needs a read-only login, which %s cannot create without CREATEROLE. "+
		"Grant that, or set "+
		"PORTHOLE_READER_URL to a login that is created as below. If the service allows neither, "+
		"apps/chart/README.md lists others.\n\nCREATE ROLE porthole_reader LOGIN PASSWORD 'choose one';\n/* Run "+
		"the rest as %[2]s. */\n%s",
		summary, owner, Grants("porthole_reader", r.Schema))
}

// buildSCRAMVerifier returns what Postgres stores for password (RFC 5803).
func buildSCRAMVerifier(password string, salt []byte) (string, error) {
	const iterations = 4096
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	if err != nil {
		return "", err
	}
	deriveKey := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	storedKey := sha256.Sum256(deriveKey("Client Key"))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s",
		iterations, encode(salt), encode(storedKey[:]), encode(deriveKey("Server Key"))), nil
}
