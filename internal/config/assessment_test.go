package config_test

import (
	"path/filepath"
	"testing"
	"time"
)

func TestDomainSourceParsing(t *testing.T) {
	cfg := mustLoadConfig(t, "[[assess.source]]\nzone = 'zones/{date}.gz'\n[[assess.source]]\nlist = 'https://feed.example/new'")

	zone := cfg.Assessment.Sources[0]
	if !filepath.IsAbs(zone.ZoneLocation) || zone.EffectivePollInterval() != time.Hour {
		t.Errorf("zone source: got %+v, expected an absolute path that is polled hourly", zone)
	}

	list := cfg.Assessment.Sources[1]
	if list.ListLocation != "https://feed.example/new" || list.EffectivePollInterval() != 24*time.Hour {
		t.Errorf("list source: got %+v, expected an unchanged URL that is polled daily", list)
	}
}

func TestInvalidAssessmentSettingsAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		"[[assess.source]]\nlist = 'a'\nlog = 'https://b.example'":   "exactly one",
		"[[assess.source]]\nzone = 'https://a.example/?key=hunter2'": "{date}",
		"[assess]\nvies_url = 'yes'":                                 "assess.vies_url",
		"[[assess.rule]]\nwords = ['tea']":                           "assess.rule 1",
		"[retention]\nassessments = '30d'":                           "61d",
	})
}
