//go:build long && linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const killCount = 50

// crashHarness keeps processes crawling shops whose prices change, and tracks the expected price history.
type crashHarness struct {
	*fixture
	args           []string // of each process
	processes      []*process
	shops          map[string]*changingShop // by host
	expectedPrices map[string][]string      // in chronological order, by "HOST VARIANT_ID"
	pageSent       chan struct{}
	random         *rand.Rand
}

type changingShop struct {
	*storefront.Shop
	changedAt time.Time
}

func newCrashHarness(f *fixture, processCount int, args ...string) *crashHarness {
	f.setConfig("[[collection]]\nname = 'default'\ninterval = '1m'")

	h := &crashHarness{
		fixture:        f,
		args:           args,
		shops:          map[string]*changingShop{},
		expectedPrices: map[string][]string{},
		pageSent:       make(chan struct{}),
		random:         rand.New(rand.NewPCG(3, uint64(processCount))),
	}

	h.addShop()

	for range processCount {
		h.processes = append(h.processes, f.start(args...))
	}

	return h
}

// addShop adds a shop with one or two pages of products. It is due immediately, so there is always a crawl to interrupt.
func (h *crashHarness) addShop() {
	host := fmt.Sprintf("shop%d.test", len(h.shops))
	shop, handler := newShopifyShop(20 + h.random.IntN(300))
	h.shops[host] = &changingShop{Shop: shop}

	for _, product := range shop.Products() {
		h.recordPrice(host, product.ID, product.Variants[0].Price)
	}

	site := h.web.AddSite(host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)

		if r.URL.Path == "/products.json" {
			select {
			case h.pageSent <- struct{}{}:
			default:
			}
		}
	}))

	h.run(0, "add", site.URL())
}

func (h *crashHarness) recordPrice(host string, variantID, cents int64) {
	key := fmt.Sprint(host, " ", variantID)
	price := fmt.Sprintf("%d.%02d", cents/100, cents%100)
	h.expectedPrices[key] = append(h.expectedPrices[key], price)
}

// changePrices changes only shops whose current prices are reported as stored, so the history must contain every price.
func (h *crashHarness) changePrices() {
	type shopStatus struct {
		Shop        string
		Outcome     string
		LastCrawlAt time.Time `json:"last_read"`
	}

	output := h.run(0, "shops", "--json")

	for _, status := range decodeJSONLines[shopStatus](h, output) {
		shop := h.shops[status.Shop]
		if status.Outcome != "complete" || !status.LastCrawlAt.After(shop.changedAt) {
			continue
		}

		for _, product := range shop.Products() {
			newPrice := product.Variants[0].Price + 1 + h.random.Int64N(90)

			if h.random.IntN(4) == 0 {
				shop.SetPrice(product.ID, newPrice, 0)
				h.recordPrice(status.Shop, product.ID, newPrice)
			}
		}

		shop.changedAt = time.Now()
	}
}

// waitForWrite returns at a random time shortly after a page of products was sent, while it is probably being stored.
func (h *crashHarness) waitForWrite() {
	h.sleepUpTo(3 * time.Second)

	select {
	case <-h.pageSent:
		h.sleepUpTo(40 * time.Millisecond)
	case <-time.After(5 * time.Second):
	}
}

func (h *crashHarness) sleepUpTo(maxDuration time.Duration) {
	nanoseconds := h.random.Int64N(int64(maxDuration))
	time.Sleep(time.Duration(nanoseconds))
}

// killAndRestartProcess replaces a random process.
func (h *crashHarness) killAndRestartProcess() {
	index := h.random.IntN(len(h.processes))
	p := h.processes[index]

	_ = p.Process.Kill()
	_ = p.Wait()

	status := p.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signal() != syscall.SIGKILL {
		h.Errorf("a process exited before it was killed (%v):\n%s", p.ProcessState, &p.stderr)
	}

	h.processes[index] = h.start(h.args...)
}

// runWithFaults calls injectFault faultCount times, and then compares the stored data with what the shops served.
func (h *crashHarness) runWithFaults(faultCount int, injectFault func(index int)) {
	for index := range faultCount {
		h.waitForWrite()
		injectFault(index)
		h.addShop()
		h.changePrices()
	}

	h.run(0, "crawl")

	for _, p := range h.processes {
		h.stop(p)
	}

	h.assertNoDataLoss()
}

func (h *crashHarness) assertNoDataLoss() {
	historyRows := decodeJSONLines[offerRow](h, h.run(0, "export", "history"))

	actualPrices := map[string][]string{}
	for _, row := range historyRows {
		key := row.Shop + " " + row.VariantID
		actualPrices[key] = append(actualPrices[key], row.Price)
	}

	if diff := cmp.Diff(h.expectedPrices, actualPrices); diff != "" {
		h.Errorf("price history (-expected +actual):\n%s", diff)
	}

	offers := h.exportOffers()
	hasUnlisted := slices.ContainsFunc(offers, func(offer offerRow) bool { return !offer.Listed })

	if len(offers) != len(h.expectedPrices) || hasUnlisted {
		h.Errorf("got %d offers (some unlisted: %t), expected %d, all listed", len(offers), hasUnlisted, len(h.expectedPrices))
	}

	searchOutput := h.run(0, "search", `"product 7"`, "--limit", "100", "--json")

	hitCount := strings.Count(searchOutput, "\n")
	if hitCount != len(h.shops) {
		h.Errorf("search: got %d hits, expected one in each of %d shops", hitCount, len(h.shops))
	}

	h.Logf("%d offers, %d history rows, %d requests", len(offers), len(historyRows), len(h.web.Requests()))
}

func TestKillsAndDatabaseRestartLoseNoDataOnPostgres(t *testing.T) {
	t.Parallel()

	postgres := startPostgres(t)
	f := newFixture(t)
	f.setChildEnv("SHOPWREN_DB", postgres.url)

	h := newCrashHarness(f, 3, "work")
	h.runWithFaults(killCount+1, func(index int) {
		if index == killCount*2/3 {
			postgres.runPgCtl("restart", "--mode", "immediate")
		} else {
			h.killAndRestartProcess()
		}
	})
}

func TestKillsLoseNoDataOnSQLite(t *testing.T) {
	t.Parallel()

	h := newCrashHarness(newFixture(t), 1, "serve", "--listen", "127.0.0.1:0")
	h.runWithFaults(killCount, func(int) { h.killAndRestartProcess() })
}

func TestFullDiskLosesNoData(t *testing.T) {
	t.Parallel()

	const diskBytes = 96 << 20

	f := newFixture(t)

	mountPoint := f.resolvePath("disk")
	if err := os.Mkdir(mountPoint, 0o700); err != nil {
		t.Fatal(err)
	}

	if err := syscall.Mount("tmpfs", mountPoint, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		t.Skipf("mount a tmpfs at %s: %v", mountPoint, err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(mountPoint, syscall.MNT_DETACH) })

	f.setChildEnv("SHOPWREN_DATA", filepath.Join(mountPoint, "data"))

	h := newCrashHarness(f, 1, "serve", "--listen", "127.0.0.1:0")
	fillerPath := filepath.Join(mountPoint, "filler")
	zeros := make([]byte, diskBytes)

	h.runWithFaults(20, func(int) {
		if err := os.WriteFile(fillerPath, zeros, 0o600); err == nil {
			t.Fatalf("writing %d bytes succeeded, expected a full disk", diskBytes)
		}

		time.Sleep(4 * time.Second)

		if err := os.Remove(fillerPath); err != nil {
			t.Fatal(err)
		}
	})

	f.assertContains(h.processes[0].stderr.String(), "disk is full")
}
