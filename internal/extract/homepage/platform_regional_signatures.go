package homepage

// regionalSignatures identify the shop platforms that are common in only a few countries.
var regionalSignatures = []platformSignature{
	// Central and eastern Europe
	{name: "upgates", isHosted: true, isEcommerce: true, authors: "upgates", assets: ".upgates.com/|.cdn-upgates.com/"},
	{name: "eshop_rychle", isHosted: true, isEcommerce: true, assets: ".eshop-rychle.cz/", generator: "eshop-rychle", authors: "eshop-rychle"},
	{name: "webareal", isHosted: true, isEcommerce: true, authors: "webareal", assets: ".webareal.cz/|.webareal.sk/"},
	{
		name:        "unas",
		isHosted:    true,
		isEcommerce: true,
		headers:     "set-cookie: unasid=",
		assets:      "/!common_packages/|/!common_design/|.unas.hu/|.unas.eu/",
		scripts:     "var UNAS =",
	},
	{name: "shoprenter", isHosted: true, isEcommerce: true, assets: ".shoprenter.hu/", scripts: "var ShopRenter ="},
	{name: "gomag", isHosted: true, isEcommerce: true, authors: "gomag", assets: "gomagcdn.ro/"},
	{name: "merchantpro", isHosted: true, isEcommerce: true, generator: "merchantpro", assets: ".cdnmp.net/"},
	{name: "contentspeed", isHosted: true, isEcommerce: true, authors: "contentspeed", assets: ".contentspeed.ro/"},
	{name: "cloudcart", isHosted: true, isEcommerce: true, authors: "cloudcart", assets: "/cloudcart-assets/|/cloudcart-storage/|.cloudcart.com/|.cloudcart.net/"},
	{name: "seliton", isHosted: true, isEcommerce: true, generator: "seliton|summer cart"},
	{name: "skyshop", isHosted: true, isEcommerce: true, generator: "sky-shop"},
	{name: "shopgold", isEcommerce: true, headers: "set-cookie: egold=", generator: "shopgold", authors: "shopgold"},
	{name: "sote", isEcommerce: true, headers: "set-cookie: soteshop=", assets: "/css/frontend/theme/|/js/frontend/theme/"},
	{name: "redcart", isHosted: true, isEcommerce: true, assets: ".redcart.pl/"},
	{name: "comarch", isHosted: true, isEcommerce: true, assets: ".comarchesklep.pl/", generator: "comarch e-sklep"},
	{name: "shoproller", isHosted: true, isEcommerce: true, generator: "shoproller"},
	{name: "verskis", isHosted: true, isEcommerce: true, generator: "verskis", authors: "verskis"},

	// Northern Europe
	{name: "dandomain", isHosted: true, isEcommerce: true, generator: "dandomain|smartweb|hostedshop", assets: ".sfstatic.io/"},
	{name: "shoporama", isHosted: true, isEcommerce: true, generator: "shoporama"},
	{name: "mycashflow", isHosted: true, isEcommerce: true, headers: "x-mcf-id", generator: "mycashflow", scripts: "var MCF =|MCF.Locales"},
	{name: "quickbutik", isHosted: true, isEcommerce: true, authors: "quickbutik", assets: ".quickbutik.com/"},
	{name: "abicart", isHosted: true, isEcommerce: true, generator: "abicart|textalk", assets: ".abicart.com/|.textalk.se/"},
	{name: "starweb", isHosted: true, isEcommerce: true, generator: "starweb", assets: ".starwebserver.se/"},

	// Western and southern Europe
	{name: "mijnwebwinkel", isHosted: true, isEcommerce: true, generator: "mijnwebwinkel|myonlinestore", assets: ".myonlinestore.eu/"},
	{name: "shoptrader", isHosted: true, isEcommerce: true, assets: "cdn.shoptrader.com/"},
	{name: "smartstore", isEcommerce: true, generator: "smartstore", headers: "set-cookie: smartstore."},
	{name: "afterbuy", isHosted: true, isEcommerce: true, assets: ".afterbuy.de/afterbuy/"},
	{name: "wizishop", isHosted: true, isEcommerce: true, headers: "server: wiziserver", generator: "wizishop", assets: ".wizishop.com/"},
	{name: "oxatis", isHosted: true, isEcommerce: true, generator: "oxatis"},
	{name: "storeden", isHosted: true, isEcommerce: true, headers: "x-powered-by: storeden", assets: ".storeden.net/"},
	{name: "palbin", isHosted: true, isEcommerce: true, assets: "cdn.palbin.com/"},
	{name: "jumpseller", isHosted: true, isEcommerce: true, assets: "assets.jumpseller.com/"},
	{name: "shopkit", isHosted: true, isEcommerce: true, generator: "shopkit", assets: ".shopk.it/"},

	// Turkey
	{name: "tsoft", isHosted: true, isEcommerce: true, authors: "t-soft", assets: ".tsoftstatic.com/|.tsoftcdn.com/|/srv/compressed/load/"},
	{name: "platinmarket", isHosted: true, isEcommerce: true, assets: "/platincdn.com/"},
	{name: "projesoft", isHosted: true, isEcommerce: true, assets: "/projesoft.js"},
	{name: "akinon", isHosted: true, isEcommerce: true, assets: ".akinon.net/|.akinoncloud.com/|.akinoncdn.com/"},
}
