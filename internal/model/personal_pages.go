package model

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// URL path segments, in lowercase and without hyphens and underscores.
var (
	personalPathSegments = strings.Fields(`cart carts basket shoppingcart viewcart addtocart checkout checkouts checkoutshipping
		account myaccount createaccount login logout logon signin wpadmin wplogin lostpassword
		warenkorb kasse meinkonto kundenkonto moncompte finalizarcompra micuenta mioaccount ilmioaccount
		winkelwagen afrekenen mijnaccount inloggen minhaconta sepetim hesabim mojekonto varukorg`)
	// These can also name a product, or the directory of a shop, a feed or a legal notice.
	ambiguousPathSegments = strings.Fields(`shoppingbag order orders buynow addproduct addtowishlist wishlist accounts customer customers
		signup register authentication password admin konto anmelden anmeldung panier commande connexion
		carrito cesta carrello cassa winkelmand carrinho sepet odeme giris koszyk zamowienie kassa`)
	productPathSegments = strings.Fields(`product products produkt produkte produit produits producto productos prodotto prodotti
		produto produtos productpage urun item p dp`)

	routeQueryKeys        = []string{"route", "controller", "action", "main_page", "page", "cl"}
	separatorRemover      = strings.NewReplacer("-", "", "_", "")
	languagePrefixPattern = regexp.MustCompile(`^/+[a-z]{2}([-_][a-z]{2})?/`)
)

// IsPersonalPage reports whether pageURL is certainly a cart, checkout, account or login page.
// Only the first path segment after an optional language prefix counts, because a product may be named "cart".
func IsPersonalPage(pageURL *url.URL) bool {
	route := languagePrefixPattern.ReplaceAllString(strings.ToLower(pageURL.Path), "")
	route = strings.TrimLeft(route, "/")

	firstSegment, _, _ := strings.Cut(strings.TrimPrefix(route, "customer/"), "/")
	firstSegment = separatorRemover.Replace(strings.TrimSuffix(firstSegment, ".php"))

	return slices.Contains(personalPathSegments, firstSegment) ||
		path.Base(route) == "wp-login.php" ||
		pageURL.Query().Has("add-to-cart")
}

// MayBePersonalPage is a broader test than [IsPersonalPage].
// Use it for discovered URLs, where a false positive only skips a page that no user requested.
func MayBePersonalPage(pageURL *url.URL) bool {
	segments := splitPathSegments(pageURL.Path)
	if len(segments) > 1 && slices.Contains(productPathSegments, segments[len(segments)-2]) {
		segments = segments[:len(segments)-1] // a product may be named "Basket"
	}

	for key, values := range pageURL.Query() {
		segments = append(segments, splitPathSegments(key)...)
		if slices.Contains(routeQueryKeys, key) {
			segments = append(segments, splitPathSegments(strings.Join(values, "/"))...)
		}
	}

	return slices.ContainsFunc(segments, func(segment string) bool {
		return slices.Contains(personalPathSegments, segment) || slices.Contains(ambiguousPathSegments, segment)
	})
}

// HasProductPath reports whether pageURL is below a directory such as /products/.
func HasProductPath(pageURL *url.URL) bool {
	segments := splitPathSegments(pageURL.Path)
	if len(segments) < 2 {
		return false
	}

	directories := segments[:len(segments)-1]
	return slices.ContainsFunc(directories, func(directory string) bool {
		return slices.Contains(productPathSegments, directory)
	})
}

// splitPathSegments splits route into lowercase segments without separators and file extensions:
// "/My-Account.php" becomes "myaccount".
func splitPathSegments(route string) []string {
	segments := strings.FieldsFunc(strings.ToLower(route), func(r rune) bool { return r == '/' || r == ';' })
	for i, segment := range segments {
		baseName := strings.TrimSuffix(segment, path.Ext(segment))
		segments[i] = separatorRemover.Replace(baseName)
	}

	return segments
}
