package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/shopwren/shopwren/internal/catalog/facts/ocr"
	"github.com/shopwren/shopwren/internal/config"
)

// NewContactCheck checks that site owners can reach the operator.
func NewContactCheck(settings *config.Config) Check {
	const (
		message = "none is set, so no public site is crawled"
		remedy  = `set contact = "you@example.org", or pass --contact`
	)

	return Check{Name: "contact", Run: func(context.Context) (Finding, error) {
		switch {
		case settings.ContactEmail != "":
			return newPass("site owners can reach you at %s", settings.ContactEmail), nil
		case settings.CanCrawl():
			return newWarning(message, remedy), nil
		default:
			return newFailure(message, remedy), nil
		}
	}}
}

// NewTesseractCheck checks that the OCR program for label images is installed.
func NewTesseractCheck() Check {
	return Check{Name: "tesseract", Run: func(context.Context) (Finding, error) {
		if ocr.IsInstalled() {
			return newPass("installed, so nutrition labels in images are read"), nil
		}

		return newWarning("not on the PATH, so nutrition labels in images are not read",
			"install it if you need them; the Debian package is tesseract-ocr"), nil
	}}
}

// NewIndexFilesCheck checks that this user can open the files of the search index. A command run as root can prevent that.
func NewIndexFilesCheck(directory fs.FS) Check {
	const remedy = "delete the directory 'index' under --data, which is then rebuilt, and run every command as the server's user"

	return Check{Name: "search index", Run: func(context.Context) (Finding, error) {
		if err := openAllFiles(directory); err != nil {
			return newFailure(fmt.Sprintf("its files cannot be read: %v", err), remedy), nil
		}

		return newPass("this user can read all its files"), nil
	}}
}

// openAllFiles ignores missing files, because the index is created on first use and merges delete its segments.
func openAllFiles(directory fs.FS) error {
	return fs.WalkDir(directory, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = openAndClose(directory, name)
		}

		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}

		return err
	})
}

func openAndClose(directory fs.FS, name string) error {
	file, err := directory.Open(name)
	if err != nil {
		return err
	}

	return file.Close()
}
