package datasource

import (
	"context"

	"github.com/porthole-mcp/porthole/internal/postgres"
)

// A managedService is the name of a managed Postgres service that gives its customers no superuser.
// It is empty for any other server. It selects the solution that an error offers, and nothing else.
type managedService string

// flyManagedPostgres has three fixed roles, and its customers create no others.
const flyManagedPostgres managedService = "Fly Managed Postgres"

// serviceSQL recognizes a service by the roles that it creates in every cluster.
const serviceSQL = `
SELECT coalesce(min(name), '') FROM (VALUES
	('Amazon RDS', '{rds_superuser}'::name[]),
	('Azure', '{azure_pg_admin}'),
	('Cloud SQL', '{cloudsqlsuperuser}'),
	('` + string(flyManagedPostgres) + `', '{schema_admin, writer, reader}'),
	('Neon', '{neon_superuser}'),
	('Supabase', '{supabase_admin}')) AS services (name, roles)
WHERE roles <@ ARRAY(SELECT rolname FROM pg_roles) AND current_setting('is_superuser') = 'off'`

// detectManagedService returns the service that hosts db, or "" if it is unknown or db's login is a superuser.
func detectManagedService(ctx context.Context, db postgres.Querier) (managedService, error) {
	var service managedService
	err := db.QueryRow(ctx, serviceSQL).Scan(&service)
	return service, err
}
