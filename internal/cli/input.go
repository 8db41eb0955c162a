package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// stdioPath is the file argument that selects standard input or output.
	stdioPath = "-"
	// maxPrintedErrors keeps the errors of a file's rows from flooding the output.
	maxPrintedErrors = 20
)

var (
	errNoShopSpecified   = usageError{errors.New("specify a shop, or a list of shops with --from")}
	errNoDomainSpecified = usageError{errors.New("specify a domain, or a list of domains with --from")}
)

// openInput opens a file argument. A failure is a usage error.
func (inv *invocation) openInput(path string) (io.ReadCloser, error) {
	if path == stdioPath {
		return io.NopCloser(inv.Stdin), nil
	}

	file, err := os.Open(path)
	if err != nil {
		return nil, usageError{err}
	}

	return file, nil
}

// parseTargets returns the shops or domains in args, followed by those in the optional file at inputPath.
// An invalid argument is a usage error. An invalid row is printed and skipped, and makes allValid false.
func (inv *invocation) parseTargets(args []string, inputPath string) (entries []tabular.Entry, allValid bool, err error) {
	for _, arg := range args {
		shopURL, err := model.ParseShopURL(arg)
		if err != nil {
			return nil, false, usageError{err}
		}

		entries = append(entries, tabular.Entry{ShopURL: shopURL})
	}

	if inputPath == "" {
		return entries, true, nil
	}

	fileEntries, allValid, err := inv.readTargetFile(inputPath)
	if err != nil {
		return nil, false, err
	}

	return append(entries, fileEntries...), allValid, nil
}

func (inv *invocation) readTargetFile(path string) (entries []tabular.Entry, allValid bool, err error) {
	file, err := inv.openInput(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()

	allValid = true
	for entry, err := range tabular.ReadShopList(file) {
		switch {
		case err != nil:
			return nil, false, newUsageError("%s: %w", path, err)
		case entry.Err != nil:
			inv.printError(fmt.Errorf("%s, %w", path, entry.Err))
			allValid = allValid && entry.IsTitle
		default:
			entries = append(entries, entry)
		}
	}

	if len(entries) == 0 {
		return nil, false, newUsageError("%s contains no valid URL", path)
	}

	return entries, allValid, nil
}

// parseShopName returns the canonical shop name for a host name or URL argument.
func parseShopName(arg string) (string, error) {
	shopURL, err := model.ParseShopURL(arg)
	if err != nil {
		return "", usageError{err}
	}

	return shopURL.Name, nil
}
