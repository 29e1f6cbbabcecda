package otelx

import (
	"errors"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

var headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")

func areHeaders(value string) bool {
	for header := range strings.SplitSeq(value, ",") {
		name, escaped, found := strings.Cut(header, "=")
		if _, err := url.PathUnescape(escaped); !found || err != nil || !headerName.MatchString(strings.TrimSpace(name)) {
			return false
		}
	}
	return true
}

func isURL(value string) bool {
	_, err := url.Parse(value)
	return err == nil
}

func isInteger(value string) bool {
	_, err := strconv.Atoi(value)
	return err == nil
}

// isFile tells a file's name from its content, which is a common mistake with a key.
func isFile(value string) bool {
	_, err := os.Stat(value)
	return err == nil
}

// checkVariables refuses what the exporters would print whole on failing to read it. They read both the general
// variable and the one for traces, whichever wins.
func checkVariables() error {
	for _, setting := range []struct {
		name, form string
		valid      func(string) bool
	}{
		{"HEADERS", "name=value pairs, separated by commas, with each value URL-encoded", areHeaders},
		{"ENDPOINT", "a URL", isURL},
		{"TIMEOUT", "a number of milliseconds", isInteger},
		{"CERTIFICATE", "the name of a file", isFile},
		{"CLIENT_CERTIFICATE", "the name of a file", isFile},
		{"CLIENT_KEY", "the name of a file", isFile},
	} {
		for _, name := range []string{"OTEL_EXPORTER_OTLP_" + setting.name, "OTEL_EXPORTER_OTLP_TRACES_" + setting.name} {
			if value := strings.TrimSpace(os.Getenv(name)); value != "" && !setting.valid(value) {
				return errors.New(name + " must be " + setting.form)
			}
		}
	}
	return nil
}
