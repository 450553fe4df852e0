// Package e2e owns the tests that run the hosts' real clients against a scripted model. They need the build
// tag e2e, and run in a network namespace that has only loopback: see `make e2e`.
package e2e
