package app

import "github.com/shopwren/shopwren/internal/crawler/botidentity"

// NewBotIdentity returns the service that publishes the crawler's identity and verifies its requests.
func (a *App) NewBotIdentity() *botidentity.Service {
	return &botidentity.Service{Store: a.Store.Crawler, Sites: a.Store.Ownership, Clock: a.Store.DB, Client: a.FetchClient, Config: a.Config}
}
