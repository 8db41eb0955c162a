package cli_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestCouponCommandsAndBackup(t *testing.T) {
	f := newFixture(t)
	storetest.SeedCrawl(t, f.openStore(), "shop.test", time.Now(), storetest.NewProduct("1", "Green tea", "20"))
	endsFlag := " --ends " + time.Now().AddDate(0, 1, 0).Format(time.DateOnly)

	f.assertCommand("coupons add shop.test TEN --percent 10", 2, "requires an end date")
	f.assertCommand("coupons add other.test TEN --percent 10"+endsFlag, 1, "other.test is not a shop")
	f.assertCommand("coupons add www.shop.test FIVE --amount 5 --currency EUR --min-order 40"+endsFlag, 0, "with id 1")
	f.assertCommand("coupons list shop.test", 0, "5.00 EUR", "40.00 EUR")

	backupPath := filepath.Join(t.TempDir(), "shopwren.backup")
	f.assertCommand("backup "+backupPath, 0)

	restored := newFixture(t)
	restored.assertCommand("restore "+backupPath, 0)
	restored.assertCommand("coupons list --json", 0, `{"id":"1","shop":"shop.test","code":"FIVE","percent":null,"amount":"5.00"`)
	restored.assertCommand("coupons remove 1", 0)
	restored.assertCommand("coupons remove 1", 1, "no coupon with id 1")
	restored.assertCommand("coupons list", 0, "There is no coupon.")
}
