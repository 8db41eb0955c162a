package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/doctor"
	"github.com/shopwren/shopwren/internal/model"
)

// diagnosticRecord is the JSON representation of a doctor.Finding.
type diagnosticRecord struct {
	Check       string        `json:"check"`
	Status      doctor.Status `json:"status"`
	Message     string        `json:"found"`
	Remediation *string       `json:"mend"`
}

func (inv *invocation) newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Diagnose the installation and suggest fixes",
		Long: "Diagnose the installation and check whether shops are crawled on schedule. Use the same configuration as 'serve'.\n" +
			"The exit status is 1 if a check fails. Warnings do not affect it.",
		Example: "  shopwren doctor --config /etc/shopwren.toml",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			findings := app.RunDiagnostics(command.Context(), &inv.config, inv.buildDependencies())

			allPassed := true
			for _, finding := range findings {
				if finding.Status == doctor.StatusFail {
					allPassed = false
				}

				if err := inv.printDiagnostic(finding); err != nil {
					return err
				}
			}

			return failIfIncomplete(allPassed)
		},
	}
}

func (inv *invocation) printDiagnostic(finding doctor.Finding) error {
	if inv.config.JSON {
		return inv.printJSON(diagnosticRecord{
			Check:       finding.CheckName,
			Status:      finding.Status,
			Message:     finding.Message,
			Remediation: model.NilIfZero(finding.Remedy),
		})
	}

	text := fmt.Sprintf("%-4s  %-12s  %s\n", finding.Status, finding.CheckName, model.SanitizeLine(finding.Message))
	if finding.Remedy != "" {
		text += fmt.Sprintf("%18s  → %s\n", "", model.SanitizeLine(finding.Remedy))
	}

	_, err := fmt.Fprint(inv.Stdout, text)

	return err
}
