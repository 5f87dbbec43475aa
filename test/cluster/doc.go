// Package cluster holds only tests. They run two `precedent serve` processes on one private PostgreSQL.
package cluster
