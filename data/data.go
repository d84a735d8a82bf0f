// Package data holds the chart app's sample tables. README.md credits their sources.
package data

import "embed"

// Files holds one CSV file for each table.
//
//go:embed *.csv
var Files embed.FS
