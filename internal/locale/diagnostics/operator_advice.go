package diagnostics

import "strings"

// The advice at the end of an error that only the operator can follow. Stored errors contain these texts,
// so a changed one must still be removed in its old form.
const (
	AllowNetAdvice    = " (an operator can admit a private range with --allow-net)"
	CatalogHostAdvice = "; if it is a headless Shopify shop, name its myshopify.com host with --catalog-host"
	FeedAdvice        = " with --feed"
	ContactAdvice     = ": set --contact EMAIL"
	ResolverAdvice    = ", so the operator must set --resolver"
)

var operatorAdviceRemover = strings.NewReplacer(
	AllowNetAdvice, "", CatalogHostAdvice, "", FeedAdvice, "", ContactAdvice, "", ResolverAdvice, "",
)

// RemoveOperatorAdvice returns the English text of an error for a shopper or an owner. Every translation but that of
// TranslateReasons, which also serves the operator, applies it.
func RemoveOperatorAdvice(text string) string { return operatorAdviceRemover.Replace(text) }
