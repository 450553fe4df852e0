//go:build !darwin

package home

const ignoresCase = false

func nameOnDisk(string) (string, bool) { return "", false }
