package config

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// retentionPattern is strict, since a misread value deletes data. It rejects the ambiguous 6m, 90 and 0d.
var retentionPattern = regexp.MustCompile(`^([1-9]\d{0,4}) ?(d|days?|h|hours?)$`)

func parseRetention(value string) (time.Duration, error) {
	parts := retentionPattern.FindStringSubmatch(strings.ToLower(value))
	if parts == nil {
		return 0, errors.New("not a number of days or hours")
	}
	hours, err := strconv.Atoi(parts[1])
	if parts[2][0] == 'd' {
		hours *= 24
	}
	return time.Duration(hours) * time.Hour, err
}
