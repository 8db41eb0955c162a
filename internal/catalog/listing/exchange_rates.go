package listing

import (
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search"
)

// exchangeRateCache holds the parsed exchange rate file, and reloads it when its modification time changes.
type exchangeRateCache struct {
	path   string
	logger *slog.Logger

	mutex      sync.Mutex
	modifiedAt time.Time
	rates      search.ExchangeRates
}

// getRates returns nil, which disables conversion, while the file is missing or invalid.
func (c *exchangeRateCache) getRates() search.ExchangeRates {
	if c.path == "" {
		return nil
	}

	fileInfo, err := os.Stat(c.path)
	if err != nil {
		return nil
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()

	if fileInfo.ModTime().Equal(c.modifiedAt) {
		return c.rates
	}

	c.modifiedAt = fileInfo.ModTime()

	c.rates, err = readExchangeRates(c.path)
	if err != nil && c.logger != nil {
		c.logger.Warn("reading the exchange rates failed; currency conversion is disabled", "file", c.path, "error", err)
	}

	return c.rates
}

func readExchangeRates(path string) (search.ExchangeRates, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	return search.ParseExchangeRates(file)
}
