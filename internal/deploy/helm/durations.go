package helm

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"text/template"
	"time"
)

// durations are the functions that Helm 4.3 adds. All but the first take a value that is no duration for 0.
func durations() template.FuncMap {
	lenient := func(value datum) time.Duration {
		d, _ := toDuration(value)
		return d
	}
	return template.FuncMap{
		"mustToDuration":       toDuration,
		"durationNanoseconds":  func(value datum) int64 { return lenient(value).Nanoseconds() },
		"durationMicroseconds": func(value datum) int64 { return lenient(value).Microseconds() },
		"durationMilliseconds": func(value datum) int64 { return lenient(value).Milliseconds() },
		"durationSeconds":      func(value datum) float64 { return lenient(value).Seconds() },
		"durationMinutes":      func(value datum) float64 { return lenient(value).Minutes() },
		"durationHours":        func(value datum) float64 { return lenient(value).Hours() },
		"durationDays":         func(value datum) float64 { return lenient(value).Hours() / 24 },
		"durationWeeks":        func(value datum) float64 { return lenient(value).Hours() / 24 / 7 },
		"durationRoundTo":      func(value, unit datum) time.Duration { return lenient(value).Round(lenient(unit)) },
		"durationTruncateTo":   func(value, unit datum) time.Duration { return lenient(value).Truncate(lenient(unit)) },
	}
}

var errDuration = errors.New("not a duration")

// toDuration takes a number for seconds.
func toDuration(value datum) (time.Duration, error) {
	if d, ok := value.(time.Duration); ok {
		return d, nil
	}
	seconds := math.NaN()
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		seconds = float64(v.Int())
	case v.CanFloat():
		seconds = v.Float()
	case v.Kind() == reflect.String:
		spelt := strings.TrimSpace(v.String())
		if d, err := time.ParseDuration(spelt); err == nil {
			return d, nil
		}
		if number, err := strconv.ParseFloat(spelt, 64); err == nil {
			seconds = number
		}
	}
	nanoseconds := seconds * float64(time.Second)
	if math.IsNaN(nanoseconds) || math.Abs(nanoseconds) >= math.MaxInt64 {
		return 0, errDuration
	}
	return time.Duration(nanoseconds), nil
}
