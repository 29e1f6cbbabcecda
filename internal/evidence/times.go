package evidence

import (
	"regexp"
	"strings"
	"time"
)

// longestTime keeps long texts from the parsers.
const longestTime = 64

// timeLayouts are as APIs and databases write a time. Go reads a fraction of a second under each.
var timeLayouts = []string{
	"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04", "2006-01-02T15:04:05 -0700 MST", "2006-01-02T15:04:05 MST", time.DateOnly, time.RFC1123, time.RFC1123Z, time.TimeOnly, "15:04",
}

var dateAndSpace = regexp.MustCompile(`^(\d{4}-\d\d-\d\d) `)

// parseTime takes a time without a zone for UTC.
func parseTime(text string) (time.Time, bool) {
	if len(text) > longestTime || !strings.ContainsAny(text, "-:") {
		return time.Time{}, false
	}
	text = dateAndSpace.ReplaceAllString(text, "${1}T")
	for _, layout := range timeLayouts {
		// Go makes up an offset of zero for a zone's name that it does not know.
		if moment, err := time.Parse(layout, text); err == nil && (!strings.HasSuffix(layout, "MST") || strings.HasSuffix(text, "UTC") || strings.HasSuffix(text, "GMT")) {
			return moment, true
		}
	}
	return time.Time{}, false
}

func sameTime(a, b string) bool {
	x, isTime := parseTime(a)
	if !isTime {
		return false
	}
	y, isTime := parseTime(b)
	return isTime && x.Equal(y)
}

// isoDuration leaves out years and months, which have no one length.
var (
	isoDuration = regexp.MustCompile(`^P(?:(\d+)D)?(?:T((?:[\d.]+[HMS])+))?$`)
	daysAndRest = regexp.MustCompile(`^(\d+)d(.*)$`)
)

// parseDuration reads Go's and ISO 8601's spellings, with days. A bare number is seconds.
func parseDuration(text string) (time.Duration, bool) {
	if len(text) > longestTime || !hasDigit(text) {
		return 0, false
	}
	match := isoDuration.FindStringSubmatch(text)
	if match == nil {
		match = daysAndRest.FindStringSubmatch(text)
	}
	if match == nil {
		length, err := time.ParseDuration(text)
		if err != nil && strings.Trim(text, "0123456789") == "" {
			length, err = time.ParseDuration(text + "s")
		}
		return length, err == nil
	}
	days, daysErr := time.ParseDuration("0" + match[1] + "h")
	rest, restErr := time.ParseDuration("0s" + strings.ToLower(match[2]))
	return 24*days + rest, daysErr == nil && restErr == nil
}

func sameDuration(a, b string) bool {
	x, isDuration := parseDuration(a)
	if !isDuration {
		return false
	}
	y, isDuration := parseDuration(b)
	return isDuration && x == y
}
