// Package e2e tests the built binary as its users run it, against fake shops on loopback.
// The tests run in real time, so they require the build tag "long".
package e2e
