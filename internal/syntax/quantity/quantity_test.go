package quantity

import "testing"

func TestAmountsAreOrdered(t *testing.T) {
	ascending := []string{"-1", "0", "100n", "500m", ".6", "1", "1e3", "1Ki", "1M", "1Mi", "1G", "1Gi", "1E", "1Ei"}
	for i, a := range ascending {
		for j, b := range ascending {
			if Exceeds(a, b) != (i > j) {
				t.Errorf("%s exceeds %s: %v", a, b, Exceeds(a, b))
			}
		}
	}
	if Exceeds("1024Mi", "1Gi") || Exceeds("1GB", "1") || Exceeds("1e999999999", "1") {
		t.Error("an equal, an invalid or a hostile amount exceeds another")
	}
}
