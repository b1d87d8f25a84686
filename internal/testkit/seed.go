// Package testkit holds what the tests of several packages share. Only tests import it.
package testkit

import (
	"flag"
	"os"
	"strconv"
	"testing"
)

// Main runs a package's tests after Seed.
func Main(m *testing.M, checks int) {
	Seed(checks)
	os.Exit(m.Run())
}

// Seed gives property tests a fixed seed and a number of checks. -rapid.seed and -rapid.checks on the command line still win.
func Seed(checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}
