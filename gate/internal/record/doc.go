// Package record decodes the store's rows into the values that a decision uses, and caches them.
package record
