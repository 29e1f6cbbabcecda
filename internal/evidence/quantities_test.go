package evidence

import "testing"

func TestSameQuantity(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"0.5", "500m"}: true, {"1024Mi", "1Gi"}: true, {"1.5G", "1500M"}: true, {"2k", "2000"}: true, {"1u", "1000n"}: true,
		{"20Gi", "10Gi"}: false, {"1G", "1Gi"}: false, {"1m", "1M"}: false, {"5", "5x"}: false, {"", "0"}: false,
	} {
		if got := sameQuantity(pair[0], pair[1]); got != want {
			t.Errorf("%q: %t", pair, got)
		}
	}
}
