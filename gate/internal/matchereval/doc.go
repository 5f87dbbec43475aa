// Package matchereval scores a matcher against people's answers, in shadow or over the audit log.
package matchereval
