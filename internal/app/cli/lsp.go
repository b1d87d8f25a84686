package cli

import (
	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/lsp"
)

func (a *app) lspCommand() *cobra.Command {
	showSecrets := false
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run as a language server on standard input and output",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			if err := lsp.Serve(a.stdin, a.stdout, a.stderr, a.dir, showSecrets); err != nil {
				a.say("manifest-guard: " + err.Error())
				a.status = exitNoShutdown
			}
		},
	}
	cmd.Flags().BoolVar(&showSecrets, "show-secrets", false, "do not mask the values in a hover")
	// Editors add these two. The server has no other transport, and ends when its input does.
	cmd.Flags().Bool("stdio", true, "use standard input and output (always on)")
	cmd.Flags().String("clientProcessId", "", "the editor's process `ID` (ignored)")
	return cmd
}

// exitNoShutdown is what the protocol asks for.
const exitNoShutdown = 1
