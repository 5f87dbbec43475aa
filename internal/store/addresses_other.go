//go:build !linux

package store

func addressSpaceIsLimited() bool { return false }
