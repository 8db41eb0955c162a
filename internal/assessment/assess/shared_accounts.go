package assess

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/locale"
)

// sharedAccountsEvidence has one sentence for each analytics or payment account that linked domains share.
type sharedAccountsEvidence struct {
	links    linkedSitesEvidence
	accounts homepage.Accounts
}

func (e sharedAccountsEvidence) localize(translator *locale.Translator) string {
	var sentences []string
	for _, id := range slices.Concat(e.accounts.PaymentIDs, e.accounts.AnalyticsIDs) {
		// Indicators are stored in lower case.
		group := slices.DeleteFunc(slices.Clone(e.links), func(link DomainLink) bool { return !strings.EqualFold(link.IndicatorValue, id) })
		if len(group) == 0 {
			continue
		}

		details := translator.Translate("field."+group[0].IndicatorKind) + " " + id
		sentences = append(sentences, translator.Translate("sharing.details", "Details", details, "Sites", group.localize(translator)))
	}

	return joinSentences(translator, sentences)
}
