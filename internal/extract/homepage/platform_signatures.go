package homepage

// platformSignature lists the marks that a system leaves in what it serves. Each list is divided by "|".
// None of them is looked for in text, links or images, where any blog might mention it.
type platformSignature struct {
	name        string
	isEcommerce bool   // it is made for shops alone
	headers     string // "name" or "name: part of the value", in lower case; cookies are values of set-cookie
	generator   string // how a generator meta tag begins, in lower case
	assets      string // part of the address of a script or style sheet, in lower case
	markup      string // part of the class or an attribute's name on html or body
	scripts     string // part of an inline script
}

// platformSignatures are tried in order, so an extension stands before the system that it extends.
var platformSignatures = []platformSignature{
	{name: "shoplazza", isEcommerce: true, headers: "powered-by: shoplazza", assets: "staticdj.com/|shoplazza.com/", scripts: "window.SHOPLAZZA"},
	{name: "shopline", isEcommerce: true, assets: "myshopline.com/|shoplineapp.com/", scripts: "window.Shopline"},
	{name: "shopbase", isEcommerce: true, assets: "thesitebase.net/|btdmp.com/"},
	{name: "shopify", isEcommerce: true, headers: "powered-by: shopify|x-shopid|x-shopify-stage|set-cookie: _shopify_y=",
		assets: "/cdn/shop/t/|/cdn/shopifycloud/|cdn.shopify.com/s/files/|cdn.shopify.com/shopifycloud/|cdn.shopify.com/s/assets/|cdn.shopify.com/oxygen", scripts: "Shopify.shop =|Shopify.theme =|window.ShopifyAnalytics ="},
	{name: "woocommerce", isEcommerce: true, headers: "set-cookie: woocommerce_", generator: "woocommerce",
		assets: "/plugins/woocommerce/", markup: "woocommerce", scripts: "var wc_add_to_cart_params|var woocommerce_params"},
	{name: "magento", isEcommerce: true, headers: "x-magento-tags|x-magento-cache-debug|set-cookie: x-magento-vary=", generator: "magento",
		assets: "/skin/frontend/|/js/mage/|/js/varien/|/mage/requirejs/|/static/version1|/pub/static/frontend/|/css/styles-m.|/magento_", markup: "data-mage-init|cms-index-index", scripts: "Mage.Cookies.|Magento_Ui/js|Magento_PageCache"},
	{name: "prestashop", isEcommerce: true, headers: "powered-by: prestashop|set-cookie: prestashop-", generator: "prestashop|thirty bees",
		assets: "/modules/ps_|/modules/blockcart/|/themes/prestashop/|/themes/default-bootstrap/", markup: "tax-display-", scripts: "var prestashop =|var priceDisplayPrecision"},
	{name: "shopware", isEcommerce: true, headers: "sw-context-token|sw-language-id|set-cookie: sw-states=", generator: "shopware",
		assets: "/bundles/storefront/|/engine/shopware/|/themes/frontend/responsive/|/js/storefront/storefront.js|/jquery.shopware", markup: "is-ctl-|is--ctl-|is-active-route-frontend-", scripts: "window.router['frontend."},
	{name: "opencart", isEcommerce: true, headers: "set-cookie: ocsessid=", generator: "opencart", assets: "catalog/view/theme/|catalog/view/javascript/|catalog/view/stylesheet/"},
	{name: "bigcommerce", isEcommerce: true, headers: "x-bc-store-version|set-cookie: shop_session_token=", assets: ".bigcommerce.com/s-|.bigcommerce.com/r-|.bigcommerce.com/shared/", scripts: "var BCData =|window.stencilBootstrap("},
	{name: "jtl", isEcommerce: true, headers: "set-cookie: jtlshop=", generator: "jtl-shop|jtl shop", assets: "/templates/nova/|/templates/evo/|/asset/jtl|/jtl.evo|/jtl.io|/plugins/jtl_", scripts: "jtl_token"},
	{name: "oxid", isEcommerce: true, headers: "set-cookie: sid_key=oxid", generator: "oxid", assets: "/out/azure/|/out/flow/|/out/wave/|/out/apex/|/src/js/widgets/ox"},
	{name: "gambio", isEcommerce: true, headers: "set-cookie: gxsid_", generator: "gambio", assets: "gm_javascript.js|/gxmodules/|templates/honeygrid/|public/theme/javascripts/"},
	{name: "plentymarkets", isEcommerce: true, headers: "x-plenty-shop|set-cookie: plentyid=|set-cookie: plenty-shop-", generator: "plentymarkets|plentyone|plentyshop", assets: ".plentymarkets.com/|/plugins/ceres/|/ceres-base."},
	{name: "modified", isEcommerce: true, headers: "set-cookie: modsid=", generator: "(c) by modified|modified ecommerce", assets: "templates/tpl_modified"},
	{name: "xtcommerce", isEcommerce: true, headers: "set-cookie: xtcsid=", generator: "xt:commerce|(c) by xt:commerce", assets: "templates/xt_responsive/"},
	{name: "zencart", isEcommerce: true, headers: "set-cookie: zenid=", generator: "shopping cart program by zen cart|zen cart", assets: "includes/templates/template_default/|includes/templates/responsive_classic/"},
	{name: "oscommerce", isEcommerce: true, headers: "set-cookie: oscsid=", generator: "oscommerce"},
	{name: "salesforce", isEcommerce: true, headers: "set-cookie: dwsid=|x-dw-request-base-id", assets: "/on/demandware.static/"},
	{name: "sap_commerce", isEcommerce: true, assets: "/_ui/responsive/|/_ui/desktop/", scripts: "ACC.config."},
	{name: "vtex", isEcommerce: true, headers: "x-vtex-cache-status|x-vtex-router-version", generator: "vtex", assets: ".vtexassets.com/|.vteximg.com.br/|io.vtex.com.br/"},
	{name: "nuvemshop", isEcommerce: true, assets: ".mitiendanube.com/|.tiendanube.com/|.nuvemshop.com.br/"},
	{name: "lightspeed", isEcommerce: true, assets: "cdn.webshopapp.com/|cdn.shoplightspeed.com/"},
	{name: "ccvshop", isEcommerce: true, generator: "ccv shop|ccvshop", assets: "/website/javascript/vertoshop"},
	{name: "epages", isEcommerce: true, headers: "x-epages-requestid", generator: "epages", assets: "/webroot/storetypes/|/webroot/store/"},
	{name: "shoper", isEcommerce: true, headers: "set-cookie: shop5=", generator: "shoper", assets: "dcsaascdn.net/|/skins/default/rwd_shoper|/skins/user/rwd_shoper"},
	{name: "idosell", isEcommerce: true, generator: "idosell|iai-shop", assets: "/gfx/pol/|/gfx/eng/", scripts: "var iaiCookie"},
	{name: "shoptet", isEcommerce: true, assets: "cdn.myshoptet.com/"},
	{name: "nopcommerce", isEcommerce: true, headers: "set-cookie: .nop.|set-cookie: nop.customer", generator: "nopcommerce", assets: "/public.ajaxcart.js"},
	{name: "cscart", isEcommerce: true, generator: "cs-cart", assets: "/js/tygh/|/var/cache/misc/assets/"},
	{name: "sylius", isEcommerce: true, assets: "/bundles/syliusshop/|/bundles/syliusui/"},
	{name: "volusion", isEcommerce: true, assets: "/a/j/volusion.js|/v/vspfiles/"},
	{name: "shift4shop", isEcommerce: true, headers: "set-cookie: 3dvisit=", assets: "assets/templates/common-html5/|assets/templates/common-core/"},
	{name: "bigcartel", isEcommerce: true, generator: "big cartel", assets: ".bigcartel.com/"},
	{name: "virtuemart", isEcommerce: true, assets: "/components/com_virtuemart/"},
	{name: "ecwid", isEcommerce: true, generator: "ec-instant-site", assets: "app.ecwid.com/script.js|/plugins/ecwid-shopping-cart/"},
	{name: "squarespace", headers: "server: squarespace", assets: ".squarespace.com/universal/|.squarespace.com/static/|.sqspcdn.com/", scripts: "Static.SQUARESPACE_CONTEXT"},
	{name: "wix", headers: "x-wix-request-id", generator: "wix.com", assets: "static.parastorage.com/"},
	{name: "webflow", generator: "webflow", markup: "data-wf-site"},
	{name: "weebly", assets: ".editmysite.com/"},
	{name: "jimdo", headers: "x-jimdo-wid", generator: "jimdo", assets: ".jimstatic.com/"},
	{name: "odoo", generator: "odoo", assets: "/web.assets_frontend"},
	{name: "wordpress", headers: "link: api.w.org", generator: "wordpress", assets: "/wp-content/|/wp-includes/"},
	{name: "joomla", generator: "joomla", assets: "/media/jui/|/media/system/js/"},
	{name: "drupal", headers: "x-drupal-cache|x-generator: drupal", generator: "drupal", assets: "/misc/drupal.js|/sites/default/files/css/"},
	{name: "typo3", generator: "typo3", assets: "/typo3conf/|/typo3temp/"},
}
