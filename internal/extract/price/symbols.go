package price

import (
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"github.com/shopwren/shopwren/internal/model"
)

type symbolInfo struct {
	currencies      []model.Currency
	defaultCurrency model.Currency // used if no hint matches; empty for an ambiguous symbol
	isCommonWord    bool           // counts as a symbol only if a hint matches one of currencies
}

// Each line has the form "symbols = currency codes". An underscore in a symbol denotes a space.
const (
	// defaultedSymbols denote their first currency unless a hint matches another.
	defaultedSymbols = `
€ euro euros eur евро ευρώ = EUR
£ ￡ = GBP EGP GIP FKP SHP LBP SYP
us$ us_$ $us u$s u$d usd$ $usd = USD
ca$ ca_$ can$ cad$ cdn$ cdn_$ $ca $_ca = CAD
c$ c_$ = CAD NIO
a$ au$ au_$ aud$ = AUD
nz$ nz_$ = NZD
hk$ hk_$ = HKD
s$ sg$ = SGD
nt$ nt_$ ntd = TWD
mx$ mex$ mxn$ = MXN
r$ reais = BRL
rd$ = DOP
ar$ = ARS
clp$ = CLP
col$ = COP
$u = UYU
j$ = JMD
tt$ = TTD
bz$ = BZD
mop$ = MOP
e£ ج.م جنيه egp = EGP
zł zl = PLN
kč = CZK
lei = RON MDL
лв лева = BGN
₽ руб рублей рубля рубль rur = RUB BYN
б.р бел.руб бел._руб = BYN
₴ грн = UAH
₸ тг тенге = KZT
₺ tl = TRY
₹ = INR
₩ 원 = KRW
円 yen = JPY
rmb yuan 人民币 = CNY
₫ đ vnđ = VND
฿ บาท baht = THB
₱ = PHP
rp = IDR
₪ ש״ח nis = ILS
₦ = NGN
₵ gh₵ gh¢ = GHS
ksh kshs = KES
tsh = TZS
ush = UGX
৳ = BDT
₾ ლარი = GEL
₼ = AZN
֏ դր = AMD
₡ = CRC
₲ = PYG
₮ = MNT
₭ = LAK
៛ = KHR
؋ = AFN
sfr = CHF
dkr = DKK
nkr = NOK
дин = RSD
ден = MKD
so'm сум = UZS
сом = KGS
د.إ = AED
ر.س = SAR
ر.ق = QAR
ر.ع = OMR
د.ك kd = KWD
د.ب = BHD
د.ت = TND
د.ج دج = DZD
د.م = MAD
د.ع = IQD
s/ = PEN`

	// ambiguousSymbols denote a currency only with a matching hint. The toman (ten rials) has no ISO 4217 code.
	ambiguousSymbols = `
$ ＄ dollar dollars = USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL JMD TTD BBD BSD BZD BMD BND FJD NAD XCD KYD GYD
peso pesos = MXN ARS CLP COP UYU DOP PHP
kr kronor kroner = SEK NOK DKK ISK
¥ ￥ = JPY CNY
元 圓 = CNY TWD HKD
rs ₨ = INR PKR LKR NPR MUR SCR
﷼ ريال ریال = SAR QAR OMR YER IRR
درهم dh dhs = AED MAD
دينار = JOD KWD BHD IQD DZD TND LYD
cfa fcfa = XOF XAF
р = RUB BYN
تومان =`

	// commonWordSymbols are also words, units or model names.
	commonWordSymbols = `
r = ZAR
p = RUB BYN BWP PHP
ft = HUF
fr = CHF
rm = MYR
km = BAM
l lek lekë = ALL HNL MDL
q = GTQ
n = NGN
br = BYN ETB
bs = BOB VES
din = RSD
dt = TND
da = DZD
le = EGP
sr = SAR
qr = QAR
tk = BDT
gs = PYG`

	// commonWordCodes are currency codes that are also words or names, such as TOP and AMD.
	commonWordCodes = "ALL AMD BAM BOB BSD COP CUP CVE DOP ERN GEL LSL MAD MOP PEN SOS SRD SSP STN TMT TOP TRY VES YER XCD HTG KGS"
)

var symbolTable = buildSymbolTable()

func buildSymbolTable() map[Symbol]symbolInfo {
	table := map[Symbol]symbolInfo{}
	for _, code := range currency.GetCurrencyCodes() {
		entry := symbolInfo{
			currencies:   []model.Currency{model.Currency(code)},
			isCommonWord: slices.Contains(strings.Fields(commonWordCodes), code),
		}
		if !entry.isCommonWord {
			entry.defaultCurrency = model.Currency(code)
		}

		table[Symbol(strings.ToLower(code))] = entry
	}

	for _, list := range [...]string{defaultedSymbols, ambiguousSymbols, commonWordSymbols} {
		for line := range strings.Lines(list) {
			symbols, codes, _ := strings.Cut(line, "=")
			entry := symbolInfo{isCommonWord: list == commonWordSymbols}
			for code := range strings.FieldsSeq(codes) {
				entry.currencies = append(entry.currencies, model.Currency(code))
			}

			if list == defaultedSymbols && len(entry.currencies) > 0 {
				entry.defaultCurrency = entry.currencies[0]
			}

			for symbol := range strings.FieldsSeq(symbols) {
				table[Symbol(strings.ReplaceAll(symbol, "_", " "))] = entry
			}
		}
	}

	return table
}

// ParseCurrency parses a currency field of markup, which should hold a code but sometimes holds a symbol.
func ParseCurrency(text string, hints CurrencyHints) model.Currency {
	if code := model.ParseCurrency(text); code != "" || text == "" {
		return code
	}

	symbol := Symbol(strings.ToLower(strings.TrimSuffix(text, ".")))

	return symbol.ResolveCurrency(hints)
}
