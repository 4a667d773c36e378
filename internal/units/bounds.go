package units

import (
	"errors"
	"fmt"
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

// ParsePercent reads 10% or 10 as a share of 0.1.
func ParsePercent(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a percentage such as 10%%", text)
	}
	return percent / 100, nil
}
