package botidentity

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// MaxObservedRequestBytes limits the input of ParseObservedRequest. It is many times the size of typical headers.
const MaxObservedRequestBytes = 32 << 10

// The errors of ParseObservedRequest.
var (
	ErrUnrecognizedFormat = errors.New("input is neither a request's headers, an IP address, nor an access log line in combined or JSON format")
	ErrMultipleRequests   = errors.New("input contains multiple requests, expected one")
	ErrInputTooLong       = errors.New("input exceeds 32 KiB, expected the headers of one request or one log line")
)

// ObservedRequest is a site owner's record of one request. Any field may be unset.
type ObservedRequest struct {
	Site       model.ShopURL
	IP         netip.Addr
	ReceivedAt time.Time
	Method     string
	Target     string      // path and query
	Header     http.Header // only User-Agent and the signature headers
}

var (
	// The common and combined log formats of Apache and nginx, with an optional virtual host and extra fields.
	logLinePattern     = regexp.MustCompile(`^(?:(\S+) )??(\S+) \S+ \S+ \[([^\]]+)\] (".*)$`)
	quotedFieldPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	requestLinePattern = regexp.MustCompile(`^([A-Z]+) (\S+) HTTP/[\d.]+$`)
	headerLinePattern  = regexp.MustCompile(`^:?([\w-]+)(?: *:|\t)(.*)$`)
	// Log fields are unnamed, so the signature headers are recognized by their syntax: group 1 matches
	// Signature-Input, group 2 matches Signature, and any other match is Signature-Agent.
	signatureFieldPattern = regexp.MustCompile(`^(?:(\w+=\()|(\w+=:)|(?:\w+=)?"https?:)`)
)

// ParseObservedRequest parses a request's headers, an IP address or a line of an access log.
func ParseObservedRequest(text string) (*ObservedRequest, error) {
	if len(text) > MaxObservedRequestBytes {
		return nil, ErrInputTooLong
	}

	text = strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " ")) // text copied from a web page has no-break spaces

	request := &ObservedRequest{IP: parseIP(text), Header: http.Header{}}
	if request.IP.IsValid() {
		return request, nil
	}

	parse := request.parseLines
	if strings.HasPrefix(text, "{") {
		parse = request.parseJSON
	}

	if err := parse(text); err != nil {
		return nil, err
	}

	if len(request.Header) == 0 && !request.IP.IsValid() && request.Target == "" {
		return nil, ErrUnrecognizedFormat
	}

	return request, nil
}

// parseIP accepts an optional port, and returns the zero Addr if text is invalid.
func parseIP(text string) netip.Addr {
	ipAndPort, err := netip.ParseAddrPort(text)
	if err == nil {
		return ipAndPort.Addr().Unmap()
	}

	ip, _ := netip.ParseAddr(strings.Trim(text, "[]"))
	return ip.Unmap()
}

func (r *ObservedRequest) parseLines(text string) error {
	requestCount := 0

	for _, line := range unfoldLines(text) {
		if match := logLinePattern.FindStringSubmatch(line); match != nil {
			requestCount++
			r.parseLogLine(match[1], match[2], match[3], match[4])
		} else if requestLinePattern.MatchString(line) {
			requestCount++
			r.setField("request", line)
		} else if match := headerLinePattern.FindStringSubmatch(line); match != nil {
			r.setField(match[1], match[2])
		}
	}

	if requestCount > 1 || len(r.Header.Values("User-Agent")) > 1 {
		return ErrMultipleRequests
	}

	return nil
}

// unfoldLines strips the line prefixes of curl and of quoted email, and joins folded header lines.
func unfoldLines(text string) []string {
	var lines []string
	for _, rawLine := range strings.FieldsFunc(text, func(char rune) bool { return char == '\n' || char == '\r' }) {
		line := strings.TrimSpace(strings.TrimLeft(rawLine, "<> \t"))
		isIndented := rawLine[0] == ' ' || rawLine[0] == '\t'
		isContinuation := isIndented && !headerLinePattern.MatchString(line) && !logLinePattern.MatchString(line)
		lastIndex := len(lines) - 1

		switch {
		case lastIndex < 0 || !isContinuation:
			lines = append(lines, line)
		case strings.HasPrefix(line, ";"):
			lines[lastIndex] += line
		default:
			lines[lastIndex] += " " + line
		}
	}

	return lines
}

