// Package porthole holds the files that are compiled into the server.
package porthole

import "embed"

// Files contains views/dist (one HTML file per view) and migrations (one directory per Postgres schema).
//
//go:embed views/dist migrations
var Files embed.FS

// EnvExample is the text of .env.example, which names every setting.
//
//go:embed .env.example
var EnvExample string
