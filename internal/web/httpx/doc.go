// Package httpx is the foundation of all pages and routes: site resolution by host name, language negotiation, the
// layout, request limits, security headers and error pages.
//
// A feature embeds its own files and registers its pages:
//
//	//go:embed pages messages
//	var files embed.FS
//
//	var messageCatalog = locale.Register("greeting", files)
//
//	func Register(server *httpx.Server) {
//		feature := server.NewFeature(files, messageCatalog)
//		feature.AddMenuLink(httpx.FooterMenu, "/greeting", "greeting.link")
//		feature.HandlePage("GET /greeting/{name}", httpx.ReadLimits, func(r *httpx.Request) error {
//			return r.Render("greeting", r.PathValue("name"))
//		})
//	}
//
// A page is served at /en/…, /de/… and so on, and without a prefix in the language that Accept-Language prefers.
// [Server.Handle] adds a route without a language, such as a feed. If a handler's error has an apperr kind, it is
// shown with the matching status; any other error is logged and shown as a 500. Every state-changing request is
// checked for cross-origin use, so forms need no CSRF token.
//
// # Forms
//
// Each <form method="post"> of a page gets these guarantees without code of its own:
//
//   - A second click or a reload gets the stored first response, and the handler runs once.
//   - If the handler returns an error, the form's page is shown again with the message and the typed values. Forms with
//     one action are told apart by their hidden inputs. Field names that start with "_" are reserved.
//   - With [Request.RedirectToSignIn], the typed values also survive an ended session.
//
// A form that edits stored values also contains {{formversion .Values}}, and its handler calls [Request.CheckFormVersion].
//
// # Files
//
//	pages/NAME.html    defines "title" and "main", and optionally "description" and "head"; dot is the data passed to Render
//	parts/*.html       templates that all of the feature's pages can call
//	messages/LANG.toml and messages/TOPIC.LANG.toml, in go-i18n's format (a key must not be id, description, hash, one, other, …)
//	assets/*           served under a content hash
//
// Each feature's tests should call [ValidateFiles], which detects broken templates and missing translations.
//
// # Template functions
//
//	{{t "id" "Name" .Name "Count" 3}}  a message as text; Count selects the plural form
//	{{rich "id" "URL" (link "/bot")}}  a message that contains HTML; its values are escaped
//	{{link "/search"}}                 a path with the current language prefix
//	{{asset "chart.css"}}              the path of an asset
//	{{number .N}} {{percent .N}} {{money .Price .Currency}} {{day .At}} {{date .At}} {{datetime .At}}
//	{{quantity .Quantity .Currency}}   "340 g" or "12 oz"; the offer's currency is optional, and decides where no market does
//	{{unitprice .Price .Currency .Quantity}} {{priceunit .Unit .Currency}}   "$12.40/lb" and "lb"
//	{{attribute "origin" .Origin}}     the display name of a derived attribute's value
//	{{diagnostic .Reason}}             a stored English finding or reason, translated; for errors see [Request.LocalizeError]
//	{{ago .At}}                        a <time> element, such as "3 hours ago"
//
// Every page links to a shop with one of these templates, which count the click and disclose an affiliate link:
//
//	{{template "shop-link" .ShopLink}}    a text link; see listing.ShopLink
//	{{template "shop-button" .ShopLink}}  the button "Go to the shop"
//
// The Content-Security-Policy allows no inline script or style. assets/site.css styles plain elements, and defines these
// classes: prose, lead, paragraphs, muted, small, page-head, stack, cluster, grid, card, scroll (around a table; add
// tabindex="0"), num, facts (dl), steps (ol), field, hint, choice, button, quiet, danger, copy (pre or code), empty,
// visually-hidden, and badge and notice, each with good, warn or bad.
package httpx
