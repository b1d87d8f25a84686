// Package quantity reads Kubernetes' amounts, such as 500m and 1Gi.
package quantity

import (
	"math/big"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// syntax follows ParseQuantity of k8s.io/apimachinery, for which even a unit alone is 0.
var syntax = text.Pattern(`^([-+]?[0-9]*\.?[0-9]*)(?:([numkMGTPE]|[KMGTPE]i)|[eE]([-+]?[0-9]+))?$`)

var exponents = map[string]string{"": "0", "n": "-9", "u": "-6", "m": "-3", "k": "3", "M": "6", "G": "9", "T": "12", "P": "15", "E": "18"}

// IsValid reports whether the API server reads a text as a quantity.
func IsValid(s string) bool {
	s = strings.TrimSpace(s)
	return s != "" && syntax().MatchString(s)
}

// Exceeds reports whether both texts are quantities, and the first is the larger.
func Exceeds(first, second string) bool {
	a, b := amount(first), amount(second)
	return a != nil && b != nil && a.Cmp(b) > 0
}

// maxDigits and maxExponent keep a hostile amount from taking all memory.
const (
	maxDigits   = 64
	maxExponent = len("-99")
)

func amount(s string) *big.Rat {
	parts := syntax().FindStringSubmatch(strings.TrimSpace(s))
	if parts == nil || len(parts[1]) > maxDigits || len(parts[3]) > maxExponent {
		return nil
	}
	number, unit, exponent := parts[1], parts[2], parts[3]
	factor := int64(1)
	if prefix, isBinary := strings.CutSuffix(unit, "i"); isBinary {
		factor, unit = 1<<(10*(1+strings.Index("KMGTPE", prefix))), ""
	}
	if exponent == "" {
		exponent = exponents[unit]
	}
	value, isNumber := new(big.Rat).SetString(number + "e" + exponent)
	if !isNumber {
		return nil
	}
	return value.Mul(value, big.NewRat(factor, 1))
}
