package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
)

func (inv *invocation) newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this build",
		Example: "  shopwren version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			system := runtime.GOOS + "/" + runtime.GOARCH
			record := map[string]any{"version": app.Version(), "go": runtime.Version(), "system": system, "data_format": app.DataFormat()}

			return inv.printResult(record, "shopwren %s (%s, %s, data format %d)", app.Version(), runtime.Version(), system, app.DataFormat())
		},
	}
}
