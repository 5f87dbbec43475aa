// Package report answers read-only queries: answers, grants, activity, statistics, traces and suggestions.
package report
