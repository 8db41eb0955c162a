package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
)

// shopServer serves fake shops over TLS on loopback.
type shopServer struct {
	*fakeweb.Web
	generator  *bulk.Catalog
	shops      []*bulk.Shop
	origins    []string // parallel to shops
	rootCAPath string   // the only file in its directory
}

func formatShopName(shopIndex int) string {
	return fmt.Sprintf("shop-%d.example", shopIndex)
}

// startShopServer starts a server without shops. The caller must close it.
func (h *harness) startShopServer() (*shopServer, error) {
	directory, err := os.MkdirTemp(h.tempDirectory, "roots-")
	if err != nil {
		return nil, err
	}

	web, err := fakeweb.Start()
	if err != nil {
		return nil, err
	}

	rootCAPath := filepath.Join(directory, "root.pem")
	if err := os.WriteFile(rootCAPath, web.RootPEM(), 0o644); err != nil {
		web.Close()
		return nil, err
	}

	return &shopServer{Web: web, rootCAPath: rootCAPath}, nil
}

// startShopifyShops starts a server with the shops of a catalog from firstIndex on. The caller must close it.
func (h *harness) startShopifyShops(options bulk.CatalogOptions, firstIndex int) (*shopServer, error) {
	generator, err := newGenerator(options)
	if err != nil {
		return nil, err
	}

	s, err := h.startShopServer()
	if err != nil {
		return nil, err
	}

	s.generator = generator

	for shopIndex := firstIndex; shopIndex < options.ShopCount; shopIndex++ {
		shop := generator.NewShopify(shopIndex)
		site := s.AddSite(formatShopName(shopIndex), shop)

		s.shops = append(s.shops, shop)
		s.origins = append(s.origins, site.URL())
	}

	s.prepareResponses()

	return s, nil
}

// prepareResponses renders all responses before a measurement starts, with a new updated_at for each product.
func (s *shopServer) prepareResponses() {
	logf("preparing the responses of %d shops", len(s.shops))

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))

	for i, shop := range s.shops {
		group.Go(func() error {
			shop.Prepare(s.origins[i])
			return nil
		})
	}

	_ = group.Wait()
}

// resetSentBodyBytes returns the size of the bodies that all shops have served since its last call.
func (s *shopServer) resetSentBodyBytes() int64 {
	var byteCount int64
	for _, shop := range s.shops {
		byteCount += shop.SentBodyBytes.Swap(0)
	}

	return byteCount
}

// configureRootCA makes command trust this server's root certificate and no other.
func (s *shopServer) configureRootCA(command *exec.Cmd) {
	command.Env = append(command.Environ(), "SSL_CERT_FILE="+s.rootCAPath, "SSL_CERT_DIR="+filepath.Dir(s.rootCAPath))
}

// configureNetwork lets a Shopwren command resolve, dial and trust the shops.
func (s *shopServer) configureNetwork(command *exec.Cmd) {
	command.Args = append(command.Args,
		"--contact", "bench@shopwren.example",
		"--allow-net", fakeweb.AllowedCIDR,
		"--resolver", s.DNS.Addr())

	s.configureRootCA(command)
}
