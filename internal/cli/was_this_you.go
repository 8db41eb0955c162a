package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// verdictRecord is the JSON representation of a request verification.
type verdictRecord struct {
	Verdict botidentity.Verdict `json:"verdict"`
	Reasons []reasonRecord      `json:"reasons"`
	KeyID   *string             `json:"key_id"`
	Job     *string             `json:"job"`
	URL     *string             `json:"url"`
	SentAt  *time.Time          `json:"sent_at"`
}

type reasonRecord struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

func (inv *invocation) newWasThisYouCommand() *cobra.Command {
	var inputPath, site string
	command := &cobra.Command{
		Use:   "was-this-you [ADDRESS | LINE] [--file FILE] [--site DOMAIN]",
		Short: "Verify whether a request came from this crawler",
		Long: "Verify whether a request came from this crawler, from its headers, its IP address or an access log line.\n" +
			"The exit status is 0 for every verdict: ours, not_ours and cannot_tell.",
		Example: "  shopwren was-this-you --file headers.txt\n" +
			"  shopwren was-this-you 203.0.113.7\n" +
			"  tail -1 access.log | shopwren was-this-you --site shop.example",
		Args: cobra.MaximumNArgs(1),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			request, err := inv.readObservedRequest(args, inputPath)
			if err != nil {
				return usageError{err}
			}

			if site != "" {
				request.Site, err = model.ParseShopURL(site)
				if err != nil {
					return usageError{err}
				}
			}

			result, err := application.NewBotIdentity().VerifyRequest(ctx, request)
			if err != nil {
				return err
			}

			return inv.printVerdict(result)
		}),
	}

	command.Flags().StringVar(&inputPath, "file", stdioPath, "the `FILE` that contains the request; - is standard input")
	command.Flags().StringVar(&site, "site", "", "the `DOMAIN` that received the request, if the input has no Host header")

	return command
}

// readObservedRequest parses the request in the first argument, or else in the file at path.
func (inv *invocation) readObservedRequest(args []string, path string) (*botidentity.ObservedRequest, error) {
	if len(args) > 0 {
		if path != stdioPath {
			return nil, errors.New("pass the request either as an argument or with --file, not both")
		}

		return botidentity.ParseObservedRequest(args[0])
	}

	file, err := inv.openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	reader := io.LimitReader(tabular.NewTextReader(file), botidentity.MaxObservedRequestBytes+1)

	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}

	return botidentity.ParseObservedRequest(string(text))
}

func (inv *invocation) printVerdict(result *botidentity.VerificationResult) error {
	english := locale.Lookup("en")
	record := verdictRecord{Verdict: result.Verdict, KeyID: model.NilIfZero(result.KeyID)}
	sentences := []string{result.Verdict.Localize(english)}

	for _, reason := range result.Reasons {
		text := reason.Localize(english)
		record.Reasons = append(record.Reasons, reasonRecord{ID: reason.ID, Text: text})
		sentences = append(sentences, text)
	}

	if result.Request != nil {
		record.Job = &result.Request.Job
		record.URL = &result.Request.URL
		record.SentAt = new(result.Request.SentAt.UTC())
	}

	return inv.printResult(record, "%s", strings.Join(sentences, " "))
}
