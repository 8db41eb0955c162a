package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	nobodyUID            = 65534 // replaces root, which OpenSearch rejects
	openSearchBatchBytes = 10 << 20
)

func (h *harness) startOpenSearchEngine(ctx context.Context, source catalog) (*engine, error) {
	prefix, version, err := h.installPackages(ctx, "opensearch")
	if err != nil {
		return nil, err
	}

	cacheVersion := version + hashIndexInputs(source, buildOpenSearchIndexDefinition())

	dataDirectory, err := h.ensureCached("opensearch-"+source.name, cacheVersion, func(directory string) error {
		s, err := startOpenSearch(ctx, prefix, directory)
		if err != nil {
			return err
		}
		defer s.stop()

		return loadOpenSearch(ctx, s, source)
	})
	if err != nil {
		return nil, err
	}

	s, err := startOpenSearch(ctx, prefix, dataDirectory)
	if err != nil {
		return nil, err
	}

	return &engine{server: s, name: "OpenSearch " + version, sendQuery: withRelaxedRetry(queryOpenSearch)}, nil
}

// startOpenSearch keeps the default heap of 1 GB. A larger heap would only worsen its memory figure.
func startOpenSearch(ctx context.Context, prefix, dataDirectory string) (*server, error) {
	home := filepath.Join(prefix, "libexec", "opensearch")

	// OpenSearch requires this directory, which the package omits.
	if err := os.MkdirAll(filepath.Join(home, "plugins"), 0o755); err != nil {
		return nil, err
	}

	var credential *syscall.Credential
	if os.Getuid() == 0 {
		credential = &syscall.Credential{Uid: nobodyUID, Gid: nobodyUID}

		chown := exec.CommandContext(ctx, "chown", "-R", strconv.Itoa(nobodyUID),
			dataDirectory, filepath.Join(home, "logs"), filepath.Join(home, "config"))
		if err := runCommand(chown); err != nil {
			return nil, err
		}
	}

	return startServer(ctx, "/_cluster/health?wait_for_status=green&timeout=1s", func(hostPort string) *exec.Cmd {
		host, port, _ := net.SplitHostPort(hostPort)

		command := exec.CommandContext(ctx, filepath.Join(home, "bin", "opensearch"),
			"-Ediscovery.type=single-node",
			"-Enetwork.host="+host,
			"-Ehttp.port="+port,
			"-Ecluster.routing.allocation.disk.threshold_enabled=false",
			"-Epath.data="+filepath.Join(dataDirectory, "data"),
			"-Epath.logs="+filepath.Join(dataDirectory, "logs"))

		command.Dir = dataDirectory
		command.SysProcAttr = &syscall.SysProcAttr{Credential: credential}

		command.Env = []string{
			"PATH=/usr/bin:/bin",
			"OPENSEARCH_JAVA_HOME=" + filepath.Join(prefix, "lib", "jvm"),
			"OPENSEARCH_TMPDIR=" + dataDirectory,
		}

		return command
	})
}

func loadOpenSearch(ctx context.Context, s *server, source catalog) error {
	if err := s.sendRequest(ctx, http.MethodPut, "/products", buildOpenSearchIndexDefinition(), nil); err != nil {
		return err
	}

	actionLine := jsonObject{"index": jsonObject{}}

	err := sendDocuments(source, openSearchBatchBytes, actionLine, func(batch jsonLines) error {
		var response struct{ Errors bool }
		if err := s.sendRequest(ctx, http.MethodPost, "/products/_bulk?filter_path=errors", batch, &response); err != nil {
			return err
		}

		if response.Errors {
			return errors.New("bulk request: OpenSearch rejected some documents")
		}

		return nil
	})
	if err != nil {
		return err
	}

	for _, operation := range []string{"_refresh", "_forcemerge?max_num_segments=1", "_refresh", "_flush"} {
		if err := s.sendRequest(ctx, http.MethodPost, "/products/"+operation, nil, nil); err != nil {
			return err
		}
	}

	return nil
}

func buildOpenSearchIndexDefinition() jsonObject {
	textField := jsonObject{"type": "text", "analyzer": "english"}
	searchedFacetField := jsonObject{
		"type":                  "keyword",
		"normalizer":            "lowercase", // the other engines also ignore the case of a facet value
		"eager_global_ordinals": true,
		"fields":                jsonObject{"text": textField},
	}

	properties := jsonObject{
		"title":       textField,
		"keywords":    textField,
		"description": textField,
		"brand":       searchedFacetField,
		"category":    searchedFacetField,
		"group":       jsonObject{"type": "integer"},
		"prices":      jsonObject{"type": "scaled_float", "scaling_factor": 100},
	}

	for _, name := range facetNames {
		if properties[name] == nil {
			properties[name] = jsonObject{"type": "keyword", "eager_global_ordinals": true}
		}
	}

	return jsonObject{
		"settings": jsonObject{
			"number_of_shards":      1,
			"number_of_replicas":    0,
			"refresh_interval":      -1,
			"requests.cache.enable": false,
		},
		"mappings": jsonObject{"dynamic": false, "_source": jsonObject{"includes": storedFields}, "properties": properties},
	}
}
