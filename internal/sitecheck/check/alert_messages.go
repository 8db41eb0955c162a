package check

import (
	"context"
	"embed"
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

//go:embed messages
var messageFiles embed.FS

var messageCatalog = locale.Register("check_mail", messageFiles)

// buildOutboxMessages returns one message per operator channel and per confirmed subscription.
func (m *Monitor) buildOutboxMessages(ctx context.Context, alert *Alert) ([]notifystore.OutboxMessage, error) {
	channels, err := m.Outbox.ListChannels(ctx)
	if err != nil {
		return nil, err
	}

	mainSite := m.Config.MainSite()
	message := buildAlertMessage(alert, mainSite.URL, messageCatalog.Translator(mainSite.LookupLocale("en")))

	outboxMessages, err := m.Outbox.PrepareChannelMessages(channels, message)
	if err != nil {
		return nil, err
	}

	if !m.Outbox.CanSendEmail() {
		return outboxMessages, nil
	}

	subscriptions, err := m.Store.ListCheckSubscriptionsByDomain(ctx, alert.Domain)
	if err != nil {
		return nil, err
	}

	for _, subscription := range subscriptions {
		if !subscription.Confirmed {
			continue
		}

		site := m.Config.ResolveSiteByScope(subscription.Scope)
		subscriptionURL := site.URL + BuildSubscriptionPath(subscription.Secret)
		translator := messageCatalog.Translator(site.LookupLocale(subscription.Language))

		email := buildAlertMessage(alert, site.URL, translator)
		email.Text += "\n" + translator.Translate("stop_link", "URL", subscriptionURL) + "\n"
		email.Unsubscribe = subscriptionURL + "/stop"
		email.Topic = buildOutboxTopic(subscription)

		outboxMessage, err := m.Outbox.PrepareEmail(subscription.Email, email)
		if err != nil {
			return nil, err
		}

		outboxMessages = append(outboxMessages, outboxMessage)
	}

	return outboxMessages, nil
}

// buildAlertMessage omits the link to the report if siteURL is empty.
func buildAlertMessage(alert *Alert, siteURL string, translator *locale.Translator) notify.Message {
	var checkIDs []string
	var text strings.Builder

	for _, finding := range alert.Findings {
		checkIDs = append(checkIDs, finding.ID)
		paragraph := fmt.Sprintf("%s: %s\n%s\n%s\n\n%s",
			finding.ID,
			translator.Translate("status."+string(finding.Status)),
			diagnostics.TranslateFinding(translator.Locale, finding.Evidence),
			diagnostics.TranslateFinding(translator.Locale, finding.AdviceText()),
			finding.AdviceSnippet())

		text.WriteString(strings.TrimSpace(paragraph) + "\n\n")
	}

	message := notify.Message{
		DeduplicationKey: "check " + alert.Domain + " " + alert.CheckedAt.Format(time.RFC3339),
		Type:             "check.worse",
		Data:             alert,
		Language:         translator.Code,
		Subject:          translator.Translate("worse_subject", "Domain", alert.Domain, "Checks", rules.FormatList(checkIDs)),
		Text:             text.String(),
	}

	isExpiryNotice := len(checkIDs) == 1 && checkIDs[0] == certificateCheckID && alert.Findings[0].Status == rules.Warn
	if isExpiryNotice {
		message.Type = "check.expiring"
		message.Subject = translator.Translate("expiry_subject", "Domain", alert.Domain)
	}

	if siteURL != "" && alert.ReportID != "" {
		message.Link = siteURL + BuildReportPath(alert.ReportID)
		message.Text += translator.Translate("report_link", "URL", message.Link) + "\n"
	}

	return message
}
