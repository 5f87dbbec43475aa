// Package config finds the state directory, and reads, validates and compiles config.toml.
package config
