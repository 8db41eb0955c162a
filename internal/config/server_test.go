package config_test

import "testing"

func TestInvalidServerSettingsAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		`listen = "8080"`:               "HOST:PORT",
		`metrics_listen = ":9090"`:      "may be publicly reachable",
		`operator_password = "hunter2"`: "at least 12",
		`https = true`:                  "public_url",
		"[retention]\nrequests = '1d'":  "retention.requests",
	})
}
