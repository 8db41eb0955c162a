package storefront

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

const defaultState = "default"

// A recordedResponse is one line of a recording's index.jsonl.
type recordedResponse struct {
	Target   string      `json:"path_and_query"`
	Status   int         `json:"status"`
	Headers  [][2]string `json:"headers"`
	BodyFile string      `json:"body_file"`
	State    string      `json:"shop_state"`
	body     []byte
}

type replayHandler struct {
	mu sync.Mutex
	// responses holds the queue of responses for each request key. The last response is never dequeued.
	responses map[string][]recordedResponse
}

// NewReplayHandler returns a handler that replays a recorded WordPress site under any requested host. directory
// contains index.jsonl and the gzipped bodies. Responses recorded in state, if any, take precedence over those of the
// default state.
//
// Requests match regardless of query parameter order and of the API route style (/wp-json or ?rest_route=). A _fields
// parameter that was not recorded is applied to the full response. An unrecorded API request gets status 501, and any
// other unrecorded request 404.
func NewReplayHandler(directory fs.FS, state string) (http.Handler, error) {
	index, err := fs.ReadFile(directory, "index.jsonl")
	if err != nil {
		return nil, fmt.Errorf("read the recording index: %w", err)
	}

	responses := map[string][]recordedResponse{}
	for line := range bytes.Lines(index) {
		var response recordedResponse
		if err := json.Unmarshal(line, &response); err != nil {
			return nil, fmt.Errorf("parse the recording index: %w", err)
		}

		if response.State != defaultState && response.State != state {
			continue
		}

		target, err := url.Parse(response.Target)
		if err != nil {
			return nil, fmt.Errorf("parse recorded target %q: %w", response.Target, err)
		}

		response.body, err = readGzipFile(directory, response.BodyFile)
		if err != nil {
			return nil, fmt.Errorf("read the recorded body of %q: %w", response.Target, err)
		}

		key := buildRequestKey(target.Path, target.Query())
		queue := slices.DeleteFunc(responses[key], func(other recordedResponse) bool { return other.State != response.State })
		responses[key] = append(queue, response)
	}

	return &replayHandler{responses: responses}, nil
}

func readGzipFile(directory fs.FS, name string) ([]byte, error) {
	file, err := directory.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	gzipReader, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}

	return io.ReadAll(gzipReader)
}

// buildRequestKey returns the canonical form of a request. It modifies query.
func buildRequestKey(path string, query url.Values) string {
	if query.Has("rest_route") {
		path = "/wp-json" + query.Get("rest_route")
		query.Del("rest_route")
	}

	if query.Get("page") == "1" {
		query.Del("page")
	}

	return strings.TrimSuffix(path, "/") + "?" + query.Encode()
}

func (h *replayHandler) popResponse(key string) (recordedResponse, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()

	responses := h.responses[key]
	if len(responses) == 0 {
		return recordedResponse{}, false
	}

	if len(responses) > 1 {
		h.responses[key] = responses[1:]
	}

	return responses[0], true
}

func (h *replayHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := buildRequestKey(r.URL.Path, r.URL.Query())
	response, isRecorded := h.popResponse(key)

	if query := r.URL.Query(); !isRecorded && query.Has("_fields") {
		query.Del("_fields")
		response, isRecorded = h.popResponse(buildRequestKey(r.URL.Path, query))
		response.body = filterFieldsInList(response.body, r.URL.Query())
	}

	switch {
	case isRecorded:
		response.writeResponse(w, r)
	case strings.HasPrefix(key, "/wp-json"):
		http.Error(w, "no recorded response for "+key, http.StatusNotImplemented)
	default:
		http.NotFound(w, r)
	}
}

func filterFieldsInList(body []byte, query url.Values) []byte {
	var entries []json.RawMessage
	if json.Unmarshal(body, &entries) != nil {
		return filterFields(body, query)
	}

	filteredEntries := make([][]byte, len(entries))
	for i, entry := range entries {
		filteredEntries[i] = filterFields(entry, query)
	}

	return encodeJSONArray(filteredEntries)
}

// writeResponse writes the recorded response, with the recorded origin replaced by the origin of request.
func (r recordedResponse) writeResponse(w http.ResponseWriter, request *http.Request) {
	originReplacer := strings.NewReplacer()
	if i := slices.IndexFunc(r.Headers, func(header [2]string) bool { return header[0] == "Host" }); i >= 0 {
		recordedOrigin := "http://" + r.Headers[i][1]
		requestOrigin := getRequestOrigin(request)
		originReplacer = strings.NewReplacer(
			recordedOrigin, requestOrigin,
			strings.ReplaceAll(recordedOrigin, "/", `\/`), strings.ReplaceAll(requestOrigin, "/", `\/`),
		)
	}

	for _, header := range r.Headers {
		if !slices.Contains([]string{"Host", "Date", "Connection"}, header[0]) {
			w.Header().Add(header[0], originReplacer.Replace(header[1]))
		}
	}

	body := originReplacer.Replace(string(r.body))
	writeResponse(w, request, r.Status, w.Header().Get("Content-Type"), []byte(body))
}
