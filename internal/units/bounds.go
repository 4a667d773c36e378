package units

import (
	"errors"
	"strconv"
	"strings"
)

// AboveZero makes a parser refuse zero and less.
func AboveZero[T ~int64](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err == nil && value <= 0 {
			err = errors.New("it must be above zero")
		}
		return value, err
	}
}

// ParsePercent reads 10% as a share of 0.1. A bare number could mean either, and is refused.
func ParsePercent(text string) (float64, error) {
	digits, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || !hasSign && percent != 0 {
		return 0, errors.New("write a percentage like 50%")
	}
	return percent / 100, nil
}
