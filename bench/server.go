package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"syscall"
	"time"

	"github.com/goccy/go-json"
)

const (
	readinessPollInterval = 20 * time.Millisecond
	pollInterval          = 250 * time.Millisecond // for waits that are not measured
)

var errRedirected = errors.New("redirected")

// server is a child process that serves HTTP on loopback.
type server struct {
	command     *exec.Cmd
	hostPort    string
	client      *http.Client
	exited      chan struct{}
	output      *bytes.Buffer // must not be read before the process has exited
	startupTime time.Duration
}

// findFreeHostPort returns an unused loopback host:port.
func findFreeHostPort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()

	return listener.Addr().String(), nil
}

// startServer starts a command and waits until a request for readyPath succeeds. The caller must stop the server.
func startServer(ctx context.Context, readyPath string, newCommand func(hostPort string) *exec.Cmd) (*server, error) {
	hostPort, err := findFreeHostPort()
	if err != nil {
		return nil, err
	}

	output := new(bytes.Buffer)

	command := newCommand(hostPort)
	command.Stdout = output
	command.Stderr = output
	command.WaitDelay = time.Minute
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }

	s := &server{
		command:  command,
		hostPort: hostPort,
		output:   output,
		exited:   make(chan struct{}),
		// Compressing small responses would only add latency on loopback.
		client: &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: concurrentClientCount}},
	}

	start := time.Now()

	if err := command.Start(); err != nil {
		return nil, err
	}

	go func() {
		_ = command.Wait()

		close(s.exited)
	}()

	for s.sendRequest(ctx, http.MethodGet, readyPath, nil, nil) != nil {
		select {
		case <-s.exited:
			cause := fmt.Errorf("exited before it was ready: %s", command.ProcessState)
			return nil, newCommandError(command, cause, output.Bytes())
		case <-time.After(readinessPollInterval):
		}
	}

	s.startupTime = time.Since(start)

	return s, nil
}

// startShopwrenServer serves dataDirectory with rate limits and crawling disabled.
func (h *harness) startShopwrenServer(ctx context.Context, dataDirectory, profileName string, flags ...string) (*server, error) {
	return startServer(ctx, "/readyz", func(hostPort string) *exec.Cmd {
		args := append([]string{"serve", "--no-crawl", "--rate-limit", "0", "--listen", hostPort}, flags...)
		command := h.newShopwrenCommand(ctx, dataDirectory, args...)
		enableProfiling(command, profileName)

		return command
	})
}

func (s *server) stop() {
	_ = s.command.Cancel()

	<-s.exited
}

// readCPUTime returns the CPU time that the server has used since it started.
func (s *server) readCPUTime() time.Duration {
	return readProcessCPUTime(s.command.Process.Pid)
}

// readMemory returns a field of the server's /proc/PID/status in bytes.
func (s *server) readMemory(field string) int64 {
	return readProcessMemory(s.command.Process.Pid, field)
}

// sendRequest sends body as JSON and decodes the response into result. Either may be nil.
func (s *server) sendRequest(ctx context.Context, method, path string, body, result any) error {
	_, err := s.measureRequest(ctx, method, path, body, result)
	return err
}

// measureRequest is like sendRequest, and also returns the latency up to the last byte of the response.
func (s *server) measureRequest(ctx context.Context, method, path string, body, result any) (time.Duration, error) {
	contentType := "application/json"

	content, isJSONLines := body.(jsonLines)
	if isJSONLines {
		contentType = "application/x-ndjson"
	} else if body != nil {
		content.add(body)
	}

	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.hostPort+path, bytes.NewReader(content))
	if err != nil {
		return 0, err
	}

	request.Header.Set("Content-Type", contentType)

	start := time.Now()

	response, err := s.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()

	responseBody, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, fmt.Errorf("%s %s: read response: %w", method, path, err)
	}

	latency := time.Since(start)

	if response.StatusCode/100 == 3 {
		return latency, fmt.Errorf("%s %s: %w to %q", method, path, errRedirected, response.Header.Get("Location"))
	}

	if response.StatusCode/100 != 2 {
		return 0, fmt.Errorf("%s %s: status %d: %.500s", method, path, response.StatusCode, responseBody)
	}

	if result == nil {
		return latency, nil
	}

	if err := json.Unmarshal(responseBody, result); err != nil {
		return 0, fmt.Errorf("%s %s: decode response: %w", method, path, err)
	}

	return latency, nil
}
