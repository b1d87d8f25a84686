// Command manifest-guard finds and repairs values in Kubernetes manifests that hand their consumer the wrong bytes.
package main

import (
	"os"

	"github.com/manifest-guard/manifest-guard/internal/app/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
