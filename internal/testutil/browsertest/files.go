package browsertest

import (
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

// SelectFile chooses the file at path in a file input.
func (b *Browser) SelectFile(selector, path string) {
	b.t.Helper()
	runAction(b, "choosing a file in "+selector, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// SavePrintout prints the page to a PDF file in SHOPWREN_TEST_SCREENSHOTS, if that is set.
func (b *Browser) SavePrintout(name string) {
	b.t.Helper()

	directory := os.Getenv("SHOPWREN_TEST_SCREENSHOTS")
	if directory == "" {
		return
	}

	printout := runAction(b, "printing", chromedp.PrintToPDF())
	if err := os.WriteFile(filepath.Join(directory, name+"-"+b.viewport.Name+".pdf"), printout, 0o644); err != nil {
		b.t.Fatal(err)
	}
}
