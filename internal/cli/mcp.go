package cli

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
)

func (inv *invocation) newMCPCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve search and price history to an assistant, over standard input and output",
		Long:    "Serve the Model Context Protocol on standard input and output, until the input ends. See docs/api.md.",
		Example: `  { "mcpServers": { "shopwren": { "command": "shopwren", "args": ["mcp"] } } }`,
		Args:    cobra.NoArgs,
		RunE: inv.runUntilCanceled(app.OpenExisting, func(ctx context.Context, application *app.App) error {
			if err := application.UpdateDerivedDataAndIndex(ctx); err != nil {
				return err
			}

			transport := &mcp.IOTransport{Reader: io.NopCloser(inv.Stdin), Writer: nopWriteCloser{inv.Stdout}}

			return application.NewAPI().MCP.Run(ctx, transport)
		}),
	}
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }
