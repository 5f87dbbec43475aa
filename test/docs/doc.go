// Package docs contains only tests, which check the documentation against the built binary.
package docs
