// Package recovery holds the tests that rehearse a centre's bad days with real processes of the real binary: kills,
// outages, backups, upgrades and heavy load.
package recovery