func (r *ObservedRequest) parseLogLine(host, remoteIP, timestamp, quotedFields string) {
	const (
		requestLineIndex = 0
		userAgentIndex   = 2 // follows the referrer
	)

	r.setField("host", host)
	r.setField("remote-addr", remoteIP)
	r.setField("time", timestamp)

	for i, quoted := range quotedFieldPattern.FindAllString(quotedFields, -1) {
		field, _ := strconv.Unquote(quoted)
		match := signatureFieldPattern.FindStringSubmatch(field)

		switch {
		case i == requestLineIndex:
			r.setField("request", field)
		case match != nil && match[1] != "":
			r.setField("signature-input", field)
		case match != nil && match[2] != "":
			r.setField("signature", field)
		case match != nil:
			r.setField("signature-agent", field)
		case i == userAgentIndex:
			r.setField("user-agent", field)
		}
	}
}

func (r *ObservedRequest) parseJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()

	var record any
	if err := decoder.Decode(&record); err != nil {
		return ErrUnrecognizedFormat
	}

	if decoder.More() {
		return ErrMultipleRequests
	}

	r.applyJSONValue("", record)
	return nil
}

func (r *ObservedRequest) applyJSONValue(name string, value any) {
	switch value := value.(type) {
	case string:
		r.setField(name, value)
	case json.Number:
		r.setField(name, value.String())
	case []any:
		for _, element := range value {
			r.applyJSONValue(name, element)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !strings.HasPrefix(strings.ToLower(key), "resp") { // skips the response's fields
				r.applyJSONValue(key, value[key])
			}
		}
	}
}

// setField recognizes HTTP header names, and the field names in the JSON logs of nginx, Caddy, Traefik and Cloudflare.
// It ignores X-Forwarded-For, which the sender can forge.
func (r *ObservedRequest) setField(name, value string) {
	value = strings.TrimSpace(value)
	if value == "" || value == "-" {
		return
	}

	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	name = strings.TrimPrefix(name, "http-")

	switch name {
	case "signature", "signature-input", "signature-agent":
		r.Header.Add(name, value)
	case "user-agent", "request-user-agent", "clientrequestuseragent":
		r.Header.Add("User-Agent", value)
	case "host", "authority", "requesthost", "clientrequesthost", "url":
		r.setSite(value)
	case "client-ip", "remote-ip", "remote-addr", "clienthost", "clientip":
		r.IP = cmp.Or(r.IP, parseIP(value))
	case "method", "request-method", "requestmethod", "clientrequestmethod":
		r.Method = strings.ToUpper(value)
	case "path", "uri", "request-uri", "requestpath", "clientrequesturi":
		r.setTarget(value)
	case "time", "time-local", "time-iso8601", "timestamp", "@timestamp", "ts", "startutc", "edgestarttimestamp":
		r.ReceivedAt = cmp.Or(r.ReceivedAt, parseTime(value))
	case "request":
		if match := requestLinePattern.FindStringSubmatch(value); match != nil {
			r.Method = match[1]
			r.setTarget(match[2])
		}
	}
}

func (r *ObservedRequest) setTarget(target string) {
	if strings.HasPrefix(target, "/") {
		r.Target = cmp.Or(r.Target, target)
	} else if strings.Contains(target, "://") {
		r.setSite(target)
	}
}

func (r *ObservedRequest) setSite(hostOrURL string) {
	site, err := model.ParseShopURL(hostOrURL)
	if err != nil {
		return
	}

	r.Site = site

	if strings.Contains(hostOrURL, "://") {
		r.Target = site.URL.RequestURI()
	}
}

// parseTime returns the zero Time if text is invalid, or ambiguous because it has no time zone.
func parseTime(text string) time.Time {
	for _, layout := range []string{"02/Jan/2006:15:04:05 -0700", time.RFC3339} {
		parsed, err := time.Parse(layout, text)
		if err == nil {
			return parsed
		}
	}

	// Since 2001, a Unix time in seconds has ten digits, and one in a smaller unit starts with the same digits.
	const secondsDigitCount = 10

	integerPart, _, _ := strings.Cut(text, ".")
	if len(integerPart) < secondsDigitCount {
		return time.Time{}
	}

	seconds, err := strconv.ParseUint(integerPart[:secondsDigitCount], 10, 32)
	if err != nil {
		return time.Time{}
	}

	return time.Unix(int64(seconds), 0)
}
