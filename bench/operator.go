package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"html"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
)

var operatorShopsFlag = flag.Int("operator-shops", 10_000, "operator: number of shops, each with ten entries in the review queue")

const (
	reviewEntriesPerShop = 10
	pastCrawlsPerShop    = 120
	pastCrawlInterval    = 6 * time.Hour
	requestsPerPage      = 50
)

var (
	operatorLinkPattern = regexp.MustCompile(`href="(/en/operator[^"#]*)`)
	// pageParameterPattern matches the shop names and numbers by which the URLs of one page differ.
	pageParameterPattern = regexp.MustCompile(`[\w-]+\.(?:test|example)|\d+`)
)

// runOperator measures each page that can be reached from the operator's overview.
func (h *harness) runOperator(ctx context.Context) error {
	d, err := h.newDeployment(ctx, false)
	if err != nil {
		return err
	}
	defer d.remove()

	entryCount, err := loadOperatorData(ctx, d)
	if err != nil {
		return err
	}

	s, err := startServer(ctx, "/readyz", func(hostPort string) *exec.Cmd {
		command := d.newCommand(ctx, "serve", "--no-crawl", "--rate-limit", "0", "--listen", hostPort)
		configureSecrets(command)
		enableProfiling(command, "operator")

		return command
	})
	if err != nil {
		return err
	}
	defer s.stop()

	if err := s.signInAsOperator(ctx); err != nil {
		return err
	}

	if err := s.waitUntilIdle(ctx); err != nil {
		return err
	}

	rows, err := s.measureOperatorPages(ctx)
	if err != nil {
		return err
	}

	title := fmt.Sprintf("operator: %d shops and %d entries in the review queue.", *operatorShopsFlag, entryCount)
	printTable(title, append([]string{"\tfirst ms\tp50 ms\tslowest other ms"}, rows...)...)

	return nil
}

// loadOperatorData fills the database, and returns the number of open review entries.
func loadOperatorData(ctx context.Context, d *deployment) (int, error) {
	logf("operator: loading %d shops", *operatorShopsFlag)

	source := catalog{shopCount: *operatorShopsFlag, generateProducts: generateProductsToReview}
	if err := loadCatalog(ctx, d.getDatabaseOptions(), source); err != nil {
		return 0, err
	}

	if err := addPastCrawls(ctx, d); err != nil {
		return 0, err
	}

	var entries bytes.Buffer

	command := d.newCommand(ctx, "review", "list", "--json")
	command.Stdout = &entries

	if err := errors.Join(runCommand(command), d.updateDerivedData(ctx, d.dataDirectory)); err != nil {
		return 0, err
	}

	entryCount := bytes.Count(entries.Bytes(), []byte("\n"))
	if expected := reviewEntriesPerShop * *operatorShopsFlag; entryCount < expected {
		return 0, fmt.Errorf("the review queue has %d entries, expected at least %d", entryCount, expected)
	}

	return entryCount, nil
}

// generateProductsToReview returns two products with a normal price, and reviewEntriesPerShop with a placeholder.
func generateProductsToReview(shopIndex int) []model.Product {
	products := make([]model.Product, reviewEntriesPerShop+2)
	brand := bulk.GenerateName(uint64(shopIndex))

	for i := range products {
		price := model.AmountFromUnits(100)
		if i >= reviewEntriesPerShop {
			price = model.AmountFromUnits(100 * 2990)
		}

		id := strconv.Itoa(i + 1)
		products[i] = model.Product{
			ID:       id,
			Title:    fmt.Sprintf("%s %s Whey Protein 1 kg", brand, bulk.GenerateName(uint64(i))),
			URL:      "https://" + formatShopName(shopIndex) + "/products/" + id,
			Brand:    brand,
			Variants: []model.Variant{{ID: id, PriceState: model.NewPriceState(price, model.Amount{}, "USD", model.InStock)}},
		}
	}

	return products
}

// addPastCrawls copies each shop's crawl into the preceding month.
func addPastCrawls(ctx context.Context, d *deployment) error {
	store, err := storage.Open(ctx, d.getDatabaseOptions())
	if err != nil {
		return err
	}
	defer store.DB.Close()

	_, err = store.DB.WriteOne(ctx, `
		WITH RECURSIVE steps (step) AS (SELECT 1 UNION ALL SELECT step + 1 FROM steps WHERE step < ?)
		INSERT INTO crawls (shop_id, started_at, outcome, reason, quarantined, product_count, request_count)
		SELECT shop_id, started_at - step * ?, outcome, reason, quarantined, product_count, request_count FROM crawls, steps`,
		pastCrawlsPerShop, pastCrawlInterval.Milliseconds())

	return err
}

// waitUntilIdle waits until the server has evaluated the loaded crawls for alerts, and has counted its statistics.
func (s *server) waitUntilIdle(ctx context.Context) error {
	const maxIdleCPUTime = 100 * time.Millisecond

	for ctx.Err() == nil {
		cpuTimeBefore := s.readCPUTime()

		time.Sleep(time.Second)

		if s.readCPUTime()-cpuTimeBefore < maxIdleCPUTime {
			return nil
		}
	}

	return ctx.Err()
}

// measureOperatorPages follows the links from the overview, and returns a table row for one URL of each page.
func (s *server) measureOperatorPages(ctx context.Context) ([]string, error) {
	paths := []string{"/en/operator"}
	isMeasured := map[string]bool{}

	var rows []string

	for i := 0; i < len(paths); i++ {
		name := pageParameterPattern.ReplaceAllString(paths[i], "…")
		if isMeasured[name] {
			continue
		}

		isMeasured[name] = true

		var body []byte

		latencies := make([]time.Duration, requestsPerPage)
		for j := range latencies {
			var err error

			body, latencies[j], err = s.fetchPage(ctx, paths[i])
			if err != nil {
				return nil, err
			}
		}

		for _, match := range operatorLinkPattern.FindAllSubmatch(body, -1) {
			paths = append(paths, html.UnescapeString(string(match[1])))
		}

		rows = append(rows, fmt.Sprintf("%.70s\t%.1f\t%.1f\t%.1f", name, toMilliseconds(latencies[0]),
			toMilliseconds(computeQuantile(latencies[1:], 0.5)), toMilliseconds(computeQuantile(latencies[1:], 1))))
	}

	return rows, nil
}

// fetchPage follows redirects, because the editor of a product is on its public page.
func (s *server) fetchPage(ctx context.Context, path string) ([]byte, time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.hostPort+path, nil)
	if err != nil {
		return nil, 0, err
	}

	client := *s.client
	client.CheckRedirect = nil
	start := time.Now()

	response, err := client.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/en/operator/sign-in" {
		return nil, 0, fmt.Errorf("GET %s: status %d at %s", path, response.StatusCode, response.Request.URL)
	}

	body, err := io.ReadAll(response.Body)

	return body, time.Since(start), err
}
