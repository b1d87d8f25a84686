package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/manifest-guard/manifest-guard/internal/app/report"
	"github.com/manifest-guard/manifest-guard/internal/rules"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [RULE]",
		Short: "List the rules, or explain one with an example",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			explanation := report.RuleList()
			if len(args) == 1 {
				rule := rules.Find(args[0])
				if rule == nil {
					return fmt.Errorf("unknown rule %q; manifest-guard explain lists the rules", args[0])
				}
				explanation = report.Explanation(rule)
			}
			_, err := io.WriteString(a.stdout, explanation)
			return err
		},
	}
	for _, rule := range rules.All() {
		cmd.ValidArgs = append(cmd.ValidArgs, rule.Name)
	}
	return cmd
}
