package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const gzipMagic = "\x1f\x8b"

func (inv *invocation) newInspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect",
		Short: "Show what is extracted from a saved page, without network or database",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return newUsageError("specify the type of page, as in: shopwren inspect home FILE --url URL")
		},
	}

	command.AddCommand(
		inv.newInspectPageCommand("product",
			"Inspect a product page: price, stock, quantity, rating and nutrition, with their sources", inv.printProductPage),
		inv.newInspectPageCommand("home",
			"Inspect a home page: type of site, platform, payment methods and legal links", inv.printHomePage),
		inv.newInspectPageCommand("legal",
			"Inspect a legal notice: company, postal address, VAT ID, register entry and contact", inv.printLegalNotice),
	)

	return command
}

// newInspectPageCommand creates the subcommand for one type of page.
func (inv *invocation) newInspectPageCommand(pageType, description string, printPage func(*htmldoc.Document) error) *cobra.Command {
	var pageURL string
	command := &cobra.Command{
		Use:     pageType + " FILE --url URL",
		Short:   description,
		Example: "  shopwren inspect " + pageType + " saved.html --url https://shop.example/",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			document, err := inv.parseHTMLFile(args[0], pageURL)
			if err != nil {
				return err
			}

			return printPage(document)
		},
	}

	command.Flags().StringVar(&pageURL, "url", "", "the `URL` that the page was saved from")
	cobra.CheckErr(command.MarkFlagRequired("url"))

	return command
}

func (inv *invocation) parseHTMLFile(path, rawPageURL string) (*htmldoc.Document, error) {
	pageURL, err := model.ParseShopURL(rawPageURL)
	if err != nil {
		return nil, newUsageError("--url: %w", err)
	}

	file, err := inv.openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	body, err := io.ReadAll(io.LimitReader(file, policy.HTML.MaxBytes+1))
	if err != nil {
		return nil, err
	}

	if int64(len(body)) > policy.HTML.MaxBytes {
		return nil, fmt.Errorf("%s exceeds the page size limit of %d MiB", path, policy.HTML.MaxBytes>>20)
	}

	if bytes.HasPrefix(body, []byte(gzipMagic)) {
		return nil, fmt.Errorf("%s is compressed with gzip: decompress it first", path)
	}

	return htmldoc.Parse(body, "", pageURL.URL)
}

// inspectionRow is one extracted field with the evidence for its value.
type inspectionRow struct {
	field    string
	value    string
	evidence string
}

func (r inspectionRow) formatRow() []string {
	return []string{r.field, cmp.Or(r.value, "-"), r.evidence}
}

// printInspection prints record with --json, and rows otherwise.
func (inv *invocation) printInspection(record any, rows []inspectionRow) error {
	if inv.config.JSON {
		return inv.printJSON(record)
	}

	return printTable(inv, rows, []string{"field", "value", "evidence"}, inspectionRow.formatRow)
}
