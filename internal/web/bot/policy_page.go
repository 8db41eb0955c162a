package bot

import (
	"bytes"
	"fmt"
	htmltemplate "html/template"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/munnerz/goautoneg"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// suggestedDelayFactor is the ratio of the example Crawl-delay to the minimum request delay.
const suggestedDelayFactor = 10

// policyTextData is the data of texts/LANGUAGE.md. Those texts contain no literal numbers, so they cannot diverge from
// the enforced values.
type policyTextData struct {
	policy.CrawlPolicy

	Name              string
	Operator          string
	Contacts          botidentity.Contacts
	Collections       []config.Site
	DefaultCollection config.Collection
	IPRanges          []string
	KeyDirectoryURL   string // empty if requests are not signed
	IsSigning         bool

	RequestLogRetention           time.Duration
	OptOutRetention               time.Duration
	NewShopMaxAge                 time.Duration
	NewShopAssessInterval         time.Duration
	EstablishedShopAssessInterval time.Duration
	ReassessmentAges              []time.Duration
	SiteCheckInterval             time.Duration
	SiteCheckRetryInterval        time.Duration
}

// policyPageView is the data of pages/bot.html.
type policyPageView struct {
	Name     string
	Language string
	Body     htmltemplate.HTML
}

// SuggestedDelaySeconds returns a Crawl-delay that slows the crawler down without blocking it.
func (d policyTextData) SuggestedDelaySeconds() int {
	delay := max(suggestedDelayFactor*d.MinRequestDelay, time.Second)
	delay = min(delay, d.MaxCrawlDelay)

	return int(delay.Seconds())
}

func (h handler) buildPolicyTextData() policyTextData {
	settings := h.identity.Config
	data := policyTextData{
		CrawlPolicy: h.identity.Client.Policy(),

		Name:              h.identity.Client.BotName(),
		Operator:          settings.Bot.Operator,
		Contacts:          h.identity.Contacts(),
		DefaultCollection: settings.GetCollection(config.DefaultCollection),
		IPRanges:          settings.Bot.IPRanges,
		IsSigning:         h.identity.Client.IsSigning(),

		RequestLogRetention:           settings.Retention.Requests.Duration,
		OptOutRetention:               policy.OptOutRetention,
		NewShopMaxAge:                 policy.NewShopMaxAge,
		NewShopAssessInterval:         policy.NewShopAssessInterval,
		EstablishedShopAssessInterval: policy.EstablishedShopAssessInterval,
		ReassessmentAges:              policy.ReassessmentAges(),
		SiteCheckInterval:             policy.SiteCheckInterval,
		SiteCheckRetryInterval:        policy.SiteCheckRetryInterval,
	}

	if data.IsSigning {
		data.KeyDirectoryURL = settings.PublicURL + botauth.DirectoryPath
	}

	for _, collection := range settings.Collections {
		if collection.Name != config.DefaultCollection {
			data.Collections = append(data.Collections, settings.ResolveSiteByScope(collection.Name))
		}
	}

	return data
}

var markdownSpecialPattern = regexp.MustCompile("[\\\\`*_\\[\\]<>|&#!~]")

func escapeMarkdown(text string) string {
	return markdownSpecialPattern.ReplaceAllString(model.SanitizeLine(text), `\$0`)
}

func formatEmailLink(email string) string {
	return "[" + escapeMarkdown(email) + "](" + botidentity.BuildMailtoURL(email) + ")"
}

// selectPolicyLanguage returns English for a language that an operator added. The policy is no message, because an
// operator must not be able to state other rules than those that are enforced.
func selectPolicyLanguage(r *httpx.Request) string { return locale.Lookup(r.Locale.Code).Code }

// renderMarkdown renders the policy text, which is also the source of the HTML page. Links are prefixed with origin.
func (h handler) renderMarkdown(r *httpx.Request, origin string) ([]byte, error) {
	client := h.identity.Client
	functions := template.FuncMap{
		"escape":    escapeMarkdown,
		"emailLink": formatEmailLink,
		"number":    r.Locale.FormatNumber,
		"userAgent": client.UserAgent,
		"duration":  func(duration time.Duration) string { return formatDuration(r, duration) },
		"token":     func(job policy.Job) string { return job.Token(client.BotName()) },
		"pageURL":   func(path string) string { return origin + r.LocalizePath(path) },
		"fileURL":   func(path string) string { return origin + path },
	}

	fileName := selectPolicyLanguage(r) + ".md"

	textTemplate, err := template.New(fileName).Funcs(functions).ParseFS(files, "texts/"+fileName)
	if err != nil {
		return nil, fmt.Errorf("parse policy text %s: %w", fileName, err)
	}

	var markdown bytes.Buffer
	if err := textTemplate.Execute(&markdown, h.buildPolicyTextData()); err != nil {
		return nil, fmt.Errorf("render policy text %s: %w", fileName, err)
	}

	return markdown.Bytes(), nil
}

var durationUnits = []struct {
	messageID string
	size      time.Duration
	minCount  int64
}{
	{messageID: "duration.days", size: 24 * time.Hour, minCount: 2}, // one day is written as 24 hours
	{messageID: "duration.hours", size: time.Hour, minCount: 1},
	{messageID: "duration.minutes", size: time.Minute, minCount: 1},
	{messageID: "duration.seconds", size: time.Second, minCount: 0},
}

// formatDuration formats duration exactly, in the largest unit that divides it.
func formatDuration(r *httpx.Request, duration time.Duration) string {
	for _, unit := range durationUnits {
		count := int64(duration / unit.size)
		if duration%unit.size == 0 && count >= unit.minCount {
			return r.T(unit.messageID, "Count", count)
		}
	}

	return r.T("duration.seconds", "Count", duration.Seconds())
}

func (h handler) servePolicyMarkdown(r *httpx.Request) error {
	markdown, err := h.renderMarkdown(r, r.BuildAbsoluteURL(""))
	if err != nil {
		return err
	}

	r.Writer.Header().Set("Content-Language", selectPolicyLanguage(r))
	return r.SendBody("text/markdown; charset=utf-8", markdown)
}

func (h handler) showPolicy(r *httpx.Request) error {
	r.Writer.Header().Add("Vary", "Accept")

	if prefersMarkdown(r.Header.Get("Accept")) {
		return h.servePolicyMarkdown(r)
	}

	markdown, err := h.renderMarkdown(r, "")
	if err != nil {
		return err
	}

	converter := goldmark.New(goldmark.WithExtensions(extension.Table))

	var body strings.Builder
	if err := converter.Convert(markdown, &body); err != nil {
		return fmt.Errorf("convert policy text to HTML: %w", err)
	}

	// The HTML is safe, because goldmark omits raw HTML from its output.
	return r.Render("bot", policyPageView{
		Name:     h.identity.Client.BotName(),
		Language: selectPolicyLanguage(r),
		Body:     htmltemplate.HTML(body.String()),
	})
}

func prefersMarkdown(acceptHeader string) bool {
	return goautoneg.Negotiate(acceptHeader, []string{"text/html", "text/markdown"}) == "text/markdown"
}
