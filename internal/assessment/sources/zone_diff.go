package sources

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// maxZoneBytes is more than twice the size of the largest zone, .com.
const maxZoneBytes = 64 << 30

// DiffZones emits the domains that are delegated in the zone file at newLocation but not in the one at oldLocation.
// The files need not be sorted. It uses about six bytes of memory per name.
func (r Reader) DiffZones(ctx context.Context, oldLocation, newLocation string, observations EmitFunc) (Stats, error) {
	filter, err := r.newDomainFilter()
	if err != nil {
		return Stats{}, err
	}

	seenNames := newNameSet()
	var oldZone string

	err = r.readZone(ctx, oldLocation, func(zone, name []byte) error {
		isNew := seenNames.add(name)
		if isNew && oldZone == "" {
			oldZone = string(zone)
		}

		return nil
	})
	if err != nil {
		return Stats{}, err
	}

	observation := Observation{Source: RedactLocation(newLocation), Timestamp: r.Now(), IsRegistration: true}
	isZoneVerified := false
	err = r.readZone(ctx, newLocation, func(zone, name []byte) error {
		if !isZoneVerified && string(zone) != oldZone {
			return fmt.Errorf("zone %q differs from the older file's zone %q: expected two snapshots of one zone", zone, oldZone)
		}

		isZoneVerified = true
		if !seenNames.add(name) {
			return nil
		}

		observation.Site = parseDelegatedSite(name)
		if !filter.acceptSite(observation.Site) {
			return nil
		}

		return observations(observation)
	})

	return filter.stats, err
}

// parseDelegatedSite returns "" for a subdomain, because a new subdomain does not make its site new.
func parseDelegatedSite(name []byte) string {
	if site := parseSite(string(name)); site == string(name) {
		return site
	}

	return ""
}

// readZone calls visit with the top-level domain and the name of each owner of an NS record, except the zone apex.
func (r Reader) readZone(ctx context.Context, location string, visit func(zone, name []byte) error) error {
	return r.forEachStream(ctx, location, maxZoneBytes, func(content io.Reader) error {
		count := 0
		err := readDelegations(content, func(name []byte) error {
			count++
			topLevelDomain := name[bytes.LastIndexByte(name, '.')+1:]

			return visit(topLevelDomain, name)
		})
		if err == nil && count == 0 {
			return errors.New(`zone delegates no domain: expected lines such as "shop.example. 3600 IN NS ns1.host.example."`)
		}

		return err
	})
}
