package botidentity

import (
	"embed"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

//go:embed messages
var messageFiles embed.FS

var messageCatalog = locale.Register("bot_verification", messageFiles)

// Verdict says whether a request came from the crawler.
type Verdict string

// The verdicts.
const (
	VerdictOurs         Verdict = "ours"
	VerdictNotOurs      Verdict = "not_ours"
	VerdictInconclusive Verdict = "cannot_tell"

	// verdictUndecided means that the next check decides.
	verdictUndecided Verdict = ""
)

// Localize returns the verdict as a sentence in language.
func (v Verdict) Localize(language *locale.Locale) string {
	return messageCatalog.Translator(language).Translate("verdict." + string(v))
}

// VerificationResult is a verdict with its evidence.
type VerificationResult struct {
	Verdict Verdict
	Reasons []Reason
	KeyID   string                      // of a valid signature
	Request *crawlerstore.LoggedRequest // the matching entry of the request log, if any
}

// Reason is one piece of evidence, or a note that one is missing.
type Reason struct {
	ID           string
	templateArgs []any // alternating names and values
}

// Localize returns the reason as plain text in language.
func (r Reason) Localize(language *locale.Locale) string {
	args := slices.Clone(r.templateArgs)
	for i, arg := range args {
		if timestamp, ok := arg.(time.Time); ok {
			args[i] = language.FormatDate(timestamp) + timestamp.UTC().Format(", 15:04:05 UTC")
		}
	}

	return messageCatalog.Translator(language).Translate("reason."+r.ID, args...)
}
