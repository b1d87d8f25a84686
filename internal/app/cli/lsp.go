package cli

import (
	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/lsp"
)

const lspName, stdioFlag = "lsp", "stdio"

func (a *app) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   lspName,
		Short: "Run as a language server on the standard streams",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			if err := lsp.Serve(a.stdin, a.stdout, a.stderr, a.dir); err != nil {
				a.say("manifest-guard: " + err.Error())
				a.status = exitNoShutdown
			}
		},
	}
	cmd.Flags().Bool(stdioFlag, false, "serve even if the current folder has a file or folder named lsp")
	return cmd
}

// exitNoShutdown is what the protocol asks for.
const exitNoShutdown = 1
