package network

import (
	"math/rand/v2"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These are in users' state. If one changes, upgrading replaces their subnets.
func TestSubnetRangesAreStable(t *testing.T) {
	private, public := subnetRanges(netip.MustParsePrefix("10.1.0.0/16"), "us-west-2c")
	assert.Equal(t, "10.1.64.0/19", private.String())
	assert.Equal(t, "10.1.232.0/22", public.String())
}

func TestSubnetsFitTheVPCAndNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		start := netip.AddrFrom4([4]byte{10, byte(random.IntN(256)), byte(random.IntN(256))})
		vpc := netip.PrefixFrom(start, largestVPC+random.IntN(smallestVPC-largestVPC+1)).Masked()
		var all []netip.Prefix
		for _, letter := range "abcdefg" {
			private, public := subnetRanges(vpc, "us-east-1"+string(letter))
			all = append(all, private, public)
		}
		for i, subnet := range all {
			require.True(t, vpc.Contains(subnet.Addr()) && subnet == subnet.Masked() && subnet.Bits() <= 27, "%s in %s", subnet, vpc)
			for _, other := range all[:i] {
				require.False(t, subnet.Overlaps(other), "%s and %s", subnet, other)
			}
		}
	}
}
